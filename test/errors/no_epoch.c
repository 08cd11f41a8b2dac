/* An operation, flush, unlock, complete or wait with no epoch for it gives MPI_ERR_RMA_SYNC and moves nothing. */
#include "fixture.h"

static void operations_fail(const struct window *w, int target)
{
    MPI_Aint disp = at(w, target, 1);
    int64_t one = 1, zero = 0, got;

    CHECK_FAILS(MPI_Put(&one, 1, WORD, target, disp, 1, WORD, w->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Get(&got, 1, WORD, target, disp, 1, WORD, w->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Accumulate(&one, 1, WORD, target, disp, 1, WORD, MPI_SUM, w->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Get_accumulate(&one, 1, WORD, &got, 1, WORD, target, disp, 1, WORD, MPI_SUM, w->win),
                MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Fetch_and_op(&one, &got, WORD, target, disp, MPI_SUM, w->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Compare_and_swap(&one, &zero, &got, WORD, target, disp, w->win), MPI_ERR_RMA_SYNC);
}

static void passive_calls_fail(const struct window *w, int target)
{
    MPI_Aint disp = at(w, target, 1);
    int64_t one = 1, got;
    MPI_Request request;

    CHECK_FAILS(MPI_Rput(&one, 1, WORD, target, disp, 1, WORD, w->win, &request), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Rget(&got, 1, WORD, target, disp, 1, WORD, w->win, &request), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_flush(target, w->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_flush_local(target, w->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_unlock(target, w->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_unlock_all(w->win), MPI_ERR_RMA_SYNC);
}

static void everything_fails(const struct window *w)
{
    int done;

    operations_fail(w, w->right);
    passive_calls_fail(w, w->right);
    CHECK_FAILS(MPI_Win_flush_all(w->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_flush_local_all(w->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_complete(w->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_wait(w->win), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPI_Win_test(w->win, &done), MPI_ERR_RMA_SYNC);
}

/* An epoch is open, but to another rank. */
static void wrong_target(const struct window *w)
{
    MPI_Group self = group_of_one(w->comm, w->rank);

    MPI_Win_lock(MPI_LOCK_SHARED, w->rank, 0, w->win);
    operations_fail(w, w->right);
    passive_calls_fail(w, w->right);
    MPI_Win_unlock(w->rank, w->win);

    MPI_Win_post(self, 0, w->win);
    operations_fail(w, w->rank);
    MPI_Win_start(self, 0, w->win);
    operations_fail(w, w->right);
    passive_calls_fail(w, w->rank);
    MPI_Win_complete(w->win);
    MPI_Win_wait(w->win);
    MPI_Group_free(&self);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(2), "");
        record_errors(w.win);
        everything_fails(&w);
        for (enum epoch kind = FENCE; kind < EPOCHS; kind++) {
            check_ring(&w, kind);
            everything_fails(&w);
        }
        if (w.size > 1)
            wrong_target(&w);
        check_usable(&w);
        CHECK_EQ(w.words[1], 0);
        drop_window(&w);
    }
    return finish();
}
