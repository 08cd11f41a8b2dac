/* Run on a stock component: every MPIX_ call gives MPI_ERR_UNSUPPORTED_OPERATION and moves nothing.
 * test: rows=two */
#include "fixture.h"

#define REFUSED(call) CHECK_FAILS(call, MPI_ERR_UNSUPPORTED_OPERATION)

int main(int argc, char **argv)
{
    int64_t one = 1, got;
    MPI_Request request;
    MPI_Count value;
    MPI_Win combined;
    int n;

    start(&argc, &argv);
    struct window w = make_window(SHARED, WORDS(2), "");
    record_errors(w.win);
    record_comm_errors(w.comm);
    REFUSED(MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, 1));
    REFUSED(MPIX_Win_get_num_notify(w.win, 0, &n));
    REFUSED(MPIX_Win_get_notify_value(w.win, 0, &value));
    REFUSED(MPIX_Win_reset_notify_value(w.win, 0, &value));
    REFUSED(MPIX_Win_wait_notify(w.win, 0, 1));
    REFUSED(MPIX_Win_notify_threshold(w.win, 0, 1, &request));
    REFUSED(MPIX_Win_rebind(w.win, &got, WORDS(1), 1));
    REFUSED(MPIX_Win_combine(1, &w.win, w.comm, &combined));

    begin_epoch(&w, LOCK_ALL);
    REFUSED(MPIX_Put_notify(&one, 1, WORD, 0, 8, 1, WORD, 0, w.win));
    REFUSED(MPIX_Get_notify(&got, 1, WORD, 0, 8, 1, WORD, 0, w.win));
    REFUSED(MPIX_Accumulate_notify(&one, 1, WORD, 0, 8, 1, WORD, MPI_SUM, 0, w.win));
    REFUSED(MPIX_Get_accumulate_notify(&one, 1, WORD, &got, 1, WORD, 0, 8, 1, WORD, MPI_SUM, 0, w.win));
    REFUSED(MPIX_Rput_notify(&one, 1, WORD, 0, 8, 1, WORD, 0, w.win, &request));
    REFUSED(MPIX_Rget_notify(&got, 1, WORD, 0, 8, 1, WORD, 0, w.win, &request));
    REFUSED(MPIX_Raccumulate_notify(&one, 1, WORD, 0, 8, 1, WORD, MPI_SUM, 0, w.win, &request));
    REFUSED(MPIX_Rget_accumulate_notify(&one, 1, WORD, &got, 1, WORD, 0, 8, 1, WORD, MPI_SUM, 0, w.win, &request));
    REFUSED(MPIX_Win_flush_notify(0, 0, w.win));
    end_epoch(&w, LOCK_ALL);

    CHECK_EQ(w.words[1], 0);
    check_usable(&w);
    drop_window(&w);
    return finish();
}
