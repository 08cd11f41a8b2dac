/* Overlapping attaches, detaches of what isn't attached, and accesses to gaps and to memory that has been detached get
 * their classes; the regions that are attached stay as they were. */
#include "fixture.h"

enum { A = 2, GAP = 6, B = 7, END = 11, COUNT = 13 };

static int64_t memory[COUNT];

static void put_fails(const struct window *w, enum epoch kind, int word, int count)
{
    static const int64_t ones[] = {1, 1, 1};

    begin_epoch(w, kind);
    put_words(w, ones, count, right, word);
    end_epoch(w, kind);
    CHECK_RAISED(MPI_ERR_RMA_RANGE);
}

static void run(const struct window *w, enum epoch kind)
{
    int64_t value = stamp(rank, kind, 0);

    memset(memory, 0, sizeof(memory));
    MPI_Win_attach(w->win, &memory[A], WORDS(GAP - A));
    MPI_Win_attach(w->win, &memory[B], WORDS(END - B));
    CHECK_FAILS(MPI_Win_attach(w->win, &memory[A], WORDS(GAP - A) - 1), MPI_ERR_RMA_ATTACH);
    CHECK_FAILS(MPI_Win_attach(w->win, &memory[A], WORDS(GAP - A) + 1), MPI_ERR_RMA_ATTACH);
    CHECK_FAILS(MPI_Win_attach(w->win, &memory[A + 1], 1), MPI_ERR_RMA_ATTACH);
    CHECK_FAILS(MPI_Win_attach(w->win, &memory[A - 1], WORDS(1) + 1), MPI_ERR_RMA_ATTACH);
    CHECK_FAILS(MPI_Win_attach(w->win, &memory[END - 1], WORDS(2)), MPI_ERR_RMA_ATTACH);
    CHECK_FAILS(MPI_Win_attach(w->win, memory, sizeof(memory)), MPI_ERR_RMA_ATTACH);
    CHECK_FAILS(MPI_Win_detach(w->win, memory), MPI_ERR_RMA_RANGE);
    CHECK_FAILS(MPI_Win_detach(w->win, &memory[A + 1]), MPI_ERR_RMA_RANGE);
    MPI_Barrier(w->comm);

    put_fails(w, kind, GAP, 1);
    put_fails(w, kind, GAP - 1, 3);
    put_fails(w, kind, A - 1, 2);
    put_fails(w, kind, END - 1, 2);
    begin_epoch(w, kind);
    put_words(w, &value, 1, right, B);
    end_epoch(w, kind);

    /* The origin has just used this region, and must not trust what it remembers of it. */
    MPI_Win_detach(w->win, &memory[B]);
    CHECK_FAILS(MPI_Win_detach(w->win, &memory[B]), MPI_ERR_RMA_RANGE);
    MPI_Barrier(w->comm);
    put_fails(w, kind, B, 1);
    CHECK_FILLED(&memory[B], 1, left, kind);
    CHECK(memory[A - 1] == 0 && memory[GAP] == 0 && memory[END] == 0);
    MPI_Win_detach(w->win, &memory[A]);
}

int main(int argc, char **argv)
{
    MPI_Aint mine;

    start(&argc, &argv);
    struct window w = make_window(DYNAMIC, 0, "");
    record_errors(w.win);
    MPI_Get_address(memory, &mine);
    exchange_addresses(&mine, &w.first[right], 1);
    for (enum epoch kind = FENCE; kind < EPOCHS; kind++)
        run(&w, kind);
    drop_window(&w);

    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        if (flavor == DYNAMIC)
            continue;
        w = make_window(flavor, WORDS(1), "");
        record_errors(w.win);
        CHECK_FAILS(MPI_Win_attach(w.win, memory, WORDS(1)), MPI_ERR_RMA_FLAVOR);
        CHECK_FAILS(MPI_Win_detach(w.win, memory), MPI_ERR_RMA_FLAVOR);
        check_usable(&w);
        drop_window(&w);
    }
    return finish();
}
