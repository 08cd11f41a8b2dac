/* The general way from a call's arguments to an operation. */
#include "origin/call.h"

#include "base/accelerator.h"
#include "base/settings.h"
#include "base/system.h"
#include "base/wait.h"
#include "data/datatype.h"
#include "origin/check.h"
#include "origin/completion.h"
#include "origin/debt.h"
#include "origin/keys.h"
#include "origin/notice.h"
#include "origin/paths.h"
#include "origin/route.h"

enum {
    MOST_OPS = 1 << 16,            /* beyond these a call waits for earlier ones, which bounds memory */
    MOST_ORPHANED_BYTES = 1 << 24, /* the same for the freed datatypes that they hold */
    FEW_OPS = 16, /* unless its own target has only these: another thread's backlog is not its business */
    FIRST_CONTACT_US = EXT_FIRST_CONTACT_NS / 1000
};

/* A datatype of absolute addresses may have its blocks anywhere. */
static bool is_on_device(const ext_buffer *buffer)
{
    if (!buffer->count || !buffer->type || !buffer->type->super.size)
        return false;
    const uintptr_t address = (uintptr_t)buffer->address;
    const ptrdiff_t low = buffer->type->super.true_lb, high = buffer->type->super.true_ub;
    return ext_accelerator_owns((const void *)(address + (uintptr_t)low)) ||
           (!ext_is_basic(buffer->type) && ext_accelerator_owns((const void *)(address + (uintptr_t)high - 1))) ||
           (!address && EXT_SERVES_DEVICES);
}

bool ext_call_on_device(const ext_call *call)
{
    return (call->op != MPI_NO_OP && is_on_device(&call->operand)) || is_on_device(&call->result) ||
           (call->expected && ext_accelerator_owns(call->expected));
}

static int check_epoch(const ext_window *window, const ext_call *call, const ext_link *link)
{
    const char *name = ext_call_text(call->name);
    const enum ext_access access = window->access;

    if (window->flavor == EXT_FLAVOR_COMBINED)
        return EXT_ERROR(MPI_ERR_RMA_FLAVOR, "%s: a combined handle only synchronises; use a member", name);
    if (window->broken)
        return ext_check_usable(window, name);
    if (ext_link_closing(window, link))
        return ext_refuse_while_closing(window, name);
    if (access == EXT_NO_EPOCH)
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: no access epoch is open", name);
    if ((access == EXT_IN_LOCK || access == EXT_IN_START) && !(link && ext_listed(&link->in_epoch)))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: the open access epoch does not include rank %d", name, call->rank);
    if (call->request && !ext_window_passive(window))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: a call with a request needs a passive-target epoch", name);
    return MPI_SUCCESS;
}

static int check_arguments(const ext_window *window, const ext_call *call, ext_intent *intent)
{
    const uint32_t only_rank = window->hints.of[EXT_HINT_ONLY_RANK];
    const enum ext_mistake mistake = ext_check_call(window, call, false, intent);

    if (mistake)
        return ext_explain_mistake(mistake, call, intent);
    if (intent->bytes && only_rank != EXT_NO_RANK && only_rank != (uint32_t)call->rank)
        return EXT_ERROR(MPI_ERR_RMA_RANGE, "%s: rank %d has no memory, since osc_ext_only_rank is %u",
                         ext_call_text(call->name), call->rank, only_rank);
    return MPI_SUCCESS;
}

static ext_layout *hold_layout(ompi_datatype_t *type)
{
    ext_layout *layout = ext_layout_of(type);
    ext_layout_retain(layout);
    return layout;
}

static ext_span span_of(const ext_buffer *buffer)
{
    if (ext_datatype_is_block(buffer->type, buffer->count))
        return (ext_span){(uintptr_t)buffer->address + (uintptr_t)buffer->type->super.true_lb, NULL};
    return (ext_span){(uintptr_t)buffer->address, hold_layout(buffer->type)};
}

static void fill_in(ext_op *op, const ext_call *call, const ext_intent *intent)
{
    op->displacement = call->displacement;
    op->counter = call->counter;
    op->has_request = call->request;
    op->owns_error = ext_call_never_waits(call);
    if (!intent->bytes)
        return;
    op->action = intent->action;
    op->bytes = intent->bytes;
    if (op->action.op == EXT_CSWAP) {
        ext_op_read(op, (ext_span){(uintptr_t)call->operand.address, NULL}, 0, op->small, op->bytes);
        ext_op_read(op, (ext_span){(uintptr_t)call->expected, NULL}, 0, op->small + op->bytes, op->bytes);
        op->operand.address = (uintptr_t)op->small;
    } else if (ext_operand_size(op->action, 1)) {
        op->operand = span_of(&call->operand);
    }
    if (ext_has_result(op->action))
        op->result = span_of(&call->result);
    if (!ext_datatype_is_block(call->target.type, call->target.count) || call->target.type->super.true_lb)
        op->layout = hold_layout(call->target.type);
}

static int submit(ext_window *window, const ext_call *call, ext_op *op)
{
    op->link = ext_link_to(window, call->rank);
    op->call = call->name;
    EXT_ON(window, operation, op, call, EXT_ENTERING);
    op->looks = ext_keys_looks(op->link);
    ext_lock_join_all(op->link);
    return ext_op_submit(op);
}

/* ---- What a call waits for after it has submitted its operation ---- */

/* A notification should leave at once, and the caller may not call MPI again for long. So the first waits for the
 * peer's address and connection, though only briefly: the peer may have no window yet. */
static bool greeted(ext_completion *completion, ext_link *link)
{
    const uint32_t now = (uint32_t)(ext_now_ns() / 1000);

    if (!completion->phase)
        completion->marks[0] = now + FIRST_CONTACT_US;
    completion->phase = 1;
    if (ext_reached(now, completion->marks[0]))
        return true;
    if (link->peer->route == EXT_ROUTE_UNKNOWN)
        return ext_blocked_on(completion, EXT_AWAITS_TRANSPORT, link);
    if (ext_listed(&link->work->stalled))
        ext_link_advance(link);
    ext_owe(link->peer, 1000 * (uint64_t)(completion->marks[0] - now));
    return true;
}

/* Nor may it stay queued behind UCX's atomics, which only progress ends. */
static bool past_atomics(ext_completion *completion, ext_link *link)
{
    if (!completion->phase)
        completion->marks[0] = link->work->queue.tally.begun;
    completion->phase = 1;
    if (!link->work->atomics && ext_listed(&link->work->stalled))
        ext_link_advance(link);
    return !link->work->atomics || ext_tally_past(link->work->queue.tally, completion->marks[0]) ||
           ext_blocked_on(completion, EXT_AWAITS_TRANSPORT, link);
}

static void see_notification_off(ext_link *link)
{
    if (!link->peer->greeted) {
        link->peer->greeted = true;
        ext_await_link(EXT_SYNC_OPERATION, link, greeted);
    }
    if (ext_link_has(link, EXT_OUT_QUEUED) && ext_link_may_have_keys(link))
        ext_link_advance(link); /* see ext_keys_admit */
    if (link->work->atomics)
        ext_await_link(EXT_SYNC_OPERATION, link, past_atomics);
}

/* Whether operations hold over 1/`share` of what they may. */
static bool too_many_ops(unsigned share)
{
    return ext_ops_alive() > MOST_OPS / share;
}

static bool too_many_layouts(unsigned share)
{
    return atomic_load_explicit(&ext_orphaned_bytes, memory_order_relaxed) > MOST_ORPHANED_BYTES / share;
}

/* A target that has stopped taking arrivals may itself be waiting for this rank. So only one call in many waits for a
 * full inbox, and only for as long as the queue moves. */
static bool is_waited_out(ext_completion *completion, const ext_link *link)
{
    enum { CALLS_PER_WAIT = 1024, PATIENCE_US = 10 * 1000 };
    const ext_tally queued = link->work->queue.tally;

    if (!ext_link_inbox_full(link))
        return false;
    const uint32_t now = (uint32_t)(ext_now_ns() / 1000);
    if (!completion->phase || completion->marks[1] != queued.ended)
        completion->marks[0] = now + PATIENCE_US;
    completion->marks[1] = queued.ended;
    completion->phase = 1;
    return queued.begun % CALLS_PER_WAIT || ext_reached(now, completion->marks[0]);
}

static bool has_few_ops(ext_completion *completion, const ext_link *link)
{
    const ext_tally queued = link->work->queue.tally, fetches = link->work->sent.fetches.tally;
    return queued.begun - queued.ended + fetches.begun - fetches.ended + link->work->transfers < FEW_OPS ||
           is_waited_out(completion, link) || ext_blocked_on(completion, EXT_AWAITS_OPERATIONS, link);
}

static bool ops_halved(ext_completion *completion, ext_link *link)
{
    return !too_many_ops(2) || has_few_ops(completion, link);
}

static bool layouts_halved(ext_completion *completion, ext_link *link)
{
    return !too_many_layouts(2) || has_few_ops(completion, link);
}

static void bound_backlog(ext_link *link, bool with_layouts)
{
    if (ext_link_has(link, EXT_OUT_QUEUED))
        ext_tick();
    if (EXT_UNLIKELY(too_many_ops(1)))
        ext_await_link(EXT_SYNC_OPERATION, link, ops_halved);
    if (!with_layouts || EXT_LIKELY(!too_many_layouts(1)))
        return;
    ext_channels_recall_orphans(); /* what is left, operations hold */
    if (too_many_layouts(1))
        ext_await_link(EXT_SYNC_OPERATION, link, layouts_halved);
}

/* ---- The calls ---- */

static int start_operation(ext_window *window, const ext_call *call, const ext_intent *intent, bool on_device)
{
    ext_op *op = ext_op_new();

    op->on_device = on_device;
    fill_in(op, call, intent);
    if (ext_layout_overflows(op->layout) || ext_layout_overflows(op->operand.layout) ||
        ext_layout_overflows(op->result.layout)) {
        ext_op_drop(op);
        return EXT_ERROR(MPI_ERR_TYPE, "%s: a datatype's offsets overflow", ext_call_text(call->name));
    }
    const int error = submit(window, call, op);
    ext_link *link = op->link;
    const bool unfinished = op->holds > 1, has_layout = op->layout || op->operand.layout || op->result.layout;
    if (!error && call->request) {
        op->request = unfinished || ext_settings.check
                          ? ext_request_for(link, call->name, call->counter != EXT_NO_COUNTER)
                          : NULL;
        *call->request = op->request ? &op->request->super : &ompi_request_empty;
    }
    EXT_ON(window, operation, op, call, EXT_LEAVING);
    ext_op_drop(op);
    if (error)
        return error;
    if (call->counter != EXT_NO_COUNTER)
        see_notification_off(link);
    if (unfinished && !ext_call_never_waits(call))
        bound_backlog(link, has_layout);
    return MPI_SUCCESS;
}

int ext_call_start(ext_window *window, const ext_call *call)
{
    ext_intent intent;

    EXT_ON(window, call, );
    ext_link *link = ext_link_find(window, call->rank);
    int error = check_epoch(window, call, link);

    error = error ? error : check_arguments(window, call, &intent);
    const bool on_device = !error && EXT_UNLIKELY(ext.accelerated) && intent.bytes && ext_call_on_device(call);
    if (on_device)
        error = ext_check_device(MPI_ERR_BUFFER, ext_call_text(call->name));
    if (error)
        return error;
    const bool opens_epoch = window->access == EXT_AFTER_FENCE;
    if (opens_epoch)
        ext_window_set_access(window, EXT_IN_FENCE);
    const bool done = intent.bytes && link && !on_device && link->base &&
                      (ext_link_is_open(link, window, EXT_FAST_MAPPED) || ext_link_reopen(link)) &&
                      ext_perform_derived(link, call, intent.action, intent.bytes);
    if (!done && (intent.bytes || call->counter != EXT_NO_COUNTER))
        error = start_operation(window, call, &intent, on_device);
    else if (call->request)
        *call->request = &ompi_request_empty;
    if (error && opens_epoch)
        ext_window_set_access(window, EXT_AFTER_FENCE);
    return error;
}

int ext_call_notify(ext_window *window, int rank, int32_t counter)
{
    const ext_call call = {.name = EXT_CALL_PUT, .rank = rank, .counter = counter};
    ext_op *op = ext_op_new();

    op->counter = counter;
    const int error = submit(window, &call, op);
    EXT_ON(window, operation, op, &call, EXT_LEAVING);
    ext_op_drop(op);
    return error;
}
