/* All windows work, with no parameter, among ranks that may not look into each other. The script sets them apart by
 * namespaces, or has the program stop being dumpable.
 * test: rows=two,hosts timeout=120
 * test: mca=btl_vader_single_copy_mechanism=none mca=smsc=^cma,knem,xpmem */
#include "everything.h"
#include "faults/faults.h"

int main(int argc, char **argv)
{
    if (is_case(argv, "undumpable-at-once"))
        stop_being_dumpable();
    start(&argc, &argv);
    if (is_case(argv, "undumpable-after-init"))
        stop_being_dumpable();
    do_everything();
    CHECK_EQ(prctl(PR_SET_DUMPABLE, 1), 0); /* for the leak sanitizer */
    return finish();
}
