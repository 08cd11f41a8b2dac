/* Windows need nothing of /dev/shm.
 * test: paths rows=two */
#include "faults.h"

enum { LARGE = 32 << 20 };

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, LARGE, "");
        check_usable(&w);
        drop_window(&w);
    }
    return finish();
}
