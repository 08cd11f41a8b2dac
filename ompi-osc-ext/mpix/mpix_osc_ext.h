/* The extensions of ompi-osc-ext: notified access, combined handles and rebinding.
 * They need windows of the ext component: run with `mpirun --mca osc ext`. */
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

#ifdef __cplusplus
}
#endif

#endif
