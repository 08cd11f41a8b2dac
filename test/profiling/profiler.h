/* A profiler that prints the name of each MPIX_ call that it sees, and passes the call on. */
#ifndef PROFILER_H
#define PROFILER_H

#include <mpix_osc_ext.h>
#include <stdio.h>

#define WATCH(name, parameters, ...)                                                                                   \
    int name parameters                                                                                                \
    {                                                                                                                  \
        puts("seen " #name);                                                                                           \
        fflush(stdout);                                                                                                \
        return P##name(__VA_ARGS__);                                                                                   \
    }

/* clang-format off */
WATCH(MPIX_Win_rebind, (MPI_Win win, void *base, MPI_Aint size, int disp_unit), win, base, size, disp_unit)
WATCH(MPIX_Win_combine, (int count, const MPI_Win wins[], MPI_Comm comm, MPI_Win *combined),
      count, wins, comm, combined)
WATCH(MPIX_Win_set_num_notify, (MPI_Win win, MPI_Info info, int n), win, info, n)
WATCH(MPIX_Win_get_num_notify, (MPI_Win win, int rank, int *n), win, rank, n)
WATCH(MPIX_Win_get_notify_value, (MPI_Win win, int idx, MPI_Count *value), win, idx, value)
WATCH(MPIX_Win_reset_notify_value, (MPI_Win win, int idx, MPI_Count *value), win, idx, value)
WATCH(MPIX_Win_wait_notify, (MPI_Win win, int idx, MPI_Count threshold), win, idx, threshold)
WATCH(MPIX_Win_notify_threshold, (MPI_Win win, int idx, MPI_Count threshold, MPI_Request *request),
      win, idx, threshold, request)
WATCH(MPIX_Win_flush_notify, (int rank, int idx, MPI_Win win), rank, idx, win)
WATCH(MPIX_Win_next_arrival, (MPI_Win win, double timeout, int *flag, MPIX_Arrival *arrival),
      win, timeout, flag, arrival)
WATCH(MPIX_Win_ifence, (int assert, MPI_Win win, MPI_Request *request), assert, win, request)
WATCH(MPIX_Win_icomplete, (MPI_Win win, MPI_Request *request), win, request)
WATCH(MPIX_Win_iwait, (MPI_Win win, MPI_Request *request), win, request)
WATCH(MPIX_Win_ilock, (int lock_type, int rank, int assert, MPI_Win win, MPI_Request *request),
      lock_type, rank, assert, win, request)
WATCH(MPIX_Win_iunlock, (int rank, MPI_Win win, MPI_Request *request), rank, win, request)
WATCH(MPIX_Win_iflush, (int rank, MPI_Win win, MPI_Request *request), rank, win, request)
WATCH(MPIX_Win_iflush_all, (MPI_Win win, MPI_Request *request), win, request)
WATCH(MPIX_Rfetch_and_op, (const void *origin_addr, void *result_addr, MPI_Datatype datatype, int target_rank,
                           MPI_Aint target_disp, MPI_Op op, MPI_Win win, MPI_Request *request),
      origin_addr, result_addr, datatype, target_rank, target_disp, op, win, request)
WATCH(MPIX_Rcompare_and_swap, (const void *origin_addr, const void *compare_addr, void *result_addr,
                               MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win,
                               MPI_Request *request),
      origin_addr, compare_addr, result_addr, datatype, target_rank, target_disp, win, request)

/* The notified operations, in groups of parameters and of the same as arguments. */
#define LOCAL(name, integer) void *name##_addr, integer name##_count, MPI_Datatype name##_datatype
#define TARGET(integer) int target_rank, MPI_Aint target_disp, integer target_count, MPI_Datatype target_datatype
#define COUNTER int idx, MPI_Win win
#define THE_LOCAL(name) name##_addr, name##_count, name##_datatype
#define THE_TARGET target_rank, target_disp, target_count, target_datatype
#define LIST(...) __VA_ARGS__
#define WATCH_TWO(plain, with_request, parameters, ...)                                                                \
    WATCH(plain, (LIST parameters, COUNTER), __VA_ARGS__, idx, win)                                                    \
    WATCH(with_request, (LIST parameters, COUNTER, MPI_Request *request), __VA_ARGS__, idx, win, request)
#define WATCH_EIGHT(ending, integer)                                                                                   \
    WATCH_TWO(MPIX_Put_##ending, MPIX_Rput_##ending,                                                                   \
              (const LOCAL(origin, integer), TARGET(integer)), THE_LOCAL(origin), THE_TARGET)                          \
    WATCH_TWO(MPIX_Get_##ending, MPIX_Rget_##ending,                                                                   \
              (LOCAL(origin, integer), TARGET(integer)), THE_LOCAL(origin), THE_TARGET)                                \
    WATCH_TWO(MPIX_Accumulate_##ending, MPIX_Raccumulate_##ending,                                                     \
              (const LOCAL(origin, integer), TARGET(integer), MPI_Op op), THE_LOCAL(origin), THE_TARGET, op)           \
    WATCH_TWO(MPIX_Get_accumulate_##ending, MPIX_Rget_accumulate_##ending,                                             \
              (const LOCAL(origin, integer), LOCAL(result, integer), TARGET(integer), MPI_Op op),                      \
              THE_LOCAL(origin), THE_LOCAL(result), THE_TARGET, op)

WATCH_EIGHT(notify, int)
WATCH_EIGHT(notify_c, MPI_Count)
/* clang-format on */

#endif
