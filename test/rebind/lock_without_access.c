/* A lock under which a rebound window is not accessed does not wait for the target's rebind. Here that rebind comes
 * only after the epoch, or after a notification through another window.
 * test: ranks=2 rows=two,hosts,ucx */
#include "fixture.h"

enum way { EMPTY_EPOCH, LOCKED_BEFORE, LOCKED_AFTER, COMBINED_LOCK, COMBINED_LOCK_ALL, WAYS };

static void signal_rebind(enum way way, MPI_Win rebound, MPI_Win other, MPI_Win both, int64_t *memory)
{
    MPI_Win handle = way >= COMBINED_LOCK ? both : other;

    if (way == LOCKED_BEFORE)
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, rebound);
    MPIX_Win_rebind(rebound, memory, WORDS(1), 1);
    if (way == EMPTY_EPOCH || way == LOCKED_AFTER)
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, rebound);
    if (way == EMPTY_EPOCH)
        MPI_Win_unlock(0, rebound);
    way == COMBINED_LOCK_ALL ? MPI_Win_lock_all(0, handle) : MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, handle);
    MPIX_Win_flush_notify(0, 0, other);
    way == COMBINED_LOCK_ALL ? MPI_Win_unlock_all(handle) : MPI_Win_unlock(0, handle);
    if (way == LOCKED_BEFORE || way == LOCKED_AFTER)
        MPI_Win_unlock(0, rebound);
    tell(0, MPI_COMM_WORLD);
}

static void run(enum way way)
{
    struct window other = make_window(ALLOCATED, 0, "osc_ext_num_notify=1");
    const int64_t value = 7;
    int64_t words[2] = {0};
    MPI_Win members[2] = {other.win}, both;

    MPI_Win_create(&words[0], WORDS(1), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &members[1]);
    MPIX_Win_combine(2, members, MPI_COMM_WORLD, &both);
    if (rank == 0) {
        MPIX_Win_wait_notify(other.win, 0, 1);
        hear(1, MPI_COMM_WORLD);
    }
    if (rank == 1) {
        signal_rebind(way, members[1], other.win, both, &words[1]);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, both);
        MPI_Put(&value, 1, WORD, 0, 0, 1, WORD, members[1]);
        MPI_Win_unlock(0, both);
    } else {
        MPIX_Win_rebind(members[1], &words[1], WORDS(1), 1);
    }
    MPI_Win_free(&both);
    MPI_Win_free(&members[1]);
    CHECK_EQ(words[0], 0);
    CHECK_EQ(words[1], rank == 0 ? value : 0);
    drop_window(&other);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum way way = EMPTY_EPOCH; way < WAYS; way++)
        run(way);
    return finish();
}
