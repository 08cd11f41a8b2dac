/* Windows that are never freed do not hold up MPI_Finalize, although the ranks created them in different numbers.
 * test: mistakes */
#include "fixture.h"

int main(int argc, char **argv)
{
    static struct window kept[FLAVORS], extra;

    start(&argc, &argv);
    if (rank % 2)
        extra = make_window_on(MPI_COMM_SELF, ALLOCATED, WORDS(1), "");
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        kept[flavor] = make_window(flavor, WORDS(1), "");
        check_usable(&kept[flavor]);
    }
    if (rank % 2)
        check_usable(&extra);
    return finish();
}
