/* For mpix.c alone: finds the component, checks arguments as Open MPI's bindings do for its own calls, and raises
 * errors. */
#ifndef EXT_MPIX_CHECKS_H
#define EXT_MPIX_CHECKS_H

#include "component/extensions.h"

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
    return idx < 0 ? complain(EXT_ERR_COUNTER, call, "the counter's index is negative") : MPI_SUCCESS;
}

static int check_assertion(int assertion, int allowed, const char *call)
{
    return assertion & ~allowed ? complain(MPI_ERR_ASSERT, call, "an assertion does not apply to this call")
                                : MPI_SUCCESS;
}

/* For a call that gives a request, which stays null if the call fails. */
static int check_window_and_request(MPI_Win win, MPI_Request *request, const char *call)
{
    const int error = check_window(win, call);
    if (request)
        *request = MPI_REQUEST_NULL;
    return error ? error : check_pointer(request, call);
}

EXT_INLINE int check_buffer(const ext_buffer *buffer, const char *call)
{
    if (EXT_UNLIKELY((MPI_Count)buffer->count < 0))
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
    if (!error && call->name != EXT_CALL_PUT && call->name != EXT_CALL_ACCUMULATE)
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
    return error || call->name >= EXT_CALL_FETCH_AND_OP ? error : check_index(call->counter, name);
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

#endif
