/* Ranks store to interleaved bytes of one part, and a put lands between them. Each publishes its own bytes and no
 * others, so all survive, in every kind of epoch that publishes all parts. */
#include "separate.h"

enum { BYTES = 9001 };

static void run(const struct window *w, enum epoch kind)
{
    unsigned char *part = part_of(w, 0), mark = 200 + kind;
    int lanes = w->size + 1; /* the last lane is the put's */
    MPI_Datatype lane;
    static unsigned char marks[BYTES];

    memset(marks, mark, BYTES);
    MPI_Type_vector(BYTES / lanes, 1, lanes, MPI_BYTE, &lane);
    MPI_Type_commit(&lane);
    begin_epoch(w, kind);
    for (int i = w->rank; i < BYTES / lanes * lanes; i += lanes)
        part[i] = 1 + 16 * kind + w->rank;
    if (w->rank == w->size - 1)
        MPI_Put(marks, BYTES / lanes, MPI_BYTE, 0, w->size, 1, lane, w->win);
    if (kind == LOCK_ALL)
        quiesce(w);
    else
        end_epoch(w, kind);
    /* A wait says only that the puts to the caller's own part are complete. */
    for (int i = 0; i < BYTES / lanes * lanes && (kind != PSCW || w->rank == 0); i++)
        CHECK_EQ(part[i], i % lanes == w->size ? mark : 1 + 16 * (int)kind + i % lanes);
    if (kind == LOCK_ALL)
        end_epoch(w, kind);
    MPI_Type_free(&lane);
    MPI_Barrier(w->comm);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (int noncontig = 0; noncontig < 2; noncontig++) {
        struct window w = make_separate(SHARED, BYTES, noncontig);
        for (enum epoch kind = FENCE; kind <= LOCK_ALL; kind++)
            run(&w, kind);
        drop_window(&w);
    }
    return finish();
}
