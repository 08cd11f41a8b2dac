/* At 0 there is no progress thread, even where other ranks wait for want of one.
 * test: paths rows=no-cma,hosts mca=osc_ext_progress_thread=0 */
#include "tasks.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        check_usable(&w);
        linger();
        CHECK_EQ(progress_threads().count, 0);
        drop_window(&w);
    }
    return finish();
}
