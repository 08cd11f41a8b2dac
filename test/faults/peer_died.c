/* Rank 1 dies before rank 0 first looks for its memory, or before it maps a further part of that. The job ends with a
 * message that says so.
 * test: paths rows=two */
#include "faults.h"
#include <signal.h>

int main(int argc, char **argv)
{
    int id = getpid(), unit;
    MPI_Aint size;
    MPI_Win small, large;
    void *base;

    start(&argc, &argv);
    MPI_Win_allocate(1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &small);
    MPI_Win_allocate(64 << 20, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &large);
    if (is_case(argv, "later"))
        MPI_Win_shared_query(small, right, &size, &unit, &base);
    MPI_Bcast(&id, 1, MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
        raise(SIGKILL);
    while (kill(id, 0) == 0)
        usleep(1000);
    MPI_Win_shared_query(large, 1, &size, &unit, &base);
    CHECK(!"the memory of a dead rank can't be mapped");
}
