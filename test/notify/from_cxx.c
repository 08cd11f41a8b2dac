/* Uses nothing but the public header, in the common subset of C and C++: its script builds it as C++ too.
 * test: rows=two */
#include <mpix_osc_ext.h>

int main(int argc, char **argv)
{
    int rank, ranks, *inbox;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &inbox, &win);
    *inbox = -1;
    MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 1);

    MPI_Win_lock_all(0, win);
    MPIX_Put_notify(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, 1, MPI_INT, 0, win);
    MPIX_Win_wait_notify(win, 0, 1);
    int sender = *inbox;
    MPI_Win_unlock_all(win);

    MPI_Win_free(&win);
    MPI_Finalize();
    return (sender + 1) % ranks == rank && sender >= 0 ? 0 : 1;
}
