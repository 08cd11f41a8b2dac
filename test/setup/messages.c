/* Gives messages.sh something to read about: each rank makes 100 windows, and puts 8 bytes into each.
 * test: rows=two,hosts,no-cma,ucx */
#include "fixture.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (int i = 0; i < 100; i++) {
        struct window w = make_window(ALLOCATED, WORDS(1), "");
        check_ring(&w, FENCE);
        drop_window(&w);
    }
    return finish();
}
