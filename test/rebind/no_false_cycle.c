/* Waits that last long, and look like a cycle, end without an error when something under way breaks that cycle.
 * test: rows=hosts,ucx,unthreaded launch=3 timeout=120 */
#include "fixture.h"

/* Rank 1 waits for notifications that are still in the queue of rank 0, which waits for rank 1 in a collective call. */
static void queued_notifications(void)
{
    enum { BYTES = 4 << 20, BLOCKS = 200 };
    MPI_Comm pair;

    MPI_Comm_split(MPI_COMM_WORLD, rank < 2 ? 0 : MPI_UNDEFINED, rank, &pair);
    if (pair == MPI_COMM_NULL)
        return;
    struct window changed = make_window_on(pair, CREATED, WORDS(1), ""),
                  data = make_window_on(pair, CREATED, BYTES, "");
    char *block = zeroed(BYTES, 1);

    record_errors(changed.win);
    MPIX_Win_set_num_notify(data.win, MPI_INFO_NULL, 1);
    MPI_Win_lock_all(0, data.win);
    for (int i = 0; rank == 0 && i < BLOCKS; i++)
        MPIX_Accumulate_notify(block, BYTES, MPI_BYTE, 1, 0, BYTES, MPI_BYTE, MPI_REPLACE, 0, data.win);
    if (rank == 1)
        MPIX_Win_wait_notify(data.win, 0, BLOCKS);
    MPIX_Win_set_num_notify(changed.win, MPI_INFO_NULL, 1);
    CHECK_EQ(errors_seen, 0);
    MPI_Win_unlock_all(data.win);
    drop_window(&changed);
    drop_window(&data);
    MPI_Comm_free(&pair);
    free(block);
}

/* Rank 0 has sent its unlock to rank 2, which is away, and waits for the rebind of rank 1, which wants that lock. */
static void unlock_under_way(void)
{
    struct window w = make_window(CREATED, WORDS(1), "");
    int64_t fresh = 0, one = 1;

    record_errors(w.win);
    if (rank != 1)
        MPIX_Win_rebind(w.win, &fresh, sizeof fresh, 1);
    if (rank == 0) {
        MPI_Win_lock_all(0, w.win);
        put_words(&w, &one, 1, 1, 0);
        put_words(&w, &one, 1, 2, 0);
        MPI_Win_flush(2, w.win);
    }
    MPI_Barrier(w.comm);
    usleep(rank == 2 ? 1500000 : 100000);
    if (rank == 0) {
        put_words(&w, &one, 1, 2, 0);
        MPI_Win_unlock_all(w.win);
    } else if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, w.win);
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, w.win);
        MPI_Win_unlock(1, w.win);
        MPI_Win_unlock(2, w.win);
        MPIX_Win_rebind(w.win, &fresh, sizeof fresh, 1);
    }
    drop_window(&w);
    CHECK_EQ(errors_seen, 0);
    CHECK_EQ(fresh, rank > 0);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    queued_notifications();
    unlock_under_way();
    return finish();
}
