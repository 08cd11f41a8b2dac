/* A rebind of another flavour, or with bad arguments, gets its class and leaves the window on its old memory. */
#include "fixture.h"

int main(int argc, char **argv)
{
    int64_t other = 0;

    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        record_errors(w.win);
        if (flavor == CREATED) {
            CHECK_FAILS(MPIX_Win_rebind(w.win, &other, -1, 1), MPI_ERR_SIZE);
            CHECK_FAILS(MPIX_Win_rebind(w.win, &other, WORDS(1), 0), MPI_ERR_DISP);
        } else {
            CHECK_FAILS(MPIX_Win_rebind(w.win, &other, WORDS(1), 1), MPI_ERR_RMA_FLAVOR);
        }
        check_usable(&w);
        drop_window(&w);
    }
    record_comm_errors(MPI_COMM_WORLD);
    record_comm_errors(MPI_COMM_SELF);
    CHECK_FAILS(MPIX_Win_rebind(MPI_WIN_NULL, &other, WORDS(1), 1), MPI_ERR_WIN);
    return finish();
}
