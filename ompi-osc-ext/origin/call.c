/* From a call's arguments to an operation: the checks that Open MPI's bindings leave out. */
#include "origin/call.h"

#include "base/report.h"
#include "base/settings.h"
#include "base/wait.h"
#include "data/datatype.h"
#include "origin/route.h"

enum {
    MOST_OPS = 1 << 16,            /* beyond these a call waits for earlier ones, which bounds memory */
    MOST_ORPHANED_BYTES = 1 << 24, /* the same for the freed datatypes that they hold */
    FEW_OPS = 16, /* unless its own target has only these: another thread's backlog is not its business */
    FIRST_CONTACT_NS = 50 * 1000 * 1000
};

static const char *const names[] = {[EXT_CALL_PUT] = "put",
                                    [EXT_CALL_GET] = "get",
                                    [EXT_CALL_ACCUMULATE] = "accumulate",
                                    [EXT_CALL_GET_ACCUMULATE] = "get_accumulate",
                                    [EXT_CALL_FETCH_AND_OP] = "fetch_and_op",
                                    [EXT_CALL_COMPARE_AND_SWAP] = "compare_and_swap"};

static int check_epoch(const ext_window *window, const ext_call *call, const ext_link *link)
{
    const char *name = names[call->name];
    if (window->flavor == EXT_FLAVOR_COMBINED)
        return EXT_ERROR(MPI_ERR_RMA_FLAVOR, "%s: a combined handle only synchronises; use a member", name);
    if (window->broken)
        return ext_check_usable(window, name);
    if (window->access == EXT_NO_EPOCH)
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: no access epoch is open", name);
    if ((window->access == EXT_IN_LOCK || window->access == EXT_IN_START) && !(link && ext_listed(&link->in_epoch)))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: the open access epoch does not include rank %d", name, call->rank);
    if (call->request && !ext_window_passive(window))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: a call with a request needs a passive-target epoch", name);
    return MPI_SUCCESS;
}

static int choose_element(const ext_call *call, bool fetch_only, ext_action *action)
{
    ompi_datatype_t *type = call->target.type;
    if (!ompi_datatype_is_predefined(type)) {
        if (call->name >= EXT_CALL_FETCH_AND_OP)
            return EXT_ERROR(MPI_ERR_TYPE, "%s needs a predefined datatype", names[call->name]);
        type = ompi_datatype_get_single_predefined_type_from_args(type);
    }
    if (!type && (fetch_only || action->op == EXT_REPLACE))
        type = MPI_BYTE;
    if (!type || !ext_elements[ext_element_of(type)].ops)
        return EXT_ERROR(MPI_ERR_TYPE, "%s: the datatype is not made of one predefined type", names[call->name]);
    action->element = ext_element_of(type);
    if (ext_op_defined(action->op, action->element))
        return MPI_SUCCESS;
    if (action->op == EXT_CSWAP)
        return EXT_ERROR(MPI_ERR_TYPE, "compare_and_swap needs an integer, logical or byte type, not %s", type->name);
    return EXT_ERROR(MPI_ERR_OP, "%s: %s is not defined on %s", names[call->name], call->op->o_name, type->name);
}

static int choose_action(const ext_window *window, const ext_call *call, ext_action *action)
{
    const uint32_t *hints = window->hints.of;

    if (!(hints[EXT_HINT_CALLS] >> call->name & 1))
        return EXT_ERROR(MPI_ERR_UNSUPPORTED_OPERATION, "%s is not in the window's osc_ext_ops", names[call->name]);
    *action = (ext_action){.kind = (uint8_t)ext_min(call->name, EXT_FETCH)};
    if (!ext_is_atomic(*action))
        return MPI_SUCCESS;
    if (call->name != EXT_CALL_COMPARE_AND_SWAP &&
        (!call->op || call->op->o_f_to_c_index < EXT_MAX || call->op->o_f_to_c_index > EXT_NO_OP ||
         (call->op == MPI_NO_OP && call->name == EXT_CALL_ACCUMULATE)))
        return EXT_ERROR(MPI_ERR_OP, "%s needs a predefined op", names[call->name]);
    action->op = call->name == EXT_CALL_COMPARE_AND_SWAP ? EXT_CSWAP : (uint8_t)call->op->o_f_to_c_index;
    if (call->target.type->super.size) {
        const int error = choose_element(call, action->op == EXT_NO_OP, action);
        if (error)
            return error;
    }
    if (!(hints[EXT_HINT_OPS] >> action->op & 1))
        return EXT_ERROR(MPI_ERR_OP, "%s: the op is not in the window's which_accumulate_ops", names[call->name]);
    if (hints[EXT_HINT_SINGLE] && (call->target.count > 1 || !ompi_datatype_is_predefined(call->target.type)))
        return EXT_ERROR(MPI_ERR_UNSUPPORTED_OPERATION,
                         "%s: acc_single_intrinsic allows one element of a predefined type", names[call->name]);
    return MPI_SUCCESS;
}

static bool size_of(const ext_buffer *buffer, int64_t *bytes)
{
    return !__builtin_mul_overflow(buffer->count, buffer->type->super.size, bytes);
}

/* As with a send and a receive, the receiving side may have more room than the data needs. */
static int measure(const ext_call *call, ext_action action, uint64_t *bytes)
{
    const bool has_operand = ext_operand_size(action, 1), has_result = ext_has_result(action);
    int64_t operand = 0, result = 0, target;

    if (!size_of(&call->target, &target) || (has_operand && !size_of(&call->operand, &operand)) ||
        (has_result && !size_of(&call->result, &result)))
        return EXT_ERROR(MPI_ERR_COUNT, "%s: the size of the data overflows", names[call->name]);
    *bytes = (uint64_t)(has_operand ? operand : target);
    if (operand > target || (has_result && (uint64_t)result < *bytes))
        return EXT_ERROR(MPI_ERR_TRUNCATE, "%s: %llu bytes do not fit the %s's count and datatype", names[call->name],
                         (unsigned long long)*bytes, operand > target ? "target" : "origin");
    if (ext_is_atomic(action) && *bytes && *bytes != ext_elements[action.element].size &&
        *bytes % ext_elements[action.element].size)
        return EXT_ERROR(MPI_ERR_TYPE, "%s: the origin's datatype does not match the target's", names[call->name]);
    return MPI_SUCCESS;
}

static bool is_contiguous(const ext_buffer *buffer)
{
    const opal_datatype_t *type = &buffer->type->super;
    return type->flags & OPAL_DATATYPE_FLAG_CONTIGUOUS && type->true_ub - type->true_lb == (ptrdiff_t)type->size &&
           (buffer->count == 1 || type->ub - type->lb == (ptrdiff_t)type->size);
}

static ext_layout *hold_layout(ompi_datatype_t *type)
{
    ext_layout *layout = ext_layout_of(type);
    ext_layout_retain(layout);
    return layout;
}

static ext_span span_of(const ext_buffer *buffer)
{
    if (is_contiguous(buffer))
        return (ext_span){(uintptr_t)buffer->address + (uintptr_t)buffer->type->super.true_lb, NULL};
    return (ext_span){(uintptr_t)buffer->address, hold_layout(buffer->type)};
}

/* A NULL buffer is MPI_BOTTOM only with a datatype of absolute addresses. */
static bool is_null(const ext_buffer *buffer)
{
    return !buffer->address && buffer->type->super.true_lb == 0;
}

static int fill_buffers(ext_op *op, const ext_call *call)
{
    const bool has_operand = ext_operand_size(op->action, 1), has_result = ext_has_result(op->action);

    if ((has_operand && is_null(&call->operand)) || (has_result && is_null(&call->result)) ||
        (op->action.op == EXT_CSWAP && !call->expected))
        return EXT_ERROR(MPI_ERR_BUFFER, "%s: a buffer is NULL", names[call->name]);
    if (op->action.op == EXT_CSWAP) {
        memcpy(op->small, call->operand.address, op->bytes);
        memcpy(op->small + op->bytes, call->expected, op->bytes);
        op->operand.address = (uintptr_t)op->small;
    } else if (has_operand) {
        op->operand = span_of(&call->operand);
    }
    if (has_result)
        op->result = span_of(&call->result);
    if (!is_contiguous(&call->target) || call->target.type->super.true_lb)
        op->layout = hold_layout(call->target.type);
    return MPI_SUCCESS;
}

static int prepare(const ext_window *window, const ext_call *call, ext_op *op)
{
    const uint32_t only_rank = window->hints.of[EXT_HINT_ONLY_RANK];
    int error = choose_action(window, call, &op->action);
    if (!error)
        error = measure(call, op->action, &op->bytes);
    if (error)
        return error;
    op->displacement = call->displacement;
    op->counter = call->counter;
    op->has_request = call->request;
    if (!op->bytes) {
        op->action = (ext_action){.kind = EXT_PUT};
        return MPI_SUCCESS;
    }
    if (only_rank != EXT_NO_RANK && only_rank != (uint32_t)call->rank)
        return EXT_ERROR(MPI_ERR_RMA_RANGE, "%s: rank %d has no memory, since osc_ext_only_rank is %u",
                         names[call->name], call->rank, only_rank);
    return fill_buffers(op, call);
}

static int submit(ext_window *window, int rank, ext_op *op)
{
    op->link = ext_link_to(window, rank);
    if (window->access == EXT_IN_LOCK_ALL && op->link->lock == EXT_UNLOCKED)
        ext_link_join_lock_all(op->link);
    return ext_op_submit(op);
}

/* A notification should leave at once, and the caller may not call MPI again for long. So the first waits for the
 * peer's address and connection, though only briefly: the peer may have no window yet. */
static void await_first_contact(ext_peer *peer)
{
    const uint64_t deadline = ext_now_ns() + FIRST_CONTACT_NS;
    peer->greeted = true;
    EXT_WAIT_UNTIL(peer->route != EXT_ROUTE_UNKNOWN || ext_now_ns() > deadline);
    ext.guard.poll();
    EXT_WAIT_UNTIL(!peer->first || ext_now_ns() > deadline);
}

static uint32_t ops_held(const ext_link *link)
{
    const ext_work *work = link->work;
    return (work->queue ? work->queued - work->started : 0) +
           (work->fetches ? work->fetches_sent - work->fetches_done : 0) + work->pending;
}

/* Whether operations hold over 1/`share` of what they may. */
static bool backlog_exceeds(unsigned share, bool with_layouts)
{
    return ext_ops_alive() > MOST_OPS / share ||
           (with_layouts &&
            atomic_load_explicit(&ext_orphaned_bytes, memory_order_relaxed) > MOST_ORPHANED_BYTES / share);
}

static void shorten_backlog(const ext_link *link, bool with_layouts)
{
    if (with_layouts)
        ext_channels_recall_orphans(); /* what is left, operations hold */
    if (backlog_exceeds(1, with_layouts))
        EXT_WAIT_UNTIL(!backlog_exceeds(2, with_layouts) || ops_held(link) < FEW_OPS);
}

int ext_call_start(ext_window *window, const ext_call *call)
{
    int error = check_epoch(window, call, ext_link_find(window, call->rank));
    if (error)
        return error;
    ext_op *op = ext_op_new();
    error = prepare(window, call, op);
    const uint8_t access = window->access;
    if (access == EXT_AFTER_FENCE)
        window->access = EXT_IN_FENCE;
    if (!error && (op->bytes || op->counter != EXT_NO_COUNTER))
        error = submit(window, call->rank, op);
    if (error) {
        window->access = access;
    } else if (call->request) {
        op->request = op->holds > 1 ? ext_request_new(window->handle) : NULL;
        *call->request = op->request ? &op->request->super : &ompi_request_empty;
    }
    ext_link *link = !error && op->holds > 1 ? op->link : NULL;
    ext_peer *notified = !error && op->counter != EXT_NO_COUNTER ? op->link->peer : NULL;
    const bool has_layout = op->layout || op->operand.layout || op->result.layout;
    ext_op_drop(op);
    if (notified && !notified->greeted)
        await_first_contact(notified);
    if (link && link->work->queue)
        ext_tick();
    if (link && EXT_UNLIKELY(backlog_exceeds(1, has_layout)))
        shorten_backlog(link, has_layout);
    return error;
}

int ext_call_notify(ext_window *window, int rank, int32_t counter)
{
    ext_op *op = ext_op_new();
    op->action = (ext_action){.kind = EXT_PUT};
    op->displacement = 0;
    op->counter = counter;
    const int error = submit(window, rank, op);
    ext_op_drop(op);
    return error;
}
