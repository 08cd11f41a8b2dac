/* Rank 1 dies by SIGKILL while the others wait for it, in the way that the argument names. None of them gets past
 * that wait.
 * test: rows=two,hosts */
#include "faults.h"
#include <signal.h>

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(CREATED, WORDS(1), "osc_ext_num_notify=1");
    MPI_Group victim = group_of_one(w.comm, 1);
    check_usable(&w);
    if (rank == 1 && is_case(argv, "lock")) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
        fetch_op(&w, MPI_SUM, 1, 0, 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) {
        linger();
        raise(SIGKILL);
    }
    if (is_case(argv, "lock")) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
        fetch_op(&w, MPI_SUM, 1, 0, 0);
    } else if (is_case(argv, "fence")) {
        MPI_Win_fence(0, w.win);
    } else if (is_case(argv, "wait")) {
        MPI_Win_post(victim, 0, w.win);
        MPI_Win_wait(w.win);
    } else {
        MPIX_Win_wait_notify(w.win, 0, 1);
    }
    CHECK(!"the wait for a dead rank goes on until the job ends");
}
