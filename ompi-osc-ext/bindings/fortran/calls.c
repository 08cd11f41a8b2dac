/* What the Fortran interfaces in calls.inc are bound to: converts handles and buffers, and makes the C call.
 * An argument that Fortran leaves out (ierror, under mpi_f08) arrives as NULL. */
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
#define F_BUFFER(name) const CFI_cdesc_t *name, const int *name##_count, const MPI_Fint *name##_datatype
#define C_BUFFER(name) address_of(name), *name##_count, MPI_Type_f2c(*name##_datatype)
#define F_TARGET const int *rank, const MPI_Aint *disp, const int *target_count, const MPI_Fint *target_datatype
#define C_TARGET *rank, *disp, *target_count, MPI_Type_f2c(*target_datatype)

static void finish(int error, MPI_Fint *ierror)
{
    if (ierror)
        *ierror = error;
}

static void finish_request(int error, const MPI_Request *made, MPI_Fint *request, MPI_Fint *ierror)
{
    *request = MPI_Request_c2f(error == MPI_SUCCESS ? *made : MPI_REQUEST_NULL);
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
    MPI_Win_call_errhandler(MPI_Win_f2c(*win), MPI_ERR_BUFFER);
    if (request)
        *request = MPI_Request_c2f(MPI_REQUEST_NULL);
    finish(MPI_ERR_BUFFER, ierror);
    return true;
}

void mpix_win_rebind_f(const MPI_Fint *win, const CFI_cdesc_t *base, const MPI_Aint *size, const int *disp_unit,
                       MPI_Fint *ierror)
{
    if (!refused(base, win, NULL, ierror))
        finish(MPIX_Win_rebind(MPI_Win_f2c(*win), address_of(base), *size, *disp_unit), ierror);
}

void mpix_win_combine_f(const int *count, const MPI_Fint *wins, const MPI_Fint *comm, MPI_Fint *combined,
                        MPI_Fint *ierror)
{
    MPI_Win made = MPI_WIN_NULL;
    MPI_Win *members = calloc(*count > 0 ? *count : 1, sizeof *members);
    int error = MPI_ERR_NO_MEM;
    if (members) {
        for (int i = 0; i < *count; i++)
            members[i] = MPI_Win_f2c(wins[i]);
        error = MPIX_Win_combine(*count, members, MPI_Comm_f2c(*comm), &made);
    } else {
        MPI_Comm_call_errhandler(MPI_Comm_f2c(*comm), error);
    }
    free(members);
    *combined = MPI_Win_c2f(error == MPI_SUCCESS ? made : MPI_WIN_NULL);
    finish(error, ierror);
}

void mpix_win_set_num_notify_f(const MPI_Fint *win, const MPI_Fint *info, const int *n, MPI_Fint *ierror)
{
    finish(MPIX_Win_set_num_notify(MPI_Win_f2c(*win), MPI_Info_f2c(*info), *n), ierror);
}

void mpix_win_get_num_notify_f(const MPI_Fint *win, const int *rank, int *n, MPI_Fint *ierror)
{
    finish(MPIX_Win_get_num_notify(MPI_Win_f2c(*win), *rank, n), ierror);
}

void mpix_win_get_notify_value_f(const MPI_Fint *win, const int *idx, MPI_Count *value, MPI_Fint *ierror)
{
    finish(MPIX_Win_get_notify_value(MPI_Win_f2c(*win), *idx, value), ierror);
}

void mpix_win_reset_notify_value_f(const MPI_Fint *win, const int *idx, MPI_Count *value, MPI_Fint *ierror)
{
    finish(MPIX_Win_reset_notify_value(MPI_Win_f2c(*win), *idx, value), ierror);
}

void mpix_win_wait_notify_f(const MPI_Fint *win, const int *idx, const MPI_Count *threshold, MPI_Fint *ierror)
{
    finish(MPIX_Win_wait_notify(MPI_Win_f2c(*win), *idx, *threshold), ierror);
}

void mpix_win_notify_threshold_f(const MPI_Fint *win, const int *idx, const MPI_Count *threshold, MPI_Fint *request,
                                 MPI_Fint *ierror)
{
    MPI_Request made;
    finish_request(MPIX_Win_notify_threshold(MPI_Win_f2c(*win), *idx, *threshold, &made), &made, request, ierror);
}

void mpix_win_flush_notify_f(const int *rank, const int *idx, const MPI_Fint *win, MPI_Fint *ierror)
{
    finish(MPIX_Win_flush_notify(*rank, *idx, MPI_Win_f2c(*win)), ierror);
}

void mpix_put_notify_f(F_BUFFER(origin), F_TARGET, const int *idx, const MPI_Fint *win, MPI_Fint *ierror)
{
    if (!refused(origin, win, NULL, ierror))
        finish(MPIX_Put_notify(C_BUFFER(origin), C_TARGET, *idx, MPI_Win_f2c(*win)), ierror);
}

void mpix_get_notify_f(F_BUFFER(origin), F_TARGET, const int *idx, const MPI_Fint *win, MPI_Fint *ierror)
{
    if (!refused(origin, win, NULL, ierror))
        finish(MPIX_Get_notify(C_BUFFER(origin), C_TARGET, *idx, MPI_Win_f2c(*win)), ierror);
}

void mpix_accumulate_notify_f(F_BUFFER(origin), F_TARGET, const MPI_Fint *op, const int *idx, const MPI_Fint *win,
                              MPI_Fint *ierror)
{
    if (!refused(origin, win, NULL, ierror))
        finish(MPIX_Accumulate_notify(C_BUFFER(origin), C_TARGET, MPI_Op_f2c(*op), *idx, MPI_Win_f2c(*win)), ierror);
}

void mpix_get_accumulate_notify_f(F_BUFFER(origin), F_BUFFER(result), F_TARGET, const MPI_Fint *op, const int *idx,
                                  const MPI_Fint *win, MPI_Fint *ierror)
{
    if (refused(origin, win, NULL, ierror) || refused(result, win, NULL, ierror))
        return;
    int error = MPIX_Get_accumulate_notify(C_BUFFER(origin), C_BUFFER(result), C_TARGET, MPI_Op_f2c(*op), *idx,
                                           MPI_Win_f2c(*win));
    finish(error, ierror);
}

void mpix_rput_notify_f(F_BUFFER(origin), F_TARGET, const int *idx, const MPI_Fint *win, MPI_Fint *request,
                        MPI_Fint *ierror)
{
    if (refused(origin, win, request, ierror))
        return;
    MPI_Request made;
    int error = MPIX_Rput_notify(C_BUFFER(origin), C_TARGET, *idx, MPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}

void mpix_rget_notify_f(F_BUFFER(origin), F_TARGET, const int *idx, const MPI_Fint *win, MPI_Fint *request,
                        MPI_Fint *ierror)
{
    if (refused(origin, win, request, ierror))
        return;
    MPI_Request made;
    int error = MPIX_Rget_notify(C_BUFFER(origin), C_TARGET, *idx, MPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}

void mpix_raccumulate_notify_f(F_BUFFER(origin), F_TARGET, const MPI_Fint *op, const int *idx, const MPI_Fint *win,
                               MPI_Fint *request, MPI_Fint *ierror)
{
    if (refused(origin, win, request, ierror))
        return;
    MPI_Request made;
    int error = MPIX_Raccumulate_notify(C_BUFFER(origin), C_TARGET, MPI_Op_f2c(*op), *idx, MPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}

void mpix_rget_accumulate_notify_f(F_BUFFER(origin), F_BUFFER(result), F_TARGET, const MPI_Fint *op, const int *idx,
                                   const MPI_Fint *win, MPI_Fint *request, MPI_Fint *ierror)
{
    if (refused(origin, win, request, ierror) || refused(result, win, request, ierror))
        return;
    MPI_Request made;
    int error = MPIX_Rget_accumulate_notify(C_BUFFER(origin), C_BUFFER(result), C_TARGET, MPI_Op_f2c(*op), *idx,
                                            MPI_Win_f2c(*win), &made);
    finish_request(error, &made, request, ierror);
}
