/* On every flavour, ranks with size 0 and a NULL base take part in every kind of epoch, accept operations that
 * move nothing, and reach the one rank that has memory, if there is one. */
#include "fixture.h"

static void run(enum flavor flavor, bool last_has_memory)
{
    struct window w = plan_window(flavor, MPI_COMM_WORLD);
    int last = w.size - 1;
    int64_t one = 1;

    create_planned(&w, last_has_memory && w.rank == last ? WORDS(1) : 0, "");
    share_addresses(&w);
    for (enum epoch kind = FENCE; kind < EXCLUSIVE; kind++) {
        begin_epoch(&w, kind);
        put_words(&w, NULL, 0, w.right, 0);
        get_words(&w, NULL, 0, w.right, 0);
        if (last_has_memory)
            MPI_Accumulate(&one, 1, WORD, last, at(&w, last, 0), 1, WORD, MPI_SUM, w.win);
        end_epoch(&w, kind);
        if (w.length)
            CHECK_EQ(w.words[0], (kind + 1) * w.size);
    }
    drop_window(&w);
}

enum { NOBODY = -1 };

static void run_with_owner(enum flavor flavor, int owner)
{
    MPI_Win win;
    int *counter = open_window(flavor, rank == owner ? sizeof(int) : 0, sizeof(int), &win);

    for (int target = 0; target < nranks; target++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win);
        MPI_Win_flush(target, win);
        MPI_Win_unlock(target, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);

    MPI_Win_lock_all(0, win);
    if (owner != NOBODY) {
        CHECK(rank >= 0 && rank < 30); /* each rank has a bit of an int */
        int bit = 1 << rank, before, total;
        MPI_Fetch_and_op(&bit, &before, MPI_INT, owner, 0, MPI_SUM, win);
        settle(win);
        CHECK_EQ(before & bit, 0);
        MPI_Get(&total, 1, MPI_INT, owner, 0, 1, MPI_INT, win);
        MPI_Win_flush(owner, win);
        CHECK_EQ(total, (1 << nranks) - 1);
        if (rank == owner)
            CHECK_EQ(*counter, total);
    }
    settle(win);
    MPI_Win_unlock_all(win);
    close_window(flavor, counter, &win);
}

/* Only one rank, or none, exposes memory; the rest pass size 0 and a NULL base.
 * Every rank can still lock and flush every other, and use the memory that exists. */
static void one_owner_or_none(enum flavor flavor)
{
    run_with_owner(flavor, 0);
    run_with_owner(flavor, nranks - 1);
    run_with_owner(flavor, NOBODY);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        run(flavor, true);
        run(flavor, false);
    }
    one_owner_or_none(CREATED);
    one_owner_or_none(ALLOCATED);
    return finish();
}
