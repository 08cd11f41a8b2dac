/* The choice of path. Functions that start an operation return false if it, or its rest, must wait. */
#include "origin/route.h"

#include "base/settings.h"
#include "origin/keys.h"
#include "origin/notice.h"
#include "origin/paths.h"

#include <inttypes.h>

enum { TURNS_PER_CHECK = 1024 }; /* a look in a target's directory takes a lock that the target needs */

static bool refuse(ext_op *op, enum ext_fault fault)
{
    op->fault = fault;
    ext_op_unadmit(op);
    return true;
}

/* Sets the operation's address. Dynamic windows have their own range check. */
static enum ext_fault check_described(ext_op *op)
{
    const ext_link *link = op->link;
    const ext_descriptor *part = &link->descriptor;

    op->address = (uint64_t)op->displacement;
    /* A bare notification touches no memory, so it may cross the target's rebind. */
    if (part->version != link->window->own.version && (op->bytes || part->version == EXT_GONE_DESCRIPTOR.version))
        return EXT_FAULT_STALE;
    if (!ext_counter_exists(part, op->counter))
        return EXT_FAULT_COUNTER;
    if (link->window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return EXT_NO_FAULT;
    if (op->bytes && link->window->hints.of[EXT_HINT_SAME_SIZE] && part->size != link->window->own.size)
        return EXT_FAULT_SIZE;
    if (op->bytes && link->window->hints.of[EXT_HINT_SAME_UNIT] && part->disp_unit != link->window->own.disp_unit)
        return EXT_FAULT_UNIT;
    const enum ext_fault fault = ext_check_range(part, op->displacement, op->layout, op->bytes, &op->address);
    op->address += part->address;
    op->checked = true;
    return fault;
}

static bool in_found_region(const ext_op *op)
{
    const ext_descriptor *region = &op->link->descriptor;
    int64_t low, high;
    uint64_t first, last;
    return ext_layout_bounds(op->layout, op->bytes, &low, &high) &&
           !__builtin_add_overflow(op->displacement, low, &first) &&
           !__builtin_add_overflow(op->displacement, high, &last) && first >= region->address &&
           last <= region->address + region->size;
}

/* Looks an access up in the region tree of a target on this host, and remembers the region, unless the access may touch
 * a device. */
static enum ext_fault check_attached(ext_op *op, bool *on_device)
{
    ext_link *link = op->link;
    ext_segment *segment = link->peer->segment;
    const ext_regions *own = link->peer == ext.self ? link->window->regions : NULL;
    ext_view *view = NULL;
    ext_region holder;

    op->checked = true;
    if (!link->descriptor.memory)
        return EXT_FAULT_STALE;
    if (ext_link_region_stands(link) && in_found_region(op))
        return EXT_NO_FAULT;

    ext_region_tree *tree = ext_link_region_tree(link);
    ext_spin_lock(&tree->lock);
    const ext_region *nodes = own ? own->nodes.address : NULL;
    if (!own && tree->capacity)
        nodes = ext_segment_map(segment, tree->nodes, tree->capacity * sizeof(ext_region), &view);
    const bool held = ext_regions_hold(tree, nodes, (ext_span){(uintptr_t)op->displacement, op->layout}, op->bytes, 0,
                                       op->bytes, &holder);
    link->detaches = atomic_load_explicit(&tree->detaches, memory_order_relaxed);
    *on_device = ext_regions_on_device(tree, &holder);
    ext_spin_unlock(&tree->lock);
    ext_view_release(&view);

    if (*on_device)
        holder = (ext_region){0};
    link->descriptor.address = holder.start;
    link->descriptor.size = holder.end - holder.start;
    link->base = !own && holder.reference
                     ? ext_segment_map_if_room(segment, holder.reference, link->descriptor.size, &link->memory_view)
                     : NULL;
    return held ? EXT_NO_FAULT : EXT_FAULT_RANGE;
}

static bool needs_nic(const ext_op *op)
{
    return op->link->descriptor.domain == EXT_DOMAIN_NIC && ext_is_atomic(op->action) && ext_op_suits_nic(op);
}

/* What is left of the operation afterwards is its notification, which follows once the atomics are answered. */
static bool continue_on_nic(ext_op *op)
{
    if (!ext_op_nic_atomics(op))
        return false;
    if (op->counter == EXT_NO_COUNTER)
        return true;
    if (op->link->work->atomics)
        return false;
    op->key = NULL;
    op->action = (ext_action){.kind = EXT_PUT}; /* whose last fragment is empty */
    if (!op->link->control)
        return ext_op_send(op);
    ext_op_notify(op);
    return true;
}

static bool start_on_nic(ext_op *op)
{
    if (!op->key)
        ext_fatal("UCX cannot use the key of rank %u for atomics", ext_peer_rank(op->link->peer));
    ext_op_takes(op, EXT_UCX_ATOMIC);
    return continue_on_nic(op);
}

/* Not while records are under way, which accumulates and notifications must follow. */
static void open_if_mapped(ext_link *link)
{
    const ext_window *window = link->window;
    if (link->base && !window->regions && link->descriptor.version == window->own.version &&
        link->descriptor.domain != EXT_DOMAIN_NIC && !ext_link_has(link, EXT_OUT_RECORDS))
        ext_link_open(link, window, EXT_FAST_MAPPED);
}

/* Whether the target has posted, or does within the moment that queueing an operation would take. */
static bool posts_soon(const ext_link *link)
{
    enum { POLLS = 48 };
    for (int polls = ext.networked ? 0 : POLLS; polls && ext_link_lacks_post(link); polls--)
        ext.poll();
    return !ext_link_lacks_post(link) && !link->busy; /* other threads may have run */
}

bool ext_link_reopen(ext_link *link)
{
    ext_window *window = link->window;
    const enum ext_access access = window->access;
    const bool in_fence = access == EXT_AFTER_FENCE || access == EXT_IN_FENCE;

    if (EXT_UNLIKELY(window->closing)) /* a poll below might end that epoch */
        return false;
    if (ext_window_passive(window) && ext_link_is_open(link, window, EXT_FAST_RELOCK))
        ext_lock_reopen(link);
    else if (!link->busy && (in_fence || (access == EXT_IN_START && ext_listed(&link->in_epoch) && posts_soon(link))) &&
             ext_link_past_fence(link))
        open_if_mapped(link);
    if (!ext_link_is_open(link, window, EXT_FAST_MAPPED))
        return false;
    if (in_fence)
        ext_window_set_access(window, EXT_IN_FENCE);
    return true;
}

/* In an active epoch the target will look at its messages anyway, and these travel with the closing step. */
static bool travels_with_epoch(const ext_op *op)
{
    const ext_window *window = op->link->window;
    if (ext_window_passive(window) || op->counter != EXT_NO_COUNTER || (op->bytes >= EXT_BULK && ext_op_is_bulk(op)))
        return false;
    return op->action.kind != EXT_GET || window->access == EXT_IN_FENCE;
}

static bool start_on_host(ext_op *op)
{
    ext_link *link = op->link;
    const bool dynamic = link->window->flavor == MPI_WIN_FLAVOR_DYNAMIC;

    if (!ext_link_describe(link) || (dynamic && !ext_link_past_fence(link)))
        return false;
    enum ext_fault fault = check_described(op);
    bool on_device = op->bytes && link->descriptor.domain == EXT_DOMAIN_DEVICE;
    if (!fault && dynamic && op->bytes)
        fault = check_attached(op, &on_device);
    if (fault)
        return refuse(op, fault);

    const bool must_be_seen = ext_settings.check && link->peer != ext.self; /* by the target, even in a shared window */
    const bool mapped = link->base || link->peer == ext.self || !op->bytes;
    const bool keeps_order = ext_is_atomic(op->action) || op->counter != EXT_NO_COUNTER;
    if (on_device || must_be_seen || (!mapped && (!link->peer->cma || travels_with_epoch(op))) ||
        (keeps_order && ext_link_has(link, EXT_OUT_RECORDS)))
        return ext_op_send(op);
    if (!ext_link_past_fence(link))
        return false;

    const uint64_t address = op->address;
    if (needs_nic(op)) {
        op->key = ext_keys_own(link); /* only the rank itself has such a target on its host */
        return start_on_nic(op);
    }
    if (!mapped) {
        ext_op_by_cma(op, address);
        if (ext_window_passive(link->window) && !ext_link_has(link, EXT_OUT_RECORDS))
            ext_link_open(link, link->window, EXT_FAST_ERRANDS);
    } else if (op->bytes) {
        if (keeps_order)
            ext_link_run_errands(link);
        ext_op_load_store(op, link->base ? (uintptr_t)link->base + (address - link->descriptor.address) : address);
    }
    if (op->counter != EXT_NO_COUNTER) {
        ext_link_run_errands(link);
        ext_op_notify(op);
    }
    open_if_mapped(link);
    return true;
}

/* With same_size and same_disp_unit, this rank's part tells the range of all. */
static enum ext_fault check_undescribed(ext_op *op)
{
    const ext_window *window = op->link->window;
    uint64_t offset;

    op->address = (uint64_t)op->displacement;
    if (!window->hints.of[EXT_HINT_SAME_SIZE] || !window->hints.of[EXT_HINT_SAME_UNIT])
        return EXT_NO_FAULT;
    op->checked = op->counter == EXT_NO_COUNTER;
    return ext_check_range(&window->own, op->displacement, op->layout, op->bytes, &offset);
}

static bool continue_by_rdma(ext_op *op)
{
    return ext_op_rdma(op) && (op->key || ext_op_send(op));
}

/* A message needs to know nothing of the target, and orders a notification behind its data for free. */
static bool start_remotely(ext_op *op)
{
    ext_link *link = op->link;
    const ext_window *window = link->window;

    if (window->atomics && ext_is_atomic(op->action) && !window->regions && !ext_link_describe(link))
        return false; /* the descriptor names the atomicity domain */
    const bool described = ext_link_described(link);
    const enum ext_fault fault = described ? check_described(op) : check_undescribed(op);
    if (fault)
        return refuse(op, fault);

    /* The operation may be parked until the target rebinds. Whether its lock is held meanwhile decides whether that is
     * a deadlock, and a later ASK would be parked behind it. */
    if (link->lock == EXT_LOCK_SENT && ext_link_behind(link))
        ext_lock_seek_grant(link);
    const bool nic = described && needs_nic(op);
    const enum ext_verdict verdict =
        nic || (ext_link_may_have_keys(link) && ext_op_suits_rdma(op)) ? ext_keys_admit(op, nic) : EXT_BY_MESSAGE;
    if (verdict != EXT_BY_MESSAGE)
        return verdict == EXT_BY_KEY && (nic ? start_on_nic(op) : continue_by_rdma(op));
    if (!window->regions && ext_link_confirmed(link) && link->descriptor.domain != EXT_DOMAIN_NIC)
        ext_link_open(link, window, EXT_FAST_MESSAGES);
    return ext_op_send(op);
}

/* UCX does not order its atomics, so waiting for them is what keeps MPI's order. */
static bool must_follow_atomics(const ext_op *op)
{
    return op->link->work->atomics && (op->counter != EXT_NO_COUNTER ||
                                       (ext_is_atomic(op->action) && op->link->window->hints.of[EXT_HINT_ORDERING]));
}

static bool start(ext_op *op)
{
    ext_link *link = op->link;

    if (op->key)
        return ext_is_atomic(op->action) ? continue_on_nic(op) : continue_by_rdma(op);
    if (op->started)
        return ext_op_send(op);
    if (link->work->draining || must_follow_atomics(op) || (ext_lock_is_unsought(link) && !ext_lock_seek(link, true)) ||
        ext_link_lacks_post(link) || !ext_link_place(link) || (op->counter != EXT_NO_COUNTER && !ext_op_admit(op)))
        return false;
    return link->control ? start_on_host(op) : start_remotely(op);
}

/* ---- Refusals ---- */

static int explain(const ext_link *link, enum ext_fault fault, int64_t displacement, uint64_t bytes)
{
    if (fault == EXT_FAULT_SIZE)
        return EXT_ERROR(MPI_ERR_SIZE, "despite same_size, rank %d gave the window another size", link->rank);
    if (fault == EXT_FAULT_UNIT)
        return EXT_ERROR(MPI_ERR_DISP, "despite same_disp_unit, rank %d gave the window another unit", link->rank);
    if (fault == EXT_FAULT_COUNTER)
        ext_warn("a notification names a counter that target rank %d does not have", link->rank);
    else if (fault == EXT_FAULT_STALE)
        ext_warn("target rank %d has rebound or freed the window before an access to its old memory", link->rank);
    else if (link->window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        ext_warn("an access of %" PRIu64 " bytes at address %#" PRIx64
                 " of target rank %d touches memory that is not attached",
                 bytes, (uint64_t)displacement, link->rank);
    else
        ext_warn("an access of %" PRIu64 " bytes at displacement %" PRId64 " is outside the window of target rank %d",
                 bytes, displacement, link->rank);
    /* NOLINTNEXTLINE(bugprone-branch-clone): the two classes are one before MPI 5.1 */
    return fault == EXT_FAULT_COUNTER ? EXT_ERR_COUNTER : MPI_ERR_RMA_RANGE;
}

static int error_of(const ext_op *op)
{
    return op->fault ? explain(op->link, op->fault, op->displacement, op->bytes) : MPI_SUCCESS;
}

void ext_link_fail(ext_link *link, int error)
{
    if (!error || link->work->error)
        return;
    ext_link_work(link)->error = (uint8_t)error;
    ext_link_work(link)->failed = 0;
}

/* For the first in the queue. */
static void fail_queued(ext_op *op, int error)
{
    ext_work *work = ext_link_work(op->link);

    if (op->owns_error) {
        op->error = (uint8_t)error;
    } else if (error && !work->error) {
        work->error = (uint8_t)error;
        work->failed = work->queue.tally.ended + 1;
    }
}

void ext_link_take_fault(ext_link *link, const ext_message *fault)
{
    const int error = explain(link, fault->head.value, fault->body.fault.displacement, fault->body.fault.bytes);
    ext_op *fetch = fault->head.flags & EXT_OF_FETCH ? ext_ops_first(&link->work->sent.fetches, EXT_IN_FETCHES) : NULL;

    if (fetch && fetch->owns_error)
        fetch->error = (uint8_t)error;
    else
        ext_link_fail(link, error);
}

/* ---- The queue ---- */

/* MPI forbids it, but programs do change a small operand right after the call, and get away with it elsewhere. */
static void copy_small_operand(ext_op *op)
{
    const size_t size = ext_operand_size(op->action, op->bytes);
    if (!size || size > sizeof op->small || op->operand.layout || op->started || op->on_device)
        return;
    memmove(op->small, (const void *)op->operand.address, size);
    op->operand.address = (uintptr_t)op->small;
}

int ext_op_submit(ext_op *op)
{
    ext_link *link = op->link;

    op->in_call = true;
    if (!ext_link_has(link, EXT_OUT_QUEUED) && start(op))
        return error_of(op);
    op->in_call = false;
    copy_small_operand(op);
    ext_ops_push(&ext_link_work(link)->queue, EXT_IN_QUEUE, op);
    ext_link_stall(link);
    return MPI_SUCCESS;
}

/* Starting a queued operation drives no progress. Other threads get in only during a long copy, and all that they can
 * do to the queue is to add to it or abandon it. */
void ext_link_advance(ext_link *link)
{
    ext_work *work = ext_link_work(link);

    if (work->copying || (ext_lock_is_unsought(link) && !ext_lock_seek(link, work->queue.last)))
        return;
    for (ext_op *op; (op = ext_ops_first(&work->queue, EXT_IN_QUEUE));) {
        op->holds++;
        const bool started = start(op);
        const bool still_first = op == ext_ops_first(&work->queue, EXT_IN_QUEUE);
        EXT_ASSERT(still_first || link->window->broken);
        if (started && still_first) {
            fail_queued(op, error_of(op));
            ext_ops_pop(&work->queue, EXT_IN_QUEUE);
        }
        ext_op_drop(op);
        if (!started)
            return;
    }
    ext_list_remove(&work->stalled);
}

bool ext_links_stalled(void)
{
    return !ext_list_empty(&ext.traffic->stalled);
}

void ext_links_advance(void)
{
    const bool checks = ++ext.traffic->rounds % TURNS_PER_CHECK == 0;
    const unsigned copies = ext.traffic->copies;

    EXT_LIST_FOREACH (node, &ext.traffic->stalled) {
        ext_link *link = EXT_CONTAINER(node, ext_work, stalled)->link;
        if (checks)
            ext_link_check_presence(link);
        ext_link_advance(link);
        if (ext.traffic->copies != copies)
            return; /* other threads may have changed the list */
    }
}

/* Transfers go on, since UCX will call back about them. */
static void abandon(ext_link *link, void *unused)
{
    (void)unused;
    ext_link_close(link);
    ext_lock_abandon(link);
    if (!link->busy)
        return;
    ext_work *work = ext_link_work(link);
    while (work->queue.last)
        ext_ops_pop(&work->queue, EXT_IN_QUEUE);
    while (work->sent.fetches.last)
        ext_ops_pop(&work->sent.fetches, EXT_IN_FETCHES);
    work->sent.asks.ended = work->sent.asks.begun;
    work->sent.fetching = work->sent.borrowing = 0;
    work->sent.unconfirmed = work->sent.unverified = false;
    ext_list_remove(&work->stalled);
}

void ext_links_abandon(ext_window *window)
{
    ext_links_visit(window, abandon, NULL);
}
