/* The library refuses bad arguments of the nonblocking calls and of MPIX_Win_next_arrival with their own error classes,
 * gives no request, and leaves the window usable. MPI_PROC_NULL is a target wherever the blocking call takes it.
 * test: rows=two */
#include "fixture.h"

#include <math.h>

static MPI_Request request;

/* Any handle but the null one shows whether the call has written the request. */
#define CHECK_REFUSED(call, class)                                                                                     \
    (request = (MPI_Request)&request, CHECK_FAILS(call, class), CHECK(request == MPI_REQUEST_NULL))

static void null_window(void)
{
    MPI_Win win = MPI_WIN_NULL;
    MPIX_Arrival arrival;
    int64_t word = 0;
    int flag;

    CHECK_REFUSED(MPIX_Win_ifence(0, win, &request), MPI_ERR_WIN);
    CHECK_REFUSED(MPIX_Win_icomplete(win, &request), MPI_ERR_WIN);
    CHECK_REFUSED(MPIX_Win_iwait(win, &request), MPI_ERR_WIN);
    CHECK_REFUSED(MPIX_Win_ilock(MPI_LOCK_SHARED, 0, 0, win, &request), MPI_ERR_WIN);
    CHECK_REFUSED(MPIX_Win_iunlock(0, win, &request), MPI_ERR_WIN);
    CHECK_REFUSED(MPIX_Win_iflush(0, win, &request), MPI_ERR_WIN);
    CHECK_REFUSED(MPIX_Win_iflush_all(win, &request), MPI_ERR_WIN);
    CHECK_REFUSED(MPIX_Rfetch_and_op(&word, &word, WORD, 0, 0, MPI_SUM, win, &request), MPI_ERR_WIN);
    CHECK_REFUSED(MPIX_Rcompare_and_swap(&word, &word, &word, WORD, 0, 0, win, &request), MPI_ERR_WIN);
    CHECK_FAILS(MPIX_Win_next_arrival(win, 0, &flag, &arrival), MPI_ERR_WIN);
}

static void synchronisation(MPI_Win win)
{
    CHECK_FAILS(MPIX_Win_ifence(0, win, NULL), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_icomplete(win, NULL), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_iwait(win, NULL), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_ilock(MPI_LOCK_SHARED, 0, 0, win, NULL), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_iunlock(0, win, NULL), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_iflush(MPI_PROC_NULL, win, NULL), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_iflush_all(win, NULL), MPI_ERR_ARG);
    CHECK_REFUSED(MPIX_Win_ifence(MPI_MODE_NOCHECK, win, &request), MPI_ERR_ASSERT);
    CHECK_REFUSED(MPIX_Win_ilock(MPI_LOCK_SHARED, 0, MPI_MODE_NOPUT, win, &request), MPI_ERR_ASSERT);
    CHECK_REFUSED(MPIX_Win_ilock(MPI_LOCK_SHARED + MPI_LOCK_EXCLUSIVE, 0, 0, win, &request), MPI_ERR_LOCKTYPE);
    CHECK_REFUSED(MPIX_Win_ilock(MPI_LOCK_SHARED, nranks, 0, win, &request), MPI_ERR_RANK);
    CHECK_REFUSED(MPIX_Win_iunlock(-7, win, &request), MPI_ERR_RANK);
    CHECK_REFUSED(MPIX_Win_iflush(nranks, win, &request), MPI_ERR_RANK);
    CHECK_REFUSED(MPIX_Win_iflush(right, win, &request), MPI_ERR_RMA_SYNC);
}

static void atomics(MPI_Win win)
{
    const int64_t one = 1;
    int64_t old = -1;

    CHECK_REFUSED(MPIX_Rfetch_and_op(&one, &old, WORD, right, 0, MPI_SUM, win, &request), MPI_ERR_RMA_SYNC);
    MPI_Win_lock_all(0, win);
    CHECK_FAILS(MPIX_Rfetch_and_op(&one, &old, WORD, right, 0, MPI_SUM, win, NULL), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Rcompare_and_swap(&one, &one, &old, WORD, right, 0, win, NULL), MPI_ERR_ARG);
    CHECK_REFUSED(MPIX_Rfetch_and_op(&one, &old, MPI_DATATYPE_NULL, right, 0, MPI_SUM, win, &request), MPI_ERR_TYPE);
    CHECK_REFUSED(MPIX_Rfetch_and_op(&one, &old, WORD, right, 0, MPI_OP_NULL, win, &request), MPI_ERR_OP);
    CHECK_REFUSED(MPIX_Rfetch_and_op(&one, &old, WORD, right, 0, NULL, win, &request), MPI_ERR_OP);
    CHECK_REFUSED(MPIX_Rfetch_and_op(&one, &old, WORD, nranks, 0, MPI_SUM, win, &request), MPI_ERR_RANK);
    CHECK_REFUSED(MPIX_Rfetch_and_op(&one, NULL, WORD, right, 0, MPI_SUM, win, &request), MPI_ERR_BUFFER);
    CHECK_REFUSED(MPIX_Rcompare_and_swap(&one, &one, &old, WORD, right, -1, win, &request), MPI_ERR_DISP);
    CHECK_REFUSED(MPIX_Rcompare_and_swap(&one, NULL, &old, WORD, right, 0, win, &request), MPI_ERR_BUFFER);
    CHECK_REFUSED(MPIX_Rcompare_and_swap(&one, &one, &old, MPI_DOUBLE, right, 0, win, &request), MPI_ERR_TYPE);

    MPI_Request nothing[3];
    int done = 0;
    MPIX_Rfetch_and_op(&one, &old, WORD, MPI_PROC_NULL, 0, MPI_SUM, win, &nothing[0]);
    MPIX_Rcompare_and_swap(&one, &one, &old, WORD, MPI_PROC_NULL, 0, win, &nothing[1]);
    MPIX_Win_iflush(MPI_PROC_NULL, win, &nothing[2]);
    MPI_Testall(LENGTH(nothing), nothing, &done, MPI_STATUSES_IGNORE);
    CHECK(done);
    MPI_Win_unlock_all(win);
    CHECK_EQ(old, -1);
}

static void arrivals(MPI_Win win)
{
    MPIX_Arrival arrival;
    int flag = 1;

    CHECK_FAILS(MPIX_Win_next_arrival(win, 0, NULL, &arrival), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_next_arrival(win, 0, &flag, NULL), MPI_ERR_ARG);
    CHECK_FAILS(MPIX_Win_next_arrival(win, NAN, &flag, &arrival), MPI_ERR_ARG);
    CHECK_EQ(flag, 0);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(ALLOCATED, WORDS(1), "osc_ext_arrivals=true");

    record_comm_errors(MPI_COMM_WORLD);
    record_comm_errors(MPI_COMM_SELF);
    record_errors(w.win);
    null_window();
    synchronisation(w.win);
    atomics(w.win);
    arrivals(w.win);
    check_usable(&w);
    drop_window(&w);
    return finish();
}
