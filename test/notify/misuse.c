/* Bad arguments to the notification calls get their class through the error handler; no data moves and nothing counts.
 */
#include "fixture.h"

static int counters_on(int member)
{
    return 2 + member % 2;
}

static void bad_index(const struct window *w, enum epoch kind, int idx, int call)
{
    MPI_Aint disp = at(w, w->right, 1);
    int64_t one = 1, got = 5;

    begin_epoch(w, kind);
    if (call == 0)
        MPIX_Put_notify(&one, 1, WORD, w->right, disp, 1, WORD, idx, w->win);
    else if (call == 1)
        MPIX_Get_notify(&got, 1, WORD, w->right, disp, 1, WORD, idx, w->win);
    else if (call == 2)
        MPIX_Accumulate_notify(&one, 1, WORD, w->right, disp, 1, WORD, MPI_SUM, idx, w->win);
    else if (call == 3)
        MPIX_Get_accumulate_notify(&one, 1, WORD, &got, 1, WORD, w->right, disp, 1, WORD, MPI_SUM, idx, w->win);
    else
        MPIX_Win_flush_notify(w->right, idx, w->win);
    end_epoch(w, kind);
    CHECK_RAISED(MPIX_ERR_RMA_NOTIFICATION);
    CHECK_EQ(got, 5);
}

static void bad_local_calls(const struct window *w)
{
    MPI_Request request;
    MPI_Count value;
    int n;

    for (int idx = -1; idx <= counters_on(w->rank); idx += counters_on(w->rank) + 1) {
        CHECK_FAILS(MPIX_Win_get_notify_value(w->win, idx, &value), MPIX_ERR_RMA_NOTIFICATION);
        CHECK_FAILS(MPIX_Win_reset_notify_value(w->win, idx, &value), MPIX_ERR_RMA_NOTIFICATION);
        CHECK_FAILS(MPIX_Win_wait_notify(w->win, idx, 1), MPIX_ERR_RMA_NOTIFICATION);
        CHECK_FAILS(MPIX_Win_notify_threshold(w->win, idx, 1, &request), MPIX_ERR_RMA_NOTIFICATION);
    }
    CHECK_FAILS(MPIX_Win_get_notify_value(w->win, 0, NULL), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_reset_notify_value(w->win, 0, NULL), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_notify_threshold(w->win, 0, 1, NULL), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_get_num_notify(w->win, 0, NULL), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_get_num_notify(w->win, w->size, &n), MPI_ERR_RANK);
    CHECK_FAILS(MPIX_Win_set_num_notify(w->win, MPI_INFO_NULL, -1), MPI_ERR_ARG);
}

static void bad_operations(const struct window *w)
{
    MPI_Aint disp = at(w, w->right, 1);
    int64_t one = 1;
    MPI_Request request;

    CHECK_FAILS(MPIX_Put_notify(&one, 1, WORD, w->right, disp, 1, WORD, 0, w->win), MPI_ERR_RMA_SYNC);
    begin_epoch(w, FENCE);
    CHECK_FAILS(MPIX_Rput_notify(&one, 1, WORD, w->right, disp, 1, WORD, 0, w->win, &request), MPI_ERR_RMA_SYNC);
    CHECK_FAILS(MPIX_Win_flush_notify(w->right, 0, w->win), MPI_ERR_RMA_SYNC);
    end_epoch(w, FENCE);

    begin_epoch(w, LOCK_ALL);
    CHECK_FAILS(MPIX_Put_notify(&one, -1, WORD, w->right, disp, 1, WORD, 0, w->win), MPI_ERR_COUNT);
    CHECK_FAILS(MPIX_Get_notify(&one, 1, WORD, w->right, disp, -1, WORD, 0, w->win), MPI_ERR_COUNT);
    CHECK_FAILS(MPIX_Put_notify(&one, 1, WORD, w->size, disp, 1, WORD, 0, w->win), MPI_ERR_RANK);
    CHECK_FAILS(MPIX_Win_flush_notify(w->size, 0, w->win), MPI_ERR_RANK);
    CHECK_FAILS(MPIX_Put_notify(&one, 1, MPI_DATATYPE_NULL, w->right, disp, 1, WORD, 0, w->win), MPI_ERR_TYPE);
    CHECK_FAILS(MPIX_Accumulate_notify(&one, 1, WORD, w->right, disp, 1, WORD, MPI_OP_NULL, 0, w->win), MPI_ERR_OP);
    CHECK_FAILS(MPIX_Rput_notify(&one, 1, WORD, w->right, disp, 1, WORD, 0, w->win, NULL), MPI_ERR_ARG);
    MPIX_Put_notify(&one, 1, WORD, w->right, at(w, w->right, 2), 1, WORD, 0, w->win);
    end_epoch(w, LOCK_ALL);
    CHECK_RAISED(MPI_ERR_RMA_RANGE);
}

/* With no window to go to, the error goes to MPI_COMM_WORLD up to MPI 3.1, and to MPI_COMM_SELF since. */
static void null_window(void)
{
    int64_t one = 1;
    MPI_Count value;

    record_comm_errors(MPI_COMM_WORLD);
    record_comm_errors(MPI_COMM_SELF);
    CHECK_FAILS(MPIX_Put_notify(&one, 1, WORD, 0, 0, 1, WORD, 0, MPI_WIN_NULL), MPI_ERR_WIN);
    CHECK_FAILS(MPIX_Win_get_notify_value(MPI_WIN_NULL, 0, &value), MPI_ERR_WIN);
    CHECK_FAILS(MPIX_Win_set_num_notify(MPI_WIN_NULL, MPI_INFO_NULL, 1), MPI_ERR_WIN);
    CHECK_FAILS(MPIX_Win_flush_notify(0, 0, MPI_WIN_NULL), MPI_ERR_WIN);
}

/* An access may still be on its way to an exposed window, so the counters can't change then, on any rank. */
static void set_while_exposed(const struct window *w)
{
    int n;

    if (w->rank == 0)
        MPI_Win_post(MPI_GROUP_EMPTY, 0, w->win);
    CHECK_FAILS(MPIX_Win_set_num_notify(w->win, MPI_INFO_NULL, 9), MPI_ERR_RMA_SYNC);
    if (w->rank == 0)
        MPI_Win_wait(w->win);
    MPIX_Win_get_num_notify(w->win, w->right, &n);
    CHECK_EQ(n, counters_on(w->right));
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(2), "");
        record_errors(w.win);
        bad_index(&w, LOCK_ALL, 0, 0);
        MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, counters_on(w.rank));
        for (enum epoch kind = FENCE; kind < EPOCHS; kind++)
            for (int call = 0; call < (kind < LOCK_ALL ? 4 : 5); call++)
                bad_index(&w, kind, (call + kind) % 3 ? counters_on(w.right) : -1, call);
        bad_local_calls(&w);
        bad_operations(&w);
        set_while_exposed(&w);
        check_usable(&w);
        CHECK_EQ(w.words[1], 0);
        for (int idx = 0; idx < counters_on(w.rank); idx++)
            CHECK_EQ(notified(w.win, idx), 0);
        drop_window(&w);
    }
    null_window();
    return finish();
}
