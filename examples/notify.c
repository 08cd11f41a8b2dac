/* Notified access: each rank hands a value to the next with one call, and waits for its own with another. */
#include <mpix_osc_ext.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank, ranks, *inbox;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Win_allocate(sizeof *inbox, sizeof *inbox, MPI_INFO_NULL, MPI_COMM_WORLD, &inbox, &win);
    MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 1);
    MPI_Win_lock_all(0, win);

    const int next = (rank + 1) % ranks, value = 100 + next;
    const double start = MPI_Wtime();
    MPIX_Put_notify(&value, 1, MPI_INT, next, 0, 1, MPI_INT, 0, win); /* counter 0 goes up after the data is there */
    MPIX_Win_wait_notify(win, 0, 1);
    const int wrong = *inbox != 100 + rank;
    printf("rank %d got %d in %.1f us\n", rank, *inbox, (MPI_Wtime() - start) * 1e6);

    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
