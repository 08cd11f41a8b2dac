/* libompi-osc-ext: each MPIX_ call checks its arguments, calls the component, and raises its error. None calls another
 * public name, so a profiler sees only what the application has called. */
#include "mpix/checks.h"

#pragma GCC visibility push(default)
#include "mpix/mpix_osc_ext.h"
#pragma GCC visibility pop

#include <math.h>

/* Lets a profiler define the call too, and gives the library's definition its second name. */
#define PROFILED(name) extern __typeof__(name)(name) __attribute__((weak)), P##name __attribute__((alias(#name)))

/* ---- Rebinding and combined handles ---- */

PROFILED(MPIX_Win_rebind);
int MPIX_Win_rebind(MPI_Win win, void *base, MPI_Aint size, int disp_unit)
{
    const int error = check_window(win, __func__);
    return raise_on(win, error ? error : component()->rebind(win, base, size, disp_unit), __func__);
}

PROFILED(MPIX_Win_combine);
int MPIX_Win_combine(int count, const MPI_Win wins[], MPI_Comm comm, MPI_Win *combined)
{
    if (ompi_comm_invalid(comm))
        return raise_on_comm(comm, complain(MPI_ERR_COMM, __func__, "the communicator is null"), __func__);
    if (OMPI_COMM_IS_INTER(comm))
        return raise_on_comm(comm, complain(MPI_ERR_COMM, __func__, "it is an intercommunicator"), __func__);

    MPI_Win made = MPI_WIN_NULL;
    int error = check_pointer(combined, __func__);
    if (!error && count < 0)
        error = complain(MPI_ERR_COUNT, __func__, "the count is negative");
    if (!error && count && !wins)
        error = complain(MPI_ERR_ARG, __func__, "the array of windows is NULL");
    for (int i = 0; !error && i < count; i++)
        error = wins[i] == MPI_WIN_NULL ? MPI_SUCCESS : check_window(wins[i], __func__);
    if (component())
        error = component()->combine(error, count, wins, comm, &made);
    else if (!error)
        error = needs_ext(__func__);
    if (combined)
        *combined = made;
    return raise_on_comm(comm, error, __func__);
}

/* ---- Counters ---- */

PROFILED(MPIX_Win_set_num_notify);
int MPIX_Win_set_num_notify(MPI_Win win, MPI_Info info, int n)
{
    (void)info; /* no key applies */
    const int error = check_window(win, __func__);
    return raise_on(win, error ? error : component()->set_counter_count(win, n), __func__);
}

PROFILED(MPIX_Win_get_num_notify);
int MPIX_Win_get_num_notify(MPI_Win win, int rank, int *n)
{
    int error = check_window(win, __func__);
    error = error ? error : check_rank(win, rank, __func__);
    error = error ? error : check_pointer(n, __func__);
    return raise_on(win, error ? error : component()->get_counter_count(win, rank, n), __func__);
}

static int read_counter(MPI_Win win, int idx, bool reset, MPI_Count *value, const char *call)
{
    int error = check_window(win, call);
    error = error ? error : check_pointer(value, call);
    return raise_on(win, error ? error : component()->read_counter(win, idx, reset, value), call);
}

PROFILED(MPIX_Win_get_notify_value);
int MPIX_Win_get_notify_value(MPI_Win win, int idx, MPI_Count *value)
{
    return read_counter(win, idx, false, value, __func__);
}

PROFILED(MPIX_Win_reset_notify_value);
int MPIX_Win_reset_notify_value(MPI_Win win, int idx, MPI_Count *value)
{
    return read_counter(win, idx, true, value, __func__);
}

PROFILED(MPIX_Win_wait_notify);
int MPIX_Win_wait_notify(MPI_Win win, int idx, MPI_Count threshold)
{
    const int error = check_window(win, __func__);
    return raise_on(win, error ? error : component()->await_counter(win, idx, threshold), __func__);
}

PROFILED(MPIX_Win_notify_threshold);
int MPIX_Win_notify_threshold(MPI_Win win, int idx, MPI_Count threshold, MPI_Request *request)
{
    const int error = check_window_and_request(win, request, __func__);
    return raise_on(win, error ? error : component()->request_counter(win, idx, threshold, request), __func__);
}

PROFILED(MPIX_Win_flush_notify);
int MPIX_Win_flush_notify(int rank, int idx, MPI_Win win)
{
    int error = check_window(win, __func__);
    if (!error && rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    error = error ? error : check_rank(win, rank, __func__);
    error = error ? error : check_index(idx, __func__);
    return raise_on(win, error ? error : component()->flush_notify(win, rank, idx), __func__);
}

PROFILED(MPIX_Win_next_arrival);
int MPIX_Win_next_arrival(MPI_Win win, double timeout, int *flag, MPIX_Arrival *arrival)
{
    bool found = false;
    ext_arrival taken;
    int error = check_window(win, __func__);

    error = error ? error : check_pointer(flag, __func__);
    error = error ? error : check_pointer(arrival, __func__);
    if (!error && isnan(timeout))
        error = complain(MPI_ERR_ARG, __func__, "the time-out is not a number");
    error = error ? error : component()->next_arrival(win, timeout, &found, &taken);
    if (flag)
        *flag = found;
    if (found)
        *arrival = (MPIX_Arrival){taken.source, taken.idx, taken.disp, taken.bytes};
    return raise_on(win, error, __func__);
}

/* ---- Nonblocking synchronisation ---- */

PROFILED(MPIX_Win_ifence);
int MPIX_Win_ifence(int assert, MPI_Win win, MPI_Request *request)
{
    const int allowed = MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED;
    int error = check_window_and_request(win, request, __func__);
    error = error ? error : check_assertion(assert, allowed, __func__);
    return raise_on(win, error ? error : component()->ifence(win, assert, request), __func__);
}

PROFILED(MPIX_Win_icomplete);
int MPIX_Win_icomplete(MPI_Win win, MPI_Request *request)
{
    const int error = check_window_and_request(win, request, __func__);
    return raise_on(win, error ? error : component()->icomplete(win, request), __func__);
}

PROFILED(MPIX_Win_iwait);
int MPIX_Win_iwait(MPI_Win win, MPI_Request *request)
{
    const int error = check_window_and_request(win, request, __func__);
    return raise_on(win, error ? error : component()->iwait(win, request), __func__);
}

PROFILED(MPIX_Win_ilock);
int MPIX_Win_ilock(int lock_type, int rank, int assert, MPI_Win win, MPI_Request *request)
{
    const bool exclusive = lock_type == MPI_LOCK_EXCLUSIVE;
    int error = check_window_and_request(win, request, __func__);

    if (!error && !exclusive && lock_type != MPI_LOCK_SHARED)
        error = complain(MPI_ERR_LOCKTYPE, __func__, "the lock is neither MPI_LOCK_EXCLUSIVE nor MPI_LOCK_SHARED");
    error = error ? error : check_rank(win, rank, __func__);
    error = error ? error : check_assertion(assert, MPI_MODE_NOCHECK, __func__);
    return raise_on(win, error ? error : component()->ilock(win, exclusive, rank, assert, request), __func__);
}

PROFILED(MPIX_Win_iunlock);
int MPIX_Win_iunlock(int rank, MPI_Win win, MPI_Request *request)
{
    int error = check_window_and_request(win, request, __func__);
    error = error ? error : check_rank(win, rank, __func__);
    return raise_on(win, error ? error : component()->iunlock(win, rank, request), __func__);
}

PROFILED(MPIX_Win_iflush);
int MPIX_Win_iflush(int rank, MPI_Win win, MPI_Request *request)
{
    int error = check_window_and_request(win, request, __func__);
    if (!error && rank == MPI_PROC_NULL) {
        *request = &ompi_request_empty;
        return MPI_SUCCESS;
    }
    error = error ? error : check_rank(win, rank, __func__);
    return raise_on(win, error ? error : component()->iflush(win, rank, request), __func__);
}

PROFILED(MPIX_Win_iflush_all);
int MPIX_Win_iflush_all(MPI_Win win, MPI_Request *request)
{
    const int error = check_window_and_request(win, request, __func__);
    return raise_on(win, error ? error : component()->iflush_all(win, request), __func__);
}

/* ---- Operations ---- */

EXT_INLINE int operate(MPI_Win win, const ext_call *call, bool has_request, const char *name)
{
    int error = check_call(win, call, name);

    if (!error && has_request)
        error = check_pointer(call->request, name);
    if (!error && call->rank != MPI_PROC_NULL)
        error = component()->notified_call(win, call);
    if (call->request && (error || call->rank == MPI_PROC_NULL))
        *call->request = error ? MPI_REQUEST_NULL : &ompi_request_empty;
    return raise_on(win, error, name);
}

#define ORIGIN                                                                                                         \
    {                                                                                                                  \
        origin_addr, (size_t)origin_count, origin_datatype                                                             \
    }
#define RESULT                                                                                                         \
    {                                                                                                                  \
        result_addr, (size_t)result_count, result_datatype                                                             \
    }
#define CALL(call_name, ...)                                                                                           \
    (&(const ext_call){.name = (call_name),                                                                            \
                       .rank = target_rank,                                                                            \
                       .counter = idx,                                                                                 \
                       .displacement = target_disp,                                                                    \
                       .target = {NULL, (size_t)target_count, target_datatype},                                        \
                       __VA_ARGS__})

PROFILED(MPIX_Put_notify);
int MPIX_Put_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                    MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win)
{
    return operate(win, CALL(EXT_CALL_PUT, .operand = ORIGIN), false, __func__);
}

PROFILED(MPIX_Rput_notify);
int MPIX_Rput_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                     MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win,
                     MPI_Request *request)
{
    return operate(win, CALL(EXT_CALL_PUT, .operand = ORIGIN, .request = request), true, __func__);
}

PROFILED(MPIX_Get_notify);
int MPIX_Get_notify(void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                    MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win)
{
    return operate(win, CALL(EXT_CALL_GET, .result = ORIGIN), false, __func__);
}

PROFILED(MPIX_Rget_notify);
int MPIX_Rget_notify(void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                     MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win,
                     MPI_Request *request)
{
    return operate(win, CALL(EXT_CALL_GET, .result = ORIGIN, .request = request), true, __func__);
}

PROFILED(MPIX_Accumulate_notify);
int MPIX_Accumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                           MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, int idx,
                           MPI_Win win)
{
    return operate(win, CALL(EXT_CALL_ACCUMULATE, .operand = ORIGIN, .op = op), false, __func__);
}

PROFILED(MPIX_Raccumulate_notify);
int MPIX_Raccumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                            MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, int idx,
                            MPI_Win win, MPI_Request *request)
{
    return operate(win, CALL(EXT_CALL_ACCUMULATE, .operand = ORIGIN, .op = op, .request = request), true, __func__);
}

PROFILED(MPIX_Get_accumulate_notify);
int MPIX_Get_accumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                               void *result_addr, int result_count, MPI_Datatype result_datatype, int target_rank,
                               MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, int idx,
                               MPI_Win win)
{
    return operate(win, CALL(EXT_CALL_GET_ACCUMULATE, .operand = ORIGIN, .result = RESULT, .op = op), false, __func__);
}

PROFILED(MPIX_Rget_accumulate_notify);
int MPIX_Rget_accumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                                void *result_addr, int result_count, MPI_Datatype result_datatype, int target_rank,
                                MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op,
                                int idx, MPI_Win win, MPI_Request *request)
{
    return operate(win,
                   CALL(EXT_CALL_GET_ACCUMULATE, .operand = ORIGIN, .result = RESULT, .op = op, .request = request),
                   true, __func__);
}

/* ---- The same with large counts ---- */

PROFILED(MPIX_Put_notify_c);
int MPIX_Put_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                      MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, int idx, MPI_Win win)
{
    return operate(win, CALL(EXT_CALL_PUT, .operand = ORIGIN), false, __func__);
}

PROFILED(MPIX_Rput_notify_c);
int MPIX_Rput_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                       MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, int idx, MPI_Win win,
                       MPI_Request *request)
{
    return operate(win, CALL(EXT_CALL_PUT, .operand = ORIGIN, .request = request), true, __func__);
}

PROFILED(MPIX_Get_notify_c);
int MPIX_Get_notify_c(void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                      MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, int idx, MPI_Win win)
{
    return operate(win, CALL(EXT_CALL_GET, .result = ORIGIN), false, __func__);
}

PROFILED(MPIX_Rget_notify_c);
int MPIX_Rget_notify_c(void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                       MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, int idx, MPI_Win win,
                       MPI_Request *request)
{
    return operate(win, CALL(EXT_CALL_GET, .result = ORIGIN, .request = request), true, __func__);
}

PROFILED(MPIX_Accumulate_notify_c);
int MPIX_Accumulate_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                             int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                             MPI_Datatype target_datatype, MPI_Op op, int idx, MPI_Win win)
{
    return operate(win, CALL(EXT_CALL_ACCUMULATE, .operand = ORIGIN, .op = op), false, __func__);
}

PROFILED(MPIX_Raccumulate_notify_c);
int MPIX_Raccumulate_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                              int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                              MPI_Datatype target_datatype, MPI_Op op, int idx, MPI_Win win, MPI_Request *request)
{
    return operate(win, CALL(EXT_CALL_ACCUMULATE, .operand = ORIGIN, .op = op, .request = request), true, __func__);
}

PROFILED(MPIX_Get_accumulate_notify_c);
int MPIX_Get_accumulate_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                                 void *result_addr, MPI_Count result_count, MPI_Datatype result_datatype,
                                 int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                                 MPI_Datatype target_datatype, MPI_Op op, int idx, MPI_Win win)
{
    return operate(win, CALL(EXT_CALL_GET_ACCUMULATE, .operand = ORIGIN, .result = RESULT, .op = op), false, __func__);
}

PROFILED(MPIX_Rget_accumulate_notify_c);
int MPIX_Rget_accumulate_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                                  void *result_addr, MPI_Count result_count, MPI_Datatype result_datatype,
                                  int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                                  MPI_Datatype target_datatype, MPI_Op op, int idx, MPI_Win win, MPI_Request *request)
{
    return operate(win,
                   CALL(EXT_CALL_GET_ACCUMULATE, .operand = ORIGIN, .result = RESULT, .op = op, .request = request),
                   true, __func__);
}

/* ---- Atomics of one element ---- */

#define ATOMIC(call_name, ...)                                                                                         \
    (&(const ext_call){.name = (call_name),                                                                            \
                       .rank = target_rank,                                                                            \
                       .counter = EXT_NO_COUNTER,                                                                      \
                       .displacement = target_disp,                                                                    \
                       .operand = {origin_addr, 1, datatype},                                                          \
                       .result = {result_addr, 1, datatype},                                                           \
                       .target = {NULL, 1, datatype},                                                                  \
                       .request = request,                                                                             \
                       __VA_ARGS__})

PROFILED(MPIX_Rfetch_and_op);
int MPIX_Rfetch_and_op(const void *origin_addr, void *result_addr, MPI_Datatype datatype, int target_rank,
                       MPI_Aint target_disp, MPI_Op op, MPI_Win win, MPI_Request *request)
{
    return operate(win, ATOMIC(EXT_CALL_FETCH_AND_OP, .op = op), true, __func__);
}

PROFILED(MPIX_Rcompare_and_swap);
int MPIX_Rcompare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr, MPI_Datatype datatype,
                           int target_rank, MPI_Aint target_disp, MPI_Win win, MPI_Request *request)
{
    return operate(win, ATOMIC(EXT_CALL_COMPARE_AND_SWAP, .expected = compare_addr), true, __func__);
}
