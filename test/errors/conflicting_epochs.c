/* Opening an epoch that conflicts with an open one, or freeing the window inside one, gives MPI_ERR_RMA_SYNC and
 * leaves the open epoch as it was. So does a lock under no_locks. */
#include "fixture.h"

static void inside(struct window *w, enum epoch kind)
{
    int64_t values[2];

    fill(values, 2, w->rank, kind);
    begin_epoch(w, kind);
    put_words(w, &values[0], 1, w->right, 0);

    CHECK_FAILS(MPI_Win_lock(MPI_LOCK_SHARED, w->right, 0, w->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_lock_all(0, w->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_start(w->group, 0, w->win), MPI_ERR_RMA_SYNC);
    if (kind != FENCE)
        CHECK_FAILS(MPI_Win_fence(0, w->win), MPI_ERR_RMA_SYNC);
    if (kind == PSCW)
        CHECK_FAILS(MPI_Win_post(w->group, 0, w->win), MPI_ERR_RMA_SYNC);
    if (kind == LOCK_ALL)
        CHECK_FAILS(MPI_Win_unlock(w->right, w->win), MPI_ERR_RMA_SYNC);
    else
        CHECK_FAILS(MPI_Win_unlock_all(w->win), MPI_ERR_RMA_SYNC);
    for (int attempt = 0; attempt < 2; attempt++)
        CHECK_FAILS(MPI_Win_free(&w->win), MPI_ERR_RMA_SYNC);

    put_words(w, &values[1], 1, w->right, 1);
    end_epoch(w, kind);
    CHECK_FILLED(w->words, 2, w->left, kind);
    /* The core takes these two from a window even when its free is refused. */
    CHECK(MPI_Win_f2c(MPI_Win_c2f(w->win)) == w->win);
    CHECK_HINT(w->win, "no_locks", "false");
}

static void free_while_exposed(struct window *w)
{
    MPI_Win_post(w->group, 0, w->win);
    CHECK_FAILS(MPI_Win_free(&w->win), MPI_ERR_RMA_SYNC);
    MPI_Win_start(w->group, 0, w->win);
    end_epoch(w, PSCW);
}

static void lock_under_no_locks(enum flavor flavor)
{
    struct window w = make_window(flavor, WORDS(1), "no_locks=true");

    record_errors(w.win);
    for (int attempt = 0; attempt < 2; attempt++) {
        CHECK_FAILS(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w.right, 0, w.win), MPI_ERR_RMA_SYNC);
        CHECK_FAILS(MPI_Win_lock_all(0, w.win), MPI_ERR_RMA_SYNC);
        check_ring(&w, FENCE);
        set_hints(w.win, "no_locks=false"); /* the choice is permanent */
    }
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(2), "");
        record_errors(w.win);
        for (enum epoch kind = FENCE; kind < EPOCHS; kind++)
            inside(&w, kind);
        free_while_exposed(&w);
        check_usable(&w);
        drop_window(&w);
        lock_under_no_locks(flavor);
    }
    return finish();
}
