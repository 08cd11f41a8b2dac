/* Prints whether a window of the flavour that the argument names has started a thread.
 * test: paths rows=no-cma launch=2 timeout=120 */
#include "load/usage.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    const long threads = status_field("Threads:");
    struct window w = make_window(strcmp(argv[1], "created") == 0 ? CREATED : ALLOCATED, WORDS(1), "");
    check_usable(&w);
    if (rank == 0)
        puts(status_field("Threads:") > threads ? "a thread" : "no thread");
    drop_window(&w);
    return finish();
}
