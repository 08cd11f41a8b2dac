/* libompi-osc-ext: checks the arguments of the MPIX_ calls as Open MPI's bindings do for its own, calls the component,
 * and raises errors. */
#include "component/extensions.h"

#pragma GCC visibility push(default)
#include "mpix/mpix_osc_ext.h"
#pragma GCC visibility pop

#include <stdio.h>

static int complain(int error, const char *call, const char *cause)
{
    static atomic_uint printed;
    if (atomic_fetch_add(&printed, 1) < 100)
        (void)fprintf(stderr, "osc ext: %s: %s\n", call, cause);
    return error;
}

/* NULL if the component is not loaded, or is of another release. */
static const ext_extensions *find_component(void)
{
    mca_base_component_list_item_t *item;
    OPAL_LIST_FOREACH (item, &ompi_osc_base_framework.framework_components, mca_base_component_list_item_t) {
        const ext_component *found = (const ext_component *)item->cli_component;
        if (strcmp(item->cli_component->mca_component_name, "ext") == 0)
            return strcmp(found->extensions->release, EXT_VERSION) == 0 ? found->extensions : NULL;
    }
    return NULL;
}

static const ext_extensions *component(void)
{
    static _Atomic(const ext_extensions *) cached;
    const ext_extensions *found = atomic_load_explicit(&cached, memory_order_relaxed);
    if (EXT_UNLIKELY(!found)) {
        found = find_component();
        atomic_store_explicit(&cached, found, memory_order_relaxed);
    }
    return found;
}

static int needs_ext(const char *call)
{
    return complain(MPI_ERR_UNSUPPORTED_OPERATION, call,
                    "this call needs windows of the ext component, release " EXT_VERSION
                    ". Run with `mpirun --mca osc ext ompi-osc-ext-env PROGRAM`");
}

EXT_INLINE int check_window(MPI_Win win, const char *call)
{
    if (EXT_UNLIKELY(ompi_win_invalid(win)))
        return complain(MPI_ERR_WIN, call, "the window is null or freed");
    const ext_extensions *ext = component();
    return EXT_LIKELY(ext && win->w_osc_module->osc_free == ext->marker) ? MPI_SUCCESS : needs_ext(call);
}

static int check_pointer(const void *pointer, const char *call)
{
    return pointer ? MPI_SUCCESS : complain(MPI_ERR_ARG, call, "the pointer for the result is NULL");
}

static int check_rank(MPI_Win win, int rank, const char *call)
{
    return ompi_win_peer_invalid(win, rank) ? complain(MPI_ERR_RANK, call, "the window has no such rank") : MPI_SUCCESS;
}

static int check_index(int idx, const char *call)
{
    return idx < 0 ? complain(MPIX_ERR_RMA_NOTIFICATION, call, "the counter's index is negative") : MPI_SUCCESS;
}

static int raise_on_comm(MPI_Comm comm, int error, const char *call)
{
    if (error && ompi_comm_invalid(comm))
        ext_raise_without_handle(error, call);
    else if (error)
        OMPI_ERRHANDLER_INVOKE(comm, error, call);
    return error;
}

static int raise_on(MPI_Win win, int error, const char *call)
{
    if (EXT_LIKELY(!error))
        return MPI_SUCCESS;
    if (ompi_win_invalid(win))
        return raise_on_comm(MPI_COMM_NULL, error, call);
    OMPI_ERRHANDLER_INVOKE(win, error, call);
    return error;
}

/* ---- Rebinding and combined handles ---- */

int MPIX_Win_rebind(MPI_Win win, void *base, MPI_Aint size, int disp_unit)
{
    const int error = check_window(win, __func__);
    return raise_on(win, error ? error : component()->rebind(win, base, size, disp_unit), __func__);
}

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

int MPIX_Win_set_num_notify(MPI_Win win, MPI_Info info, int n)
{
    (void)info; /* no key applies */
    const int error = check_window(win, __func__);
    return raise_on(win, error ? error : component()->set_counter_count(win, n), __func__);
}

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

int MPIX_Win_get_notify_value(MPI_Win win, int idx, MPI_Count *value)
{
    return read_counter(win, idx, false, value, __func__);
}

int MPIX_Win_reset_notify_value(MPI_Win win, int idx, MPI_Count *value)
{
    return read_counter(win, idx, true, value, __func__);
}

int MPIX_Win_wait_notify(MPI_Win win, int idx, MPI_Count threshold)
{
    const int error = check_window(win, __func__);
    return raise_on(win, error ? error : component()->await_counter(win, idx, threshold), __func__);
}

int MPIX_Win_notify_threshold(MPI_Win win, int idx, MPI_Count threshold, MPI_Request *request)
{
    int error = check_window(win, __func__);
    error = error ? error : check_pointer(request, __func__);
    if (request)
        *request = MPI_REQUEST_NULL;
    return raise_on(win, error ? error : component()->request_counter(win, idx, threshold, request), __func__);
}

int MPIX_Win_flush_notify(int rank, int idx, MPI_Win win)
{
    int error = check_window(win, __func__);
    if (!error && rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    error = error ? error : check_rank(win, rank, __func__);
    error = error ? error : check_index(idx, __func__);
    return raise_on(win, error ? error : component()->flush_notify(win, rank, idx), __func__);
}

/* ---- Notified operations ---- */

EXT_INLINE int check_buffer(const ext_buffer *buffer, const char *call)
{
    if (EXT_UNLIKELY(buffer->count > INT_MAX))
        return complain(MPI_ERR_COUNT, call, "a count is negative");
    if (EXT_UNLIKELY(!buffer->type || buffer->type == MPI_DATATYPE_NULL || !ompi_datatype_is_committed(buffer->type)))
        return complain(MPI_ERR_TYPE, call, "a datatype is null or not committed");
    return MPI_SUCCESS;
}

EXT_INLINE int check_call(MPI_Win win, const ext_call *call, const char *name)
{
    const bool has_operand = call->name != EXT_CALL_GET && call->op != MPI_NO_OP;
    int error = check_window(win, name);

    error = error ? error : check_buffer(&call->target, name);
    if (!error && has_operand)
        error = check_buffer(&call->operand, name);
    if (!error && (call->name == EXT_CALL_GET || call->name == EXT_CALL_GET_ACCUMULATE))
        error = check_buffer(&call->result, name);
    if (error || call->rank == MPI_PROC_NULL)
        return error;
    if (call->displacement < 0 && win->w_flavor != MPI_WIN_FLAVOR_DYNAMIC)
        return complain(MPI_ERR_DISP, name, "the displacement is negative");
    if (call->op && has_operand && call->op != MPI_REPLACE && call->operand.type != call->target.type &&
        ompi_datatype_get_single_predefined_type_from_args(call->operand.type) !=
            ompi_datatype_get_single_predefined_type_from_args(call->target.type))
        return complain(MPI_ERR_TYPE, name, "origin and target have different predefined types");
    error = check_rank(win, call->rank, name);
    return error ? error : check_index(call->counter, name);
}

EXT_INLINE int notified(MPI_Win win, const ext_call *call, bool has_request, const char *name)
{
    int error = check_call(win, call, name);

    if (!error && has_request)
        error = check_pointer(call->request, name);
    if (call->request)
        *call->request = error ? MPI_REQUEST_NULL : &ompi_request_empty;
    if (!error && call->rank != MPI_PROC_NULL)
        error = component()->notified_call(win, call);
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

int MPIX_Put_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                    MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win)
{
    return notified(win, CALL(EXT_CALL_PUT, .operand = ORIGIN), false, __func__);
}

int MPIX_Rput_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                     MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win,
                     MPI_Request *request)
{
    return notified(win, CALL(EXT_CALL_PUT, .operand = ORIGIN, .request = request), true, __func__);
}

int MPIX_Get_notify(void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                    MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win)
{
    return notified(win, CALL(EXT_CALL_GET, .result = ORIGIN), false, __func__);
}

int MPIX_Rget_notify(void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                     MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, int idx, MPI_Win win,
                     MPI_Request *request)
{
    return notified(win, CALL(EXT_CALL_GET, .result = ORIGIN, .request = request), true, __func__);
}

int MPIX_Accumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                           MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, int idx,
                           MPI_Win win)
{
    return notified(win, CALL(EXT_CALL_ACCUMULATE, .operand = ORIGIN, .op = op), false, __func__);
}

int MPIX_Raccumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                            MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, int idx,
                            MPI_Win win, MPI_Request *request)
{
    return notified(win, CALL(EXT_CALL_ACCUMULATE, .operand = ORIGIN, .op = op, .request = request), true, __func__);
}

int MPIX_Get_accumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                               void *result_addr, int result_count, MPI_Datatype result_datatype, int target_rank,
                               MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op, int idx,
                               MPI_Win win)
{
    return notified(win, CALL(EXT_CALL_GET_ACCUMULATE, .operand = ORIGIN, .result = RESULT, .op = op), false, __func__);
}

int MPIX_Rget_accumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                                void *result_addr, int result_count, MPI_Datatype result_datatype, int target_rank,
                                MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op,
                                int idx, MPI_Win win, MPI_Request *request)
{
    return notified(win,
                    CALL(EXT_CALL_GET_ACCUMULATE, .operand = ORIGIN, .result = RESULT, .op = op, .request = request),
                    true, __func__);
}
