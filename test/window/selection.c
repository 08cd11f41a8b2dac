/* Checks that windows belong to the component that the argument names: "ext" or "stock". Only ext has counters.
 * test: rows=two */
#include "fixture.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    CHECK_EQ(argc, 2);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        int counters;
        MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
        CHECK_EQ(class_of(MPIX_Win_get_num_notify(w.win, 0, &counters)),
                 strcmp(argv[1], "ext") == 0 ? MPI_SUCCESS : MPI_ERR_UNSUPPORTED_OPERATION);
        check_ring(&w, FENCE);
        drop_window(&w);
    }
    return finish();
}
