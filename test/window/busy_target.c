/* On one host, passive-target epochs on every flavour finish while the target is outside MPI: rank 0 makes no MPI call
 * from before the origins' first access until each has said, through a file, that its last one is complete.
 * test: rows=two,four,eager,seven */
#include "outside_mpi.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    /* A component may have to ask the kernel's permission first, so the probe comes after a window. */
    struct window w = make_window(ALLOCATED, WORDS(1), "");
    drop_window(&w);
    if (!kernel_allows_cma())
        return skip("the kernel refuses cross-memory attach");
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        access_absent_target(flavor);
    return finish();
}
