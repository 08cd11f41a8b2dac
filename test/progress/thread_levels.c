/* At the thread level that the argument numbers, the progress thread serves origins while their target is outside MPI.
 * test: rows=no-cma,hosts mca=osc_ext_progress_thread=1 timeout=120 */
#include "window/outside_mpi.h"

int main(int argc, char **argv)
{
    static const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE};
    const int level = levels[strtol(argv[1], NULL, 10)];
    int provided;

    MPI_Init_thread(&argc, &argv, level, &provided);
    find_ranks();
    CHECK_EQ(provided, level);
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++)
        access_absent_target(flavor);
    return finish();
}
