/* What timeline.sh traces: a fence epoch, a passive one, and notifications round the ring. An argument is a number of
 * further puts.
 * test: mistakes rows=two,hosts */
#include "fixture.h"
#include <mpix_osc_ext.h>

int main(int argc, char **argv)
{
    MPI_Count value;
    MPI_Win win;

    start(&argc, &argv);
    open_window(ALLOCATED, 8, 1, &win);
    MPI_Win_set_name(win, "a\"}],\\\n\xff");
    MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 2);
    MPI_Win_fence(0, win);
    if (rank == 0)
        usleep(50 * 1000);
    MPI_Put(&rank, 1, MPI_INT, right, 0, 1, MPI_INT, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    MPI_Win_lock_all(0, win);
    for (int round = 0; round < 3; round++) {
        MPIX_Put_notify(&rank, 1, MPI_INT, right, 0, 1, MPI_INT, 1, win);
        MPIX_Win_wait_notify(win, 1, 1);
        MPIX_Win_reset_notify_value(win, 1, &value);
        settle(win);
    }
    for (long i = argc > 1 ? strtol(argv[1], NULL, 10) : 0; i > 0; i--)
        MPI_Put(&rank, 1, MPI_INT, rank, 4, 1, MPI_INT, win);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    return finish();
}
