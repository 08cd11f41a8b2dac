/* Unless it is asked for, windows within a host start no thread.
 * test: rows=two,no-cma mca=osc_ext_progress_thread=0 */
#include "load/usage.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    const long threads = status_field("Threads:");
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        check_usable(&w);
        CHECK_EQ(status_field("Threads:"), threads);
        drop_window(&w);
    }
    return finish();
}
