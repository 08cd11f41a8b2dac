/* A window between hosts, for settings.sh.
 * test: rows=hosts */
#include "fixture.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(ALLOCATED, WORDS(1), "");
    check_ring(&w, FENCE);
    drop_window(&w);
    return finish();
}
