/* The progress thread serves origins that only messages can reach while the target is outside MPI.
 * test: rows=no-cma,hosts,ucx,thread,hosts-thread mca=osc_ext_progress_thread=1 */
#include "outside_mpi.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        access_absent_target(flavor);
    return finish();
}
