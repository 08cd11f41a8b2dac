/* Included before a simulated program's source. It brackets each MPI call that can reach the component, so that the
 * schedule can keep a rank outside MPI, a report can name the call, and the rank's debts are checked as it leaves. */
#ifndef SIM_CALLS_H
#define SIM_CALLS_H

#include "mpix_osc_ext.h"

enum call_kind {
    CALL_PLAIN,
    CALL_POLLS = 1,                 /* programs repeat it until something has happened */
    CALL_FOREIGN = 2,               /* it is Open MPI's own, and only drives the component's progress */
    CALL_NONBLOCKING = CALL_FOREIGN /* it may no more wait for a first contact than those */
};

void call_begin(const char *name, unsigned kind, const char *file, int line);
int call_end(unsigned kind, int error);

#define BRACKET(kind, name, ...) (call_begin(#name, kind, __FILE__, __LINE__), call_end(kind, name(__VA_ARGS__)))

#define MPI_Win_create(...) BRACKET(CALL_PLAIN, MPI_Win_create, __VA_ARGS__)
#define MPI_Win_allocate(...) BRACKET(CALL_PLAIN, MPI_Win_allocate, __VA_ARGS__)
#define MPI_Win_allocate_shared(...) BRACKET(CALL_PLAIN, MPI_Win_allocate_shared, __VA_ARGS__)
#define MPI_Win_create_dynamic(...) BRACKET(CALL_PLAIN, MPI_Win_create_dynamic, __VA_ARGS__)
#define MPI_Win_free(...) BRACKET(CALL_PLAIN, MPI_Win_free, __VA_ARGS__)
#define MPI_Win_set_info(...) BRACKET(CALL_PLAIN, MPI_Win_set_info, __VA_ARGS__)
#define MPI_Win_attach(...) BRACKET(CALL_PLAIN, MPI_Win_attach, __VA_ARGS__)
#define MPI_Win_detach(...) BRACKET(CALL_PLAIN, MPI_Win_detach, __VA_ARGS__)
#define MPI_Win_shared_query(...) BRACKET(CALL_PLAIN, MPI_Win_shared_query, __VA_ARGS__)
#define MPI_Win_fence(...) BRACKET(CALL_PLAIN, MPI_Win_fence, __VA_ARGS__)
#define MPI_Win_post(...) BRACKET(CALL_PLAIN, MPI_Win_post, __VA_ARGS__)
#define MPI_Win_start(...) BRACKET(CALL_PLAIN, MPI_Win_start, __VA_ARGS__)
#define MPI_Win_complete(...) BRACKET(CALL_PLAIN, MPI_Win_complete, __VA_ARGS__)
#define MPI_Win_wait(...) BRACKET(CALL_PLAIN, MPI_Win_wait, __VA_ARGS__)
#define MPI_Win_lock(...) BRACKET(CALL_PLAIN, MPI_Win_lock, __VA_ARGS__)
#define MPI_Win_unlock(...) BRACKET(CALL_PLAIN, MPI_Win_unlock, __VA_ARGS__)
#define MPI_Win_lock_all(...) BRACKET(CALL_PLAIN, MPI_Win_lock_all, __VA_ARGS__)
#define MPI_Win_unlock_all(...) BRACKET(CALL_PLAIN, MPI_Win_unlock_all, __VA_ARGS__)
#define MPI_Win_flush(...) BRACKET(CALL_PLAIN, MPI_Win_flush, __VA_ARGS__)
#define MPI_Win_flush_all(...) BRACKET(CALL_PLAIN, MPI_Win_flush_all, __VA_ARGS__)
#define MPI_Win_flush_local(...) BRACKET(CALL_PLAIN, MPI_Win_flush_local, __VA_ARGS__)
#define MPI_Win_flush_local_all(...) BRACKET(CALL_PLAIN, MPI_Win_flush_local_all, __VA_ARGS__)
#define MPI_Put(...) BRACKET(CALL_PLAIN, MPI_Put, __VA_ARGS__)
#define MPI_Get(...) BRACKET(CALL_PLAIN, MPI_Get, __VA_ARGS__)
#define MPI_Accumulate(...) BRACKET(CALL_PLAIN, MPI_Accumulate, __VA_ARGS__)
#define MPI_Get_accumulate(...) BRACKET(CALL_PLAIN, MPI_Get_accumulate, __VA_ARGS__)
#define MPI_Fetch_and_op(...) BRACKET(CALL_PLAIN, MPI_Fetch_and_op, __VA_ARGS__)
#define MPI_Compare_and_swap(...) BRACKET(CALL_PLAIN, MPI_Compare_and_swap, __VA_ARGS__)
#define MPI_Rput(...) BRACKET(CALL_PLAIN, MPI_Rput, __VA_ARGS__)
#define MPI_Rget(...) BRACKET(CALL_PLAIN, MPI_Rget, __VA_ARGS__)
#define MPI_Raccumulate(...) BRACKET(CALL_PLAIN, MPI_Raccumulate, __VA_ARGS__)
#define MPI_Rget_accumulate(...) BRACKET(CALL_PLAIN, MPI_Rget_accumulate, __VA_ARGS__)

#define MPIX_Win_rebind(...) BRACKET(CALL_PLAIN, MPIX_Win_rebind, __VA_ARGS__)
#define MPIX_Win_combine(...) BRACKET(CALL_PLAIN, MPIX_Win_combine, __VA_ARGS__)
#define MPIX_Win_set_num_notify(...) BRACKET(CALL_PLAIN, MPIX_Win_set_num_notify, __VA_ARGS__)
#define MPIX_Win_get_num_notify(...) BRACKET(CALL_PLAIN, MPIX_Win_get_num_notify, __VA_ARGS__)
#define MPIX_Win_wait_notify(...) BRACKET(CALL_PLAIN, MPIX_Win_wait_notify, __VA_ARGS__)
#define MPIX_Win_notify_threshold(...) BRACKET(CALL_PLAIN, MPIX_Win_notify_threshold, __VA_ARGS__)
#define MPIX_Win_flush_notify(...) BRACKET(CALL_PLAIN, MPIX_Win_flush_notify, __VA_ARGS__)
#define MPIX_Put_notify(...) BRACKET(CALL_PLAIN, MPIX_Put_notify, __VA_ARGS__)
#define MPIX_Get_notify(...) BRACKET(CALL_PLAIN, MPIX_Get_notify, __VA_ARGS__)
#define MPIX_Accumulate_notify(...) BRACKET(CALL_PLAIN, MPIX_Accumulate_notify, __VA_ARGS__)
#define MPIX_Get_accumulate_notify(...) BRACKET(CALL_PLAIN, MPIX_Get_accumulate_notify, __VA_ARGS__)
#define MPIX_Rput_notify(...) BRACKET(CALL_PLAIN, MPIX_Rput_notify, __VA_ARGS__)
#define MPIX_Rget_notify(...) BRACKET(CALL_PLAIN, MPIX_Rget_notify, __VA_ARGS__)
#define MPIX_Raccumulate_notify(...) BRACKET(CALL_PLAIN, MPIX_Raccumulate_notify, __VA_ARGS__)
#define MPIX_Rget_accumulate_notify(...) BRACKET(CALL_PLAIN, MPIX_Rget_accumulate_notify, __VA_ARGS__)

#define MPIX_Win_ifence(...) BRACKET(CALL_NONBLOCKING, MPIX_Win_ifence, __VA_ARGS__)
#define MPIX_Win_icomplete(...) BRACKET(CALL_NONBLOCKING, MPIX_Win_icomplete, __VA_ARGS__)
#define MPIX_Win_iwait(...) BRACKET(CALL_NONBLOCKING, MPIX_Win_iwait, __VA_ARGS__)
#define MPIX_Win_ilock(...) BRACKET(CALL_NONBLOCKING, MPIX_Win_ilock, __VA_ARGS__)
#define MPIX_Win_iunlock(...) BRACKET(CALL_NONBLOCKING, MPIX_Win_iunlock, __VA_ARGS__)
#define MPIX_Win_iflush(...) BRACKET(CALL_NONBLOCKING, MPIX_Win_iflush, __VA_ARGS__)
#define MPIX_Win_iflush_all(...) BRACKET(CALL_NONBLOCKING, MPIX_Win_iflush_all, __VA_ARGS__)
#define MPIX_Rfetch_and_op(...) BRACKET(CALL_NONBLOCKING, MPIX_Rfetch_and_op, __VA_ARGS__)
#define MPIX_Rcompare_and_swap(...) BRACKET(CALL_NONBLOCKING, MPIX_Rcompare_and_swap, __VA_ARGS__)

#define MPI_Win_test(...) BRACKET(CALL_POLLS, MPI_Win_test, __VA_ARGS__)
#define MPI_Win_sync(...) BRACKET(CALL_POLLS, MPI_Win_sync, __VA_ARGS__)
#define MPIX_Win_get_notify_value(...) BRACKET(CALL_POLLS, MPIX_Win_get_notify_value, __VA_ARGS__)
#define MPIX_Win_next_arrival(...) BRACKET(CALL_POLLS, MPIX_Win_next_arrival, __VA_ARGS__)
#define MPIX_Win_reset_notify_value(...) BRACKET(CALL_POLLS, MPIX_Win_reset_notify_value, __VA_ARGS__)

#define MPI_Send(...) BRACKET(CALL_FOREIGN, MPI_Send, __VA_ARGS__)
#define MPI_Recv(...) BRACKET(CALL_FOREIGN, MPI_Recv, __VA_ARGS__)
#define MPI_Barrier(...) BRACKET(CALL_FOREIGN, MPI_Barrier, __VA_ARGS__)
#define MPI_Allreduce(...) BRACKET(CALL_FOREIGN, MPI_Allreduce, __VA_ARGS__)
#define MPI_Comm_split(...) BRACKET(CALL_FOREIGN, MPI_Comm_split, __VA_ARGS__)
#define MPI_Wait(...) BRACKET(CALL_FOREIGN, MPI_Wait, __VA_ARGS__)
#define MPI_Test(...) BRACKET(CALL_FOREIGN | CALL_POLLS, MPI_Test, __VA_ARGS__)
#define MPI_Iprobe(...) BRACKET(CALL_FOREIGN | CALL_POLLS, MPI_Iprobe, __VA_ARGS__)

#endif
