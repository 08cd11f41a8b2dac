/* Plants a fault between the model test and MPI, to show that the test notices it. MODEL_FAULT names the fault.
 * Calls are replaced through the profiling interface. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "mpix_osc_ext.h"

static bool planted(const char *name)
{
    const char *fault = getenv("MODEL_FAULT");
    return fault && strcmp(fault, name) == 0;
}

/* Picks few calls, and by their arguments alone, so that a seed fails on its own as it did among others. */
static bool now_and_then(int count)
{
    return count % 8 == 3;
}

int MPI_Put(const void *origin, int count, MPI_Datatype type, int rank, MPI_Aint disp, int target_count,
            MPI_Datatype target_type, MPI_Win win)
{
    if (planted("dropped-put") && now_and_then(count))
        return MPI_SUCCESS;
    return PMPI_Put(origin, count, type, rank, disp, target_count, target_type, win);
}

int MPI_Get(void *origin, int count, MPI_Datatype type, int rank, MPI_Aint disp, int target_count,
            MPI_Datatype target_type, MPI_Win win)
{
    const int missing = planted("short-get") && type == target_type && now_and_then(count);
    return PMPI_Get(origin, count - missing, type, rank, disp, target_count - missing, target_type, win);
}

int MPI_Accumulate(const void *origin, int count, MPI_Datatype type, int rank, MPI_Aint disp, int target_count,
                   MPI_Datatype target_type, MPI_Op op, MPI_Win win)
{
    if (planted("skipped-accumulate") && now_and_then(count))
        return MPI_SUCCESS;
    return PMPI_Accumulate(origin, count, type, rank, disp, target_count, target_type, op, win);
}

int MPI_Compare_and_swap(const void *origin, const void *compare, void *result, MPI_Datatype type, int rank,
                         MPI_Aint disp, MPI_Win win)
{
    return PMPI_Compare_and_swap(planted("lost-swap") ? compare : origin, compare, result, type, rank, disp, win);
}

int MPI_Win_lock(int type, int rank, int asserts, MPI_Win win)
{
    return PMPI_Win_lock(planted("unexclusive-lock") ? MPI_LOCK_SHARED : type, rank, asserts, win);
}

/* All ranks agree on these two assertions, so all of them ignore the same fences. */
static bool ignores_fence(int asserts)
{
    return planted("ignored-fence") && !(asserts & (MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED));
}

int MPI_Win_fence(int asserts, MPI_Win win)
{
    return ignores_fence(asserts) ? MPI_SUCCESS : PMPI_Win_fence(asserts, win);
}

int MPIX_Win_ifence(int asserts, MPI_Win win, MPI_Request *request)
{
    *request = MPI_REQUEST_NULL;
    return ignores_fence(asserts) ? MPI_SUCCESS : PMPIX_Win_ifence(asserts, win, request);
}

int MPIX_Win_iflush(int rank, MPI_Win win, MPI_Request *request)
{
    *request = MPI_REQUEST_NULL;
    return planted("ignored-iflush") ? MPI_SUCCESS : PMPIX_Win_iflush(rank, win, request);
}

int MPIX_Put_notify(const void *origin, int count, MPI_Datatype type, int rank, MPI_Aint disp, int target_count,
                    MPI_Datatype target_type, int idx, MPI_Win win)
{
    if (planted("early-notification")) {
        PMPIX_Put_notify(origin, 0, type, rank, disp, 0, target_type, idx, win);
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
        return PMPI_Put(origin, count, type, rank, disp, target_count, target_type, win);
    }
    if (planted("lost-notification") && now_and_then(count))
        return PMPI_Put(origin, count, type, rank, disp, target_count, target_type, win);
    return PMPIX_Put_notify(origin, count, type, rank, disp, target_count, target_type, idx, win);
}
