/* Any kind of epoch may follow any other. A fence without MPI_MODE_NOSUCCEED opens no epoch unless an operation
 * follows, so lock, start, post and free may come next, and a lock's operations come after those of the fence. */
#include "fixture.h"

enum { COUNT = 5000 };

static void after_plain_fence(const struct window *w, enum epoch kind)
{
    static int64_t data[COUNT], got[COUNT];
    int far = (w->rank + 2) % w->size;

    fill(data, COUNT, w->rank, kind);
    MPI_Barrier(w->comm);
    MPI_Win_fence(0, w->win);
    put_words(w, data, COUNT, w->right, 0);
    MPI_Win_fence(0, w->win);

    if (kind == PSCW)
        begin_epoch(w, PSCW);
    else if (kind == LOCK_ALL)
        MPI_Win_lock_all(0, w->win);
    else
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, far, 0, w->win);
    get_words(w, got, COUNT, far, 0);
    if (kind == EXCLUSIVE)
        MPI_Win_unlock(far, w->win);
    else
        end_epoch(w, kind);
    CHECK_FILLED(got, COUNT, w->right, kind);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(COUNT), "");
        for (enum epoch first = FENCE; first < EPOCHS; first++)
            for (enum epoch second = FENCE; second < EPOCHS; second++) {
                check_ring(&w, first);
                check_ring(&w, second);
            }
        after_plain_fence(&w, PSCW);
        after_plain_fence(&w, LOCK_ALL);
        after_plain_fence(&w, EXCLUSIVE);
        MPI_Barrier(w.comm);
        MPI_Win_fence(0, w.win);
        drop_window(&w);
    }
    return finish();
}
