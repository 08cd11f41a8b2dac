/* One access may span regions that are adjacent in memory, even where a boundary cuts a word; a datatype may also
 * skip the gap between two regions. */
#include "fixture.h"

enum { COUNT = 6000, GAP = 100, PIECES = 4 };

int main(int argc, char **argv)
{
    static const MPI_Aint cut[PIECES + 1] = {0, 8, 4099, 20000, WORDS(COUNT)};
    static int64_t memory[COUNT + GAP + 1], data[COUNT], got[COUNT];
    MPI_Datatype ends;
    MPI_Aint mine;

    start(&argc, &argv);
    struct window w = make_window(DYNAMIC, 0, "");
    for (int i = 0; i < PIECES; i++) {
        int piece = (3 * i + 2) % PIECES;
        MPI_Win_attach(w.win, (char *)memory + cut[piece], cut[piece + 1] - cut[piece]);
    }
    MPI_Win_attach(w.win, &memory[COUNT + GAP], WORDS(1));
    MPI_Get_address(memory, &mine);
    exchange_addresses(&mine, &w.first[right], 1);
    MPI_Type_vector(2, 1, COUNT + GAP, WORD, &ends);
    MPI_Type_commit(&ends);

    for (enum epoch kind = FENCE; kind < EPOCHS; kind++) {
        fill(data, COUNT, rank, kind);
        begin_epoch(&w, kind);
        put_words(&w, data, COUNT, right, 0);
        end_epoch(&w, kind);
        CHECK_FILLED(memory, COUNT, left, kind);

        begin_epoch(&w, kind);
        MPI_Get_accumulate(data, COUNT, WORD, got, COUNT, WORD, right, at(&w, right, 0), COUNT, WORD, MPI_BXOR, w.win);
        end_epoch(&w, kind);
        CHECK_FILLED(got, COUNT, rank, kind);
        for (int i = 0; i < COUNT; i++)
            CHECK_EQ(memory[i], 0);

        begin_epoch(&w, kind);
        MPI_Put(data, 2, WORD, right, at(&w, right, 0), 1, ends, w.win);
        end_epoch(&w, kind);
        CHECK_EQ(memory[0], stamp(left, kind, 0));
        CHECK_EQ(memory[COUNT + GAP], stamp(left, kind, 1));
    }
    MPI_Type_free(&ends);
    drop_window(&w);
    return finish();
}
