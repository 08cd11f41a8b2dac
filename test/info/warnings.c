/* Creates a window with the hints in the argument, and checks that it works with accumulate_ordering at its default.
 * test: rows=two */
#include "fixture.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    CHECK_EQ(argc, 2);
    struct window w = make_window(CREATED, WORDS(1), argv[1]);
    CHECK_HINT(w.win, "accumulate_ordering", "rar,raw,war,waw");
    check_usable(&w);
    drop_window(&w);
    return finish();
}
