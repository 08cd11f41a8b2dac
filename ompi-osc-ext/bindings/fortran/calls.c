/* What the Fortran interfaces in calls.inc are bound to: converts handles and buffers, and makes the C call.
 * An argument that Fortran leaves out (ierror, under mpi_f08) arrives as NULL. MPI itself is called by its PMPI_ names,
 * so that a profiler sees the MPIX_ call alone. */
#include <ISO_Fortran_binding.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "mpix_osc_ext.h"

/* For Fortran's MPI_BOTTOM. It needs mpi.h first. */
#include <mpif-c-constants-decl.h>

_Static_assert(sizeof(MPI_Fint) == sizeof(int) && sizeof(MPI_Aint) == sizeof(intptr_t) &&
                   sizeof(MPI_Count) == sizeof(int64_t),
               "the kinds in calls.inc must be MPI's");
_Static_assert(MPIX_ERR_RMA_NOTIFICATION == MPI_ERR_RMA_RANGE, "the modules must give the header's error class");

/* The groups of arguments that the eight notified operations share, as Fortran passes them and as C takes them. */
#define F_BUFFER(name, integer) const CFI_cdesc_t *name, const integer *name##_count, const MPI_Fint *name##_datatype
#define C_BUFFER(name) address_of(name), *name##_count, PMPI_Type_f2c(*name##_datatype)
#define F_TARGET(integer)                                                                                              \
    const int *rank, const MPI_Aint *disp, const integer *target_count, const MPI_Fint *target_datatype
#define C_TARGET *rank, *disp, *target_count, PMPI_Type_f2c(*target_datatype)

static void finish(int error, MPI_Fint *ierror)
{
    if (ierror)
        *ierror = error;
}

static void finish_request(int error, const MPI_Request *made, MPI_Fint *request, MPI_Fint *ierror)
{
    *request = PMPI_Request_c2f(error == MPI_SUCCESS ? *made : MPI_REQUEST_NULL);
    finish(error, ierror);
}

static void *address_of(const CFI_cdesc_t *buffer)
{
    void *address = buffer->base_addr;
    return OMPI_IS_FORTRAN_BOTTOM(address) ? MPI_BOTTOM : address;
}

/* CFI_is_contiguous would tie us to one compiler's run-time library, and takes no scalars. */
static bool has_gaps(const CFI_cdesc_t *buffer)
{
    bool gaps = false;
    CFI_index_t stride = buffer->elem_len;
    for (int d = 0; d < buffer->rank; d++) {
        if (buffer->dim[d].extent == 0)
            return false;
        gaps |= buffer->dim[d].extent != 1 && buffer->dim[d].sm != stride;
        stride *= buffer->dim[d].extent;
    }
    return gaps;
}

/* Refuses an array section with gaps. A compiler's packed copy of it would be gone before the operation completes. */
static bool refused(const CFI_cdesc_t *buffer, const MPI_Fint *win, MPI_Fint *request, MPI_Fint *ierror)
{
    static bool explained;

    if (!has_gaps(buffer))
        return false;
    /* Open MPI's own report of the error would name only the call below. */
    if (!__atomic_test_and_set(&explained, __ATOMIC_RELAXED))
        (void)fputs("osc ext: the buffer of an MPIX_ call is an array section with gaps\n", stderr);
    PMPI_Win_call_errhandler(PMPI_Win_f2c(*win), MPI_ERR_BUFFER);
    if (request)
        *request = PMPI_Request_c2f(MPI_REQUEST_NULL);
    finish(MPI_ERR_BUFFER, ierror);
    return true;
}

void mpix_win_rebind_f(const MPI_Fint *win, const CFI_cdesc_t *base, const MPI_Aint *size, const int *disp_unit,
                       MPI_Fint *ierror)
{
    if (!refused(base, win, NULL, ierror))
        finish(MPIX_Win_rebind(PMPI_Win_f2c(*win), address_of(base), *size, *disp_unit), ierror);
}

void mpix_win_combine_f(const int *count, const MPI_Fint *wins, const MPI_Fint *comm, MPI_Fint *combined,
                        MPI_Fint *ierror)
{
    MPI_Win made = MPI_WIN_NULL;
    MPI_Win *members = calloc(*count > 0 ? *count : 1, sizeof *members);
    int error = MPI_ERR_NO_MEM;
    if (members) {
        for (int i = 0; i < *count; i++)
            members[i] = PMPI_Win_f2c(wins[i]);
        error = MPIX_Win_combine(*count, members, PMPI_Comm_f2c(*comm), &made);
    } else {
        PMPI_Comm_call_errhandler(PMPI_Comm_f2c(*comm), error);
    }
    free(members);
    *combined = PMPI_Win_c2f(error == MPI_SUCCESS ? made : MPI_WIN_NULL);
    finish(error, ierror);
}

void mpix_win_set_num_notify_f(const MPI_Fint *win, const MPI_Fint *info, const int *n, MPI_Fint *ierror)
{
    finish(MPIX_Win_set_num_notify(PMPI_Win_f2c(*win), PMPI_Info_f2c(*info), *n), ierror);
}

void mpix_win_get_num_notify_f(const MPI_Fint *win, const int *rank, int *n, MPI_Fint *ierror)
{
    finish(MPIX_Win_get_num_notify(PMPI_Win_f2c(*win), *rank, n), ierror);
}

void mpix_win_get_notify_value_f(const MPI_Fint *win, const int *idx, MPI_Count *value, MPI_Fint *ierror)
{
    finish(MPIX_Win_get_notify_value(PMPI_Win_f2c(*win), *idx, value), ierror);
}

void mpix_win_reset_notify_value_f(const MPI_Fint *win, const int *idx, MPI_Count *value, MPI_Fint *ierror)
{
    finish(MPIX_Win_reset_notify_value(PMPI_Win_f2c(*win), *idx, value), ierror);
}

void mpix_win_wait_notify_f(const MPI_Fint *win, const int *idx, const MPI_Count *threshold, MPI_Fint *ierror)
{
    finish(MPIX_Win_wait_notify(PMPI_Win_f2c(*win), *idx, *threshold), ierror);
}

void mpix_win_notify_threshold_f(const MPI_Fint *win, const int *idx, const MPI_Count *threshold, MPI_Fint *request,
                                 MPI_Fint *ierror)
{
    MPI_Request made;
    finish_request(MPIX_Win_notify_threshold(PMPI_Win_f2c(*win), *idx, *threshold, &made), &made, request, ierror);
}

void mpix_win_flush_notify_f(const int *rank, const int *idx, const MPI_Fint *win, MPI_Fint *ierror)
{
    finish(MPIX_Win_flush_notify(*rank, *idx, PMPI_Win_f2c(*win)), ierror);
}

/* Under the name that Fortran compilers give a subroutine without bind(C). `flag` is a default logical. */
void mpix_win_next_arrival_(const MPI_Fint *win, const double *timeout, MPI_Fint *flag, MPIX_Arrival *arrival,
                            MPI_Fint *ierror)
{
    finish(MPIX_Win_next_arrival(PMPI_Win_f2c(*win), *timeout, flag, arrival), ierror);
}

void mpix_win_ifence_f(const int *assert, const MPI_Fint *win, MPI_Fint *request, MPI_Fint *ierror)
{
    MPI_Request made;
    finish_request(MPIX_Win_ifence(*assert, PMPI_Win_f2c(*win), &made), &made, request, ierror);
}

void mpix_win_icomplete_f(const MPI_Fint *win, MPI_Fint *request, MPI_Fint *ierror)
{
    MPI_Request made;
    finish_request(MPIX_Win_icomplete(PMPI_Win_f2c(*win), &made), &made, request, ierror);
}

void mpix_win_iwait_f(const MPI_Fint *win, MPI_Fint *request, MPI_Fint *ierror)
{
    MPI_Request made;
    finish_request(MPIX_Win_iwait(PMPI_Win_f2c(*win), &made), &made, request, ierror);
}

void mpix_win_ilock_f(const int *lock_type, const int *rank, const int *assert, const MPI_Fint *win, MPI_Fint *request,
                      MPI_Fint *ierror)
{
    MPI_Request made;
    finish_request(MPIX_Win_ilock(*lock_type, *rank, *assert, PMPI_Win_f2c(*win), &made), &made, request, ierror);
}

void mpix_win_iunlock_f(const int *rank, const MPI_Fint *win, MPI_Fint *request, MPI_Fint *ierror)
{
    MPI_Request made;
    finish_request(MPIX_Win_iunlock(*rank, PMPI_Win_f2c(*win), &made), &made, request, ierror);
}

void mpix_win_iflush_f(const int *rank, const MPI_Fint *win, MPI_Fint *request, MPI_Fint *ierror)
{
    MPI_Request made;
    finish_request(MPIX_Win_iflush(*rank, PMPI_Win_f2c(*win), &made), &made, request, ierror);
}

void mpix_win_iflush_all_f(const MPI_Fint *win, MPI_Fint *request, MPI_Fint *ierror)
{
    MPI_Request made;
    finish_request(MPIX_Win_iflush_all(PMPI_Win_f2c(*win), &made), &made, request, ierror);
}

void mpix_rfetch_and_op_f(const CFI_cdesc_t *origin, const CFI_cdesc_t *result, const MPI_Fint *datatype,
                          const int *rank, const MPI_Aint *disp, const MPI_Fint *op, const MPI_Fint *win,
                          MPI_Fint *request, MPI_Fint *ierror)
{
    MPI_Request made;
    int error = MPIX_Rfetch_and_op(address_of(origin), address_of(result), PMPI_Type_f2c(*datatype), *rank, *disp,
                                   PMPI_Op_f2c(*op), PMPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}

void mpix_rcompare_and_swap_f(const CFI_cdesc_t *origin, const CFI_cdesc_t *compare, const CFI_cdesc_t *result,
                              const MPI_Fint *datatype, const int *rank, const MPI_Aint *disp, const MPI_Fint *win,
                              MPI_Fint *request, MPI_Fint *ierror)
{
    MPI_Request made;
    int error = MPIX_Rcompare_and_swap(address_of(origin), address_of(compare), address_of(result),
                                       PMPI_Type_f2c(*datatype), *rank, *disp, PMPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}

void mpix_put_notify_f(F_BUFFER(origin, int), F_TARGET(int), const int *idx, const MPI_Fint *win, MPI_Fint *ierror)
{
    if (!refused(origin, win, NULL, ierror))
        finish(MPIX_Put_notify(C_BUFFER(origin), C_TARGET, *idx, PMPI_Win_f2c(*win)), ierror);
}

void mpix_get_notify_f(F_BUFFER(origin, int), F_TARGET(int), const int *idx, const MPI_Fint *win, MPI_Fint *ierror)
{
    if (!refused(origin, win, NULL, ierror))
        finish(MPIX_Get_notify(C_BUFFER(origin), C_TARGET, *idx, PMPI_Win_f2c(*win)), ierror);
}

void mpix_accumulate_notify_f(F_BUFFER(origin, int), F_TARGET(int), const MPI_Fint *op, const int *idx,
                              const MPI_Fint *win, MPI_Fint *ierror)
{
    if (!refused(origin, win, NULL, ierror))
        finish(MPIX_Accumulate_notify(C_BUFFER(origin), C_TARGET, PMPI_Op_f2c(*op), *idx, PMPI_Win_f2c(*win)), ierror);
}

void mpix_get_accumulate_notify_f(F_BUFFER(origin, int), F_BUFFER(result, int), F_TARGET(int), const MPI_Fint *op,
                                  const int *idx, const MPI_Fint *win, MPI_Fint *ierror)
{
    if (refused(origin, win, NULL, ierror) || refused(result, win, NULL, ierror))
        return;
    int error = MPIX_Get_accumulate_notify(C_BUFFER(origin), C_BUFFER(result), C_TARGET, PMPI_Op_f2c(*op), *idx,
                                           PMPI_Win_f2c(*win));
    finish(error, ierror);
}

void mpix_rput_notify_f(F_BUFFER(origin, int), F_TARGET(int), const int *idx, const MPI_Fint *win, MPI_Fint *request,
                        MPI_Fint *ierror)
{
    if (refused(origin, win, request, ierror))
        return;
    MPI_Request made;
    int error = MPIX_Rput_notify(C_BUFFER(origin), C_TARGET, *idx, PMPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}

void mpix_rget_notify_f(F_BUFFER(origin, int), F_TARGET(int), const int *idx, const MPI_Fint *win, MPI_Fint *request,
                        MPI_Fint *ierror)
{
    if (refused(origin, win, request, ierror))
        return;
    MPI_Request made;
    int error = MPIX_Rget_notify(C_BUFFER(origin), C_TARGET, *idx, PMPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}

void mpix_raccumulate_notify_f(F_BUFFER(origin, int), F_TARGET(int), const MPI_Fint *op, const int *idx,
                               const MPI_Fint *win, MPI_Fint *request, MPI_Fint *ierror)
{
    if (refused(origin, win, request, ierror))
        return;
    MPI_Request made;
    int error = MPIX_Raccumulate_notify(C_BUFFER(origin), C_TARGET, PMPI_Op_f2c(*op), *idx, PMPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}

void mpix_rget_accumulate_notify_f(F_BUFFER(origin, int), F_BUFFER(result, int), F_TARGET(int), const MPI_Fint *op,
                                   const int *idx, const MPI_Fint *win, MPI_Fint *request, MPI_Fint *ierror)
{
    if (refused(origin, win, request, ierror) || refused(result, win, request, ierror))
        return;
    MPI_Request made;
    int error = MPIX_Rget_accumulate_notify(C_BUFFER(origin), C_BUFFER(result), C_TARGET, PMPI_Op_f2c(*op), *idx,
                                            PMPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}

void mpix_put_notify_c_f(F_BUFFER(origin, MPI_Count), F_TARGET(MPI_Count), const int *idx, const MPI_Fint *win,
                         MPI_Fint *ierror)
{
    if (!refused(origin, win, NULL, ierror))
        finish(MPIX_Put_notify_c(C_BUFFER(origin), C_TARGET, *idx, PMPI_Win_f2c(*win)), ierror);
}

void mpix_get_notify_c_f(F_BUFFER(origin, MPI_Count), F_TARGET(MPI_Count), const int *idx, const MPI_Fint *win,
                         MPI_Fint *ierror)
{
    if (!refused(origin, win, NULL, ierror))
        finish(MPIX_Get_notify_c(C_BUFFER(origin), C_TARGET, *idx, PMPI_Win_f2c(*win)), ierror);
}

void mpix_accumulate_notify_c_f(F_BUFFER(origin, MPI_Count), F_TARGET(MPI_Count), const MPI_Fint *op, const int *idx,
                                const MPI_Fint *win, MPI_Fint *ierror)
{
    if (!refused(origin, win, NULL, ierror))
        finish(MPIX_Accumulate_notify_c(C_BUFFER(origin), C_TARGET, PMPI_Op_f2c(*op), *idx, PMPI_Win_f2c(*win)),
               ierror);
}

void mpix_get_accumulate_notify_c_f(F_BUFFER(origin, MPI_Count), F_BUFFER(result, MPI_Count), F_TARGET(MPI_Count),
                                    const MPI_Fint *op, const int *idx, const MPI_Fint *win, MPI_Fint *ierror)
{
    if (refused(origin, win, NULL, ierror) || refused(result, win, NULL, ierror))
        return;
    int error = MPIX_Get_accumulate_notify_c(C_BUFFER(origin), C_BUFFER(result), C_TARGET, PMPI_Op_f2c(*op), *idx,
                                             PMPI_Win_f2c(*win));
    finish(error, ierror);
}

void mpix_rput_notify_c_f(F_BUFFER(origin, MPI_Count), F_TARGET(MPI_Count), const int *idx, const MPI_Fint *win,
                          MPI_Fint *request, MPI_Fint *ierror)
{
    if (refused(origin, win, request, ierror))
        return;
    MPI_Request made;
    int error = MPIX_Rput_notify_c(C_BUFFER(origin), C_TARGET, *idx, PMPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}

void mpix_rget_notify_c_f(F_BUFFER(origin, MPI_Count), F_TARGET(MPI_Count), const int *idx, const MPI_Fint *win,
                          MPI_Fint *request, MPI_Fint *ierror)
{
    if (refused(origin, win, request, ierror))
        return;
    MPI_Request made;
    int error = MPIX_Rget_notify_c(C_BUFFER(origin), C_TARGET, *idx, PMPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}

void mpix_raccumulate_notify_c_f(F_BUFFER(origin, MPI_Count), F_TARGET(MPI_Count), const MPI_Fint *op, const int *idx,
                                 const MPI_Fint *win, MPI_Fint *request, MPI_Fint *ierror)
{
    if (refused(origin, win, request, ierror))
        return;
    MPI_Request made;
    int error =
        MPIX_Raccumulate_notify_c(C_BUFFER(origin), C_TARGET, PMPI_Op_f2c(*op), *idx, PMPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}

void mpix_rget_accumulate_notify_c_f(F_BUFFER(origin, MPI_Count), F_BUFFER(result, MPI_Count), F_TARGET(MPI_Count),
                                     const MPI_Fint *op, const int *idx, const MPI_Fint *win, MPI_Fint *request,
                                     MPI_Fint *ierror)
{
    if (refused(origin, win, request, ierror) || refused(result, win, request, ierror))
        return;
    MPI_Request made;
    int error = MPIX_Rget_accumulate_notify_c(C_BUFFER(origin), C_BUFFER(result), C_TARGET, PMPI_Op_f2c(*op), *idx,
                                              PMPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}
