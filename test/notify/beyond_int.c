/* Notified operations on more elements than an int can count arrive whole.
 * test: slow rows=two,hosts launch=2 timeout=600 */
#include "fixture.h"

#include <unistd.h>

static const MPI_Count COUNT = (MPI_Count)INT32_MAX + 4099;
enum { STRIDE = 4093, GIB_NEEDED = 7 };

static void check_marks(const unsigned char *bytes, int times)
{
    for (MPI_Count i = COUNT - 1; i >= 0; i -= STRIDE)
        CHECK_EQ(bytes[i], times * (1 + i % 64));
}

static void operate(unsigned char *data, MPI_Win win)
{
    unsigned char *got = zeroed(COUNT, 1);
    MPI_Datatype type = MPI_UINT8_T;
    MPI_Request request;

    for (MPI_Count i = COUNT - 1; i >= 0; i -= STRIDE)
        data[i] = (unsigned char)(1 + i % 64);
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    MPIX_Put_notify_c(data, COUNT, type, 1, 0, COUNT, type, 0, win);
    MPI_Win_flush(1, win);
    MPIX_Accumulate_notify_c(data, COUNT, type, 1, 0, COUNT, type, MPI_SUM, 0, win);
    MPIX_Rget_accumulate_notify_c(data, COUNT, type, got, COUNT, type, 1, 0, COUNT, type, MPI_SUM, 0, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_marks(got, 2);
    MPI_Win_flush(1, win);
    MPIX_Get_notify_c(got, COUNT, type, 1, 0, COUNT, type, 0, win);
    MPI_Win_unlock(1, win);
    check_marks(got, 3);
    free(got);
}

int main(int argc, char **argv)
{
    MPI_Win win;

    start(&argc, &argv);
    if (sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 30 < 2L * GIB_NEEDED)
        return skip("two launches at a time need 14 GiB of memory");
    unsigned char *bytes = zeroed(COUNT, 1);
    MPI_Win_create(bytes, rank == 1 ? COUNT : 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 1);
    if (rank == 0) {
        operate(bytes, win);
    } else {
        MPIX_Win_wait_notify(win, 0, 4);
        check_marks(bytes, 3);
    }
    MPI_Win_free(&win);
    free(bytes);
    return finish();
}
