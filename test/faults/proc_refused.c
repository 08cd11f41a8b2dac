/* Ranks that close their /proc/PID/fd only after their first window end the job with advice, and the advice works.
 * test: paths rows=two mca=btl_vader_single_copy_mechanism=none mca=smsc=^cma,knem,xpmem */
#include "faults.h"

int main(int argc, char **argv)
{
    /* Capabilities belong to a thread, so they must be gone before a progress thread can inherit them. */
    stop_being_dumpable();
    CHECK_EQ(prctl(PR_SET_DUMPABLE, 1), 0);
    start(&argc, &argv);
    struct window first = make_window_on(MPI_COMM_SELF, ALLOCATED, WORDS(1), "");
    drop_window(&first);
    stop_being_dumpable();
    MPI_Barrier(MPI_COMM_WORLD);
    for (enum flavor flavor = CREATED; flavor < (is_case(argv, "shared") ? FLAVORS : SHARED); flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        check_usable(&w);
        drop_window(&w);
    }
    CHECK_EQ(prctl(PR_SET_DUMPABLE, 1), 0);
    return finish();
}
