/* Makes each MPIX_ call once, with a profiler linked in. once.sh counts what that has seen.
 * test: rows=one */
#include "profiler.h"

#include "fixture.h"

enum { OPERATIONS = 16, NOTIFICATIONS = OPERATIONS + 1 };

static void wait_for(MPI_Request *request)
{
    MPI_Wait(request, MPI_STATUS_IGNORE);
}

/* Each has a word of its own, at the target and for its result. */
static void operations(MPI_Win win)
{
    static const int64_t one = 1;
    static int64_t got[OPERATIONS + 2];
    MPI_Request r[10];

    MPIX_Put_notify(&one, 1, WORD, 0, 0, 1, WORD, 0, win);
    MPIX_Put_notify_c(&one, 1, WORD, 0, 1, 1, WORD, 0, win);
    MPIX_Rput_notify(&one, 1, WORD, 0, 2, 1, WORD, 0, win, &r[0]);
    MPIX_Rput_notify_c(&one, 1, WORD, 0, 3, 1, WORD, 0, win, &r[1]);
    MPIX_Get_notify(&got[4], 1, WORD, 0, 4, 1, WORD, 0, win);
    MPIX_Get_notify_c(&got[5], 1, WORD, 0, 5, 1, WORD, 0, win);
    MPIX_Rget_notify(&got[6], 1, WORD, 0, 6, 1, WORD, 0, win, &r[2]);
    MPIX_Rget_notify_c(&got[7], 1, WORD, 0, 7, 1, WORD, 0, win, &r[3]);
    MPIX_Accumulate_notify(&one, 1, WORD, 0, 8, 1, WORD, MPI_SUM, 0, win);
    MPIX_Accumulate_notify_c(&one, 1, WORD, 0, 9, 1, WORD, MPI_SUM, 0, win);
    MPIX_Raccumulate_notify(&one, 1, WORD, 0, 10, 1, WORD, MPI_SUM, 0, win, &r[4]);
    MPIX_Raccumulate_notify_c(&one, 1, WORD, 0, 11, 1, WORD, MPI_SUM, 0, win, &r[5]);
    MPIX_Get_accumulate_notify(&one, 1, WORD, &got[12], 1, WORD, 0, 12, 1, WORD, MPI_SUM, 0, win);
    MPIX_Get_accumulate_notify_c(&one, 1, WORD, &got[13], 1, WORD, 0, 13, 1, WORD, MPI_SUM, 0, win);
    MPIX_Rget_accumulate_notify(&one, 1, WORD, &got[14], 1, WORD, 0, 14, 1, WORD, MPI_SUM, 0, win, &r[6]);
    MPIX_Rget_accumulate_notify_c(&one, 1, WORD, &got[15], 1, WORD, 0, 15, 1, WORD, MPI_SUM, 0, win, &r[7]);
    MPIX_Rfetch_and_op(&one, &got[16], WORD, 0, 16, MPI_SUM, win, &r[8]);
    MPIX_Rcompare_and_swap(&one, &one, &got[17], WORD, 0, 17, win, &r[9]);
    MPI_Waitall(LENGTH(r), r, MPI_STATUSES_IGNORE);
    MPIX_Win_flush_notify(0, 0, win);
}

static void counters(MPI_Win win)
{
    MPIX_Arrival arrival;
    MPI_Request request;
    MPI_Count value;
    int count, flag;

    MPIX_Win_get_num_notify(win, 0, &count);
    CHECK_EQ(count, 1);
    MPIX_Win_wait_notify(win, 0, NOTIFICATIONS);
    MPIX_Win_notify_threshold(win, 0, NOTIFICATIONS, &request);
    wait_for(&request);
    MPIX_Win_get_notify_value(win, 0, &value);
    MPIX_Win_reset_notify_value(win, 0, &value);
    CHECK_EQ(value, NOTIFICATIONS);
    MPIX_Win_next_arrival(win, 0, &flag, &arrival);
    CHECK(flag);
}

int main(int argc, char **argv)
{
    static int64_t words[OPERATIONS + 2];
    MPI_Request request;
    MPI_Win both;

    start(&argc, &argv);
    struct window w = make_window(CREATED, 0, "osc_ext_arrivals=true");
    MPIX_Win_rebind(w.win, words, sizeof words, sizeof *words);
    MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, 1);
    MPIX_Win_combine(1, &w.win, w.comm, &both);
    MPIX_Win_ifence(MPI_MODE_NOSUCCEED, both, &request);
    wait_for(&request);
    MPI_Win_free(&both);

    MPI_Win_post(w.group, 0, w.win);
    MPI_Win_start(w.group, 0, w.win);
    MPIX_Win_icomplete(w.win, &request);
    wait_for(&request);
    MPIX_Win_iwait(w.win, &request);
    wait_for(&request);

    MPIX_Win_ilock(MPI_LOCK_SHARED, 0, 0, w.win, &request);
    wait_for(&request);
    operations(w.win);
    MPIX_Win_iflush(0, w.win, &request);
    wait_for(&request);
    MPIX_Win_iflush_all(w.win, &request);
    wait_for(&request);
    MPIX_Win_iunlock(0, w.win, &request);
    wait_for(&request);
    counters(w.win);
    drop_window(&w);
    return finish();
}
