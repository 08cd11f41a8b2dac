/* The first notification to each peer arrives although its origin makes no further MPI call. The only excuse is that
 * the call has waited its full time for the contact, as on a crowded machine.
 * test: ranks=2 */
#include "window/outside_mpi.h"

static const double patience = 0.05;

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(ALLOCATED, WORDS(1), "osc_ext_num_notify=1");
    int file = open_common_file(&w);
    int64_t value = stamp(0, 0, 0);

    MPI_Win_lock_all(MPI_MODE_NOCHECK, w.win);
    for (int target = 1; target < nranks && rank == 0; target++) {
        double began = MPI_Wtime();
        MPIX_Put_notify(&value, 1, WORD, target, 0, 1, WORD, 0, w.win);
        if (MPI_Wtime() - began >= patience)
            MPI_Win_flush(target, w.win);
        await_length(file, target);
    }
    if (rank != 0) {
        MPIX_Win_wait_notify(w.win, 0, 1);
        CHECK_FILLED(w.words, 1, 0, 0);
        CHECK_EQ(write(file, "+", 1), 1);
    }
    MPI_Win_unlock_all(w.win);
    close(file);
    drop_window(&w);
    return finish();
}
