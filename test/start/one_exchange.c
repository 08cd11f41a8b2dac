/* All windows work under a launcher that shows others only what was put before the exchange in MPI_Init, as PMI-1 and
 * PMI-2 do. A program without windows is not troubled by a UCX that can't start.
 * test: rows=two,ucx,hosts timeout=120 needs=test-hosts
 * test: mca=btl_vader_single_copy_mechanism=none */
#include "everything.h"
#include "faults/faults.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    CHECK(nranks > 1);
    if (is_case(argv, "undumpable"))
        stop_being_dumpable();
    if (!is_case(argv, "no-window"))
        do_everything();
    CHECK_EQ(prctl(PR_SET_DUMPABLE, 1), 0);
    return finish();
}
