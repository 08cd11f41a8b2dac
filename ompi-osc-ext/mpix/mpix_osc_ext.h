/* The extensions of ompi-osc-ext: notified access, arrivals, nonblocking synchronisation, combined handles and
 * rebinding. They need windows of the ext component: run with `mpirun --mca osc ext`. */
#ifndef MPIX_OSC_EXT_H
#define MPIX_OSC_EXT_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The class of an index that names no counter. */
#ifdef MPI_ERR_RMA_NOTIFICATION
#define MPIX_ERR_RMA_NOTIFICATION MPI_ERR_RMA_NOTIFICATION
#else
#define MPIX_ERR_RMA_NOTIFICATION MPI_ERR_RMA_RANGE
#endif

/* What a notified operation leaves at its target, in a window with the info key osc_ext_arrivals. */
typedef struct MPIX_Arrival {
    int source, idx; /* the origin's rank, and the counter */
    MPI_Aint disp;   /* the operation's target_disp */
    MPI_Count bytes; /* the size of its data */
} MPIX_Arrival;

/* Points a window from MPI_Win_create at new memory, without synchronising. */
int MPIX_Win_rebind(MPI_Win win, void *base, MPI_Aint size, int disp_unit);

/* Makes a handle whose synchronisation calls act on all of `wins` at the cost of one. */
int MPIX_Win_combine(int count, const MPI_Win wins[], MPI_Comm comm, MPI_Win *combined);

/* Counters. */
int MPIX_Win_set_num_notify(MPI_Win win, MPI_Info info, int n);
int MPIX_Win_get_num_notify(MPI_Win win, int rank, int *n);
int MPIX_Win_get_notify_value(MPI_Win win, int idx, MPI_Count *value);
int MPIX_Win_reset_notify_value(MPI_Win win, int idx, MPI_Count *value);
int MPIX_Win_wait_notify(MPI_Win win, int idx, MPI_Count threshold);
int MPIX_Win_notify_threshold(MPI_Win win, int idx, MPI_Count threshold, MPI_Request *request);
int MPIX_Win_flush_notify(int rank, int idx, MPI_Win win);

/* Operations that add one to the target's counter `idx` once their data has moved. */
int MPIX_Put_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                    MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win);
int MPIX_Get_notify(void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                    MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win);
int MPIX_Accumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                           MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, int idx,
                           MPI_Win win);
int MPIX_Get_accumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                               void *result_addr, int result_count, MPI_Datatype result_datatype, int target_rank,
                               MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, int idx,
                               MPI_Win win);

/* The same with a request, in passive-target epochs. */
int MPIX_Rput_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                     MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win,
                     MPI_Request *request);
int MPIX_Rget_notify(void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                     MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win,
                     MPI_Request *request);
int MPIX_Raccumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                            MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, int idx,
                            MPI_Win win, MPI_Request *request);
int MPIX_Rget_accumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                                void *result_addr, int result_count, MPI_Datatype result_datatype, int target_rank,
                                MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op,
                                int idx, MPI_Win win, MPI_Request *request);

/* The same eight with large counts. */
int MPIX_Put_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                      MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, int idx, MPI_Win win);
int MPIX_Get_notify_c(void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                      MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, int idx, MPI_Win win);
int MPIX_Accumulate_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                             int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                             MPI_Datatype target_datatype, MPI_Op op, int idx, MPI_Win win);
int MPIX_Get_accumulate_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                                 void *result_addr, MPI_Count result_count, MPI_Datatype result_datatype,
                                 int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                                 MPI_Datatype target_datatype, MPI_Op op, int idx, MPI_Win win);
int MPIX_Rput_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                       MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, int idx, MPI_Win win,
                       MPI_Request *request);
int MPIX_Rget_notify_c(void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                       MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, int idx, MPI_Win win,
                       MPI_Request *request);
int MPIX_Raccumulate_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                              int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                              MPI_Datatype target_datatype, MPI_Op op, int idx, MPI_Win win, MPI_Request *request);
int MPIX_Rget_accumulate_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                                  void *result_addr, MPI_Count result_count, MPI_Datatype result_datatype,
                                  int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                                  MPI_Datatype target_datatype, MPI_Op op, int idx, MPI_Win win, MPI_Request *request);

/* Takes one arrival. Waits up to `timeout` seconds for it, or for ever if that is negative. */
int MPIX_Win_next_arrival(MPI_Win win, double timeout, int *flag, MPIX_Arrival *arrival);

/* Synchronisation that waits for no other process. Completing the request means what the blocking call's return does.
 */
int MPIX_Win_ifence(int assert, MPI_Win win, MPI_Request *request);
int MPIX_Win_icomplete(MPI_Win win, MPI_Request *request);
int MPIX_Win_iwait(MPI_Win win, MPI_Request *request);
int MPIX_Win_ilock(int lock_type, int rank, int assert, MPI_Win win, MPI_Request *request);
int MPIX_Win_iunlock(int rank, MPI_Win win, MPI_Request *request);
int MPIX_Win_iflush(int rank, MPI_Win win, MPI_Request *request);
int MPIX_Win_iflush_all(MPI_Win win, MPI_Request *request);

/* The atomics of one element with a request, in passive-target epochs. */
int MPIX_Rfetch_and_op(const void *origin_addr, void *result_addr, MPI_Datatype datatype, int target_rank,
                       MPI_Aint target_disp, MPI_Op op, MPI_Win win, MPI_Request *request);
int MPIX_Rcompare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr, MPI_Datatype datatype,
                           int target_rank, MPI_Aint target_disp, MPI_Win win, MPI_Request *request);

/* Every call by its second name, through which a profiler that defines the first reaches the library. */
int PMPIX_Win_rebind(MPI_Win win, void *base, MPI_Aint size, int disp_unit);
int PMPIX_Win_combine(int count, const MPI_Win wins[], MPI_Comm comm, MPI_Win *combined);
int PMPIX_Win_set_num_notify(MPI_Win win, MPI_Info info, int n);
int PMPIX_Win_get_num_notify(MPI_Win win, int rank, int *n);
int PMPIX_Win_get_notify_value(MPI_Win win, int idx, MPI_Count *value);
int PMPIX_Win_reset_notify_value(MPI_Win win, int idx, MPI_Count *value);
int PMPIX_Win_wait_notify(MPI_Win win, int idx, MPI_Count threshold);
int PMPIX_Win_notify_threshold(MPI_Win win, int idx, MPI_Count threshold, MPI_Request *request);
int PMPIX_Win_flush_notify(int rank, int idx, MPI_Win win);
int PMPIX_Put_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                     MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win);
int PMPIX_Get_notify(void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                     MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win);
int PMPIX_Accumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                            MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, int idx,
                            MPI_Win win);
int PMPIX_Get_accumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                                void *result_addr, int result_count, MPI_Datatype result_datatype, int target_rank,
                                MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op,
                                int idx, MPI_Win win);
int PMPIX_Rput_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                      MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win,
                      MPI_Request *request);
int PMPIX_Rget_notify(void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                      MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win,
                      MPI_Request *request);
int PMPIX_Raccumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                             MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, int idx,
                             MPI_Win win, MPI_Request *request);
int PMPIX_Rget_accumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                                 void *result_addr, int result_count, MPI_Datatype result_datatype, int target_rank,
                                 MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op,
                                 int idx, MPI_Win win, MPI_Request *request);
int PMPIX_Put_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                       MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, int idx,
                       MPI_Win win);
int PMPIX_Get_notify_c(void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                       MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, int idx,
                       MPI_Win win);
int PMPIX_Accumulate_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                              int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                              MPI_Datatype target_datatype, MPI_Op op, int idx, MPI_Win win);
int PMPIX_Get_accumulate_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                                  void *result_addr, MPI_Count result_count, MPI_Datatype result_datatype,
                                  int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                                  MPI_Datatype target_datatype, MPI_Op op, int idx, MPI_Win win);
int PMPIX_Rput_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                        MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, int idx,
                        MPI_Win win, MPI_Request *request);
int PMPIX_Rget_notify_c(void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype, int target_rank,
                        MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, int idx,
                        MPI_Win win, MPI_Request *request);
int PMPIX_Raccumulate_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                               int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                               MPI_Datatype target_datatype, MPI_Op op, int idx, MPI_Win win, MPI_Request *request);
int PMPIX_Rget_accumulate_notify_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                                   void *result_addr, MPI_Count result_count, MPI_Datatype result_datatype,
                                   int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                                   MPI_Datatype target_datatype, MPI_Op op, int idx, MPI_Win win, MPI_Request *request);
int PMPIX_Win_next_arrival(MPI_Win win, double timeout, int *flag, MPIX_Arrival *arrival);
int PMPIX_Win_ifence(int assert, MPI_Win win, MPI_Request *request);
int PMPIX_Win_icomplete(MPI_Win win, MPI_Request *request);
int PMPIX_Win_iwait(MPI_Win win, MPI_Request *request);
int PMPIX_Win_ilock(int lock_type, int rank, int assert, MPI_Win win, MPI_Request *request);
int PMPIX_Win_iunlock(int rank, MPI_Win win, MPI_Request *request);
int PMPIX_Win_iflush(int rank, MPI_Win win, MPI_Request *request);
int PMPIX_Win_iflush_all(MPI_Win win, MPI_Request *request);
int PMPIX_Rfetch_and_op(const void *origin_addr, void *result_addr, MPI_Datatype datatype, int target_rank,
                        MPI_Aint target_disp, MPI_Op op, MPI_Win win, MPI_Request *request);
int PMPIX_Rcompare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr, MPI_Datatype datatype,
                            int target_rank, MPI_Aint target_disp, MPI_Win win, MPI_Request *request);

#ifdef __cplusplus
}
#endif

#endif
