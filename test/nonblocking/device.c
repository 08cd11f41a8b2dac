/* The atomics with a request and the large-count forms take buffers on a device, and a window on a device has arrivals
 * and nonblocking fences. Open MPI 4.1 can only tell such memory, so there each call must refuse it.
 * test: rows=two,hosts */
#include "device/fake/device.h"
#include "nonblocking/requests.h"

enum { OPERAND, EXPECTED, RESULT, EXPOSED }; /* words of the device */

static int64_t *device, *seen; /* the test itself goes through the second */

/* Word 0 of the right neighbour is `value`, which also opens the fast paths to it. */
static void begin_with(const struct window *w, int64_t value)
{
    begin_epoch(w, LOCK_ALL);
    put_words(w, &value, 1, w->right, 0);
    MPI_Win_flush(w->right, w->win);
}

static void check_refused(const struct window *w)
{
    int64_t host[2] = {0};
    MPI_Request request;

    record_errors(w->win);
    begin_with(w, 0);
    CHECK_FAILS(MPIX_Rfetch_and_op(device, host, WORD, right, 0, MPI_SUM, w->win, &request), MPI_ERR_BUFFER);
    CHECK_FAILS(MPIX_Rfetch_and_op(host, device, WORD, right, 0, MPI_SUM, w->win, &request), MPI_ERR_BUFFER);
    CHECK_FAILS(MPIX_Rcompare_and_swap(host, device, host + 1, WORD, right, 0, w->win, &request), MPI_ERR_BUFFER);
    CHECK(request == MPI_REQUEST_NULL);
    CHECK_FAILS(MPIX_Put_notify_c(device, 1, WORD, right, 0, 1, WORD, 0, w->win), MPI_ERR_BUFFER);
    CHECK_FAILS(MPIX_Rget_notify_c(device, 1, WORD, right, 0, 1, WORD, 0, w->win, &request), MPI_ERR_BUFFER);
    end_epoch(w, LOCK_ALL);
    CHECK_EQ(notified(w->win, 0), 0);
    check_usable(w);
}

static void check_buffers(const struct window *w)
{
    MPI_Request request;

    begin_with(w, 5);
    seen[OPERAND] = 2;
    MPIX_Rfetch_and_op(device + OPERAND, device + RESULT, WORD, right, 0, MPI_SUM, w->win, &request);
    await(&request);
    CHECK_EQ(seen[RESULT], 5);
    seen[EXPECTED] = 7;
    MPIX_Rcompare_and_swap(device + OPERAND, device + EXPECTED, device + RESULT, WORD, right, 0, w->win, &request);
    await(&request);
    CHECK_EQ(seen[RESULT], 7);
    MPIX_Accumulate_notify_c(device + OPERAND, 1, WORD, right, 0, 1, WORD, MPI_SUM, 0, w->win);
    MPIX_Win_wait_notify(w->win, 0, 1);
    CHECK_EQ(w->words[0], 4);
    end_epoch(w, LOCK_ALL);
}

static void check_window(void)
{
    MPI_Info info = info_from("osc_ext_num_notify=1");
    MPIX_Arrival arrival;
    MPI_Request request;
    MPI_Win win;
    int flag;

    MPI_Info_set(info, "osc_ext_arrivals", "true");
    MPI_Win_create(device + EXPOSED, WORDS(2), WORDS(1), info, MPI_COMM_WORLD, &win);
    MPI_Info_free(&info);
    seen[OPERAND] = stamp(rank, 0, 0);
    MPI_Win_fence(0, win);
    MPIX_Put_notify_c(device + OPERAND, 1, WORD, right, 1, 1, WORD, 0, win);
    MPIX_Win_ifence(MPI_MODE_NOSUCCEED, win, &request);
    MPIX_Win_next_arrival(win, -1, &flag, &arrival);
    CHECK(flag && arrival.source == left && arrival.disp == 1 && arrival.bytes == WORDS(1));
    CHECK_EQ(seen[EXPOSED + 1], stamp(left, 0, 0));
    await(&request);
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    device = open_device();
    seen = bytes_of(device);
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor <= ALLOCATED; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "osc_ext_num_notify=1");
        (OMPI_MAJOR_VERSION < 5 ? check_refused : check_buffers)(&w);
        drop_window(&w);
    }
    if (OMPI_MAJOR_VERSION >= 5)
        check_window();
    return finish();
}
