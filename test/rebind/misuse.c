/* A rebind of another flavour, with bad arguments or in an active-target epoch gets its class and leaves the window on
 * its old memory. */
#include "fixture.h"

static void inside_active_epochs(const struct window *w, int64_t *other)
{
    int64_t zero = 0;

    begin_epoch(w, FENCE);
    put_words(w, &zero, 1, w->right, 0);
    CHECK_FAILS(MPIX_Win_rebind(w->win, other, WORDS(1), 1), MPI_ERR_RMA_SYNC);
    end_epoch(w, FENCE);

    MPI_Win_post(MPI_GROUP_EMPTY, 0, w->win);
    CHECK_FAILS(MPIX_Win_rebind(w->win, other, WORDS(1), 1), MPI_ERR_RMA_SYNC);
    MPI_Win_wait(w->win);

    MPI_Win_start(MPI_GROUP_EMPTY, 0, w->win);
    CHECK_FAILS(MPIX_Win_rebind(w->win, other, WORDS(1), 1), MPI_ERR_RMA_SYNC);
    MPI_Win_complete(w->win);
}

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
            CHECK_FAILS(MPIX_Win_rebind(w.win, NULL, WORDS(1), 1), MPI_ERR_ARG);
            inside_active_epochs(&w, &other);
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
