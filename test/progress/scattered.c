/* Scattered accesses to an absent target's unmapped memory have it start a thread, and are right before and after.
 * test: paths rows=two,four */
#include "tasks.h"
#include "window/outside_mpi.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    if (!kernel_allows_cma())
        return skip("the kernel refuses CMA");
    struct window kept = make_window(CREATED, WORDS(1), "");
    CHECK_EQ(progress_threads().count, 0);
    access_absent_target(CREATED);
    linger();
    CHECK_EQ((rank == 0 ? await_progress_threads() : progress_threads()).count, rank == 0);
    access_absent_target(CREATED);
    access_absent_target(DYNAMIC);
    drop_window(&kept);
    return finish();
}
