/* Without a usable /dev/shm every creation fails, on all ranks, and the job goes on. What the message advises works.
 * test: rows=two */
#include "faults.h"

int main(int argc, char **argv)
{
    MPI_Win win;
    int64_t word;

    start(&argc, &argv);
    record_comm_errors(MPI_COMM_WORLD);
    if (is_case(argv, "advised")) {
        check_every_flavor();
        return finish();
    }
    CHECK(!try_allocate(WORDS(1), MPI_COMM_WORLD, &win));
    CHECK_FAILS(MPI_Win_create(&word, WORDS(1), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_ERR_WIN);
    CHECK_FAILS(MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_ERR_WIN);
    return finish();
}
