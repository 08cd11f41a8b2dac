/* A lock through a handle of created and shared members never deadlocks, though without shared memory between ranks
 * the first kind is locked by message and the second directly.
 * test: rows=four,ucx */
#include "members.h"

enum { KINDS = 2, PAIRS = 12 };

static void contend_for_pair(void)
{
    struct window w[KINDS] = {make_window(CREATED, WORDS(1), ""), make_window(SHARED, WORDS(1), "")};
    struct window pair = combine(KINDS, (MPI_Win[]){w[0].win, w[1].win});
    int64_t values[KINDS];

    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        usleep(20 * 1000); /* the others' messages arrive, and lie unread when this rank locks */
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, pair.win);
    for (int i = 0; i < KINDS; i++) {
        get_words(&w[i], &values[i], 1, 0, 0);
        MPI_Win_flush(0, w[i].win);
        values[i]++;
        put_words(&w[i], &values[i], 1, 0, 0);
    }
    MPI_Win_unlock(0, pair.win);
    MPI_Barrier(MPI_COMM_WORLD);

    for (int i = 0; i < KINDS; i++) {
        sync_own_memory(&w[i]);
        CHECK_EQ(w[i].words[0], rank == 0 ? nranks : 0);
        drop_window(&w[i]);
    }
    drop_window(&pair);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (int i = 0; i < PAIRS; i++) /* which member of a pair is locked first is the component's choice */
        contend_for_pair();
    return finish();
}
