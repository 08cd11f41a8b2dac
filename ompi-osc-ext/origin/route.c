/* The choice of path. Functions that start an operation return false if it, or its rest, must wait. */
#include "origin/route.h"

#include "base/report.h"
#include "origin/paths.h"

enum { WORTH_A_KEY = 64 * 1024 }; /* a transfer from this size on waits a round trip to go by UCX's put or get */
enum { TURNS_PER_CHECK = 1024 };  /* a look in a target's directory takes a lock that the target needs */

static bool refuse(ext_op *op, enum ext_fault fault)
{
    op->fault = fault;
    return true;
}

/* Sets `*address` to that of the displacement at the target. Dynamic windows have their own range check. */
static enum ext_fault check_described(ext_op *op, uint64_t *address)
{
    const ext_link *link = op->link;
    const ext_descriptor *part = &link->descriptor;

    *address = (uint64_t)op->displacement;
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
    const enum ext_fault fault = ext_check_range(part, op->displacement, op->layout, op->bytes, address);
    *address += part->address;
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

/* Looks an access up in the region tree of a target on this host, and remembers the region. */
static enum ext_fault check_attached(ext_op *op)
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
    ext_spin_unlock(&tree->lock);
    ext_view_release(&view);

    link->descriptor.address = holder.start;
    link->descriptor.size = holder.end - holder.start;
    link->base = !own && holder.reference
                     ? ext_segment_map(segment, holder.reference, link->descriptor.size, &link->memory_view)
                     : NULL;
    return held ? EXT_NO_FAULT : EXT_FAULT_RANGE;
}

static bool needs_nic(const ext_op *op, uint64_t address)
{
    return op->link->descriptor.domain == EXT_DOMAIN_NIC && ext_is_atomic(op->action) && ext_op_suits_nic(op, address);
}

/* What is left of the operation afterwards is its notification. */
static void run_on_nic(ext_op *op, uint64_t address)
{
    if (!op->link->key)
        ext_fatal("UCX cannot use the key of rank %u for atomics", ext_peer_rank(op->link->peer));
    ext_op_nic_atomics(op, address);
    if (op->counter != EXT_NO_COUNTER) {
        op->action = (ext_action){.kind = EXT_PUT};
        op->bytes = 0;
    }
}

static bool messages_under_way(const ext_link *link)
{
    return link->work->unconfirmed || link->work->asked != link->work->answered || link->work->fetches;
}

/* In an active epoch the target will look at its messages anyway, and these travel with the closing step. */
static bool travels_with_epoch(const ext_op *op)
{
    const ext_window *window = op->link->window;
    if (ext_window_passive(window) || op->counter != EXT_NO_COUNTER || ext_op_is_bulk(op))
        return false;
    return op->action.kind != EXT_GET || window->access == EXT_IN_FENCE;
}

static bool start_on_host(ext_op *op)
{
    ext_link *link = op->link;
    const bool dynamic = link->window->flavor == MPI_WIN_FLAVOR_DYNAMIC;
    uint64_t address;

    if (!ext_link_describe(link) || (dynamic && !ext_link_passed(link)))
        return false;
    enum ext_fault fault = check_described(op, &address);
    if (!fault && dynamic && op->bytes)
        fault = check_attached(op);
    if (fault)
        return refuse(op, fault);

    const bool mapped = link->base || link->peer == ext.self || !op->bytes;
    const bool keeps_order = ext_is_atomic(op->action) || op->counter != EXT_NO_COUNTER;
    if ((!mapped && (!link->peer->cma || travels_with_epoch(op))) || (keeps_order && messages_under_way(link)))
        return ext_op_send(op);
    if (!ext_link_passed(link))
        return false;

    if (needs_nic(op, address)) {
        run_on_nic(op, address);
    } else if (!mapped) {
        ext_op_by_cma(op, address);
        if (ext_window_passive(link->window) && !messages_under_way(link))
            link->epoch = link->window->epoch + EXT_FAST_ERRANDS;
    } else if (op->bytes) {
        if (keeps_order)
            ext_link_run_errands(link);
        ext_op_load_store(op, link->base ? (uintptr_t)link->base + (address - link->descriptor.address) : address);
    }
    if (op->counter != EXT_NO_COUNTER) {
        ext_link_run_errands(link);
        ext_notify(link->counters, op->counter);
    }
    ext_link_allow_fast_paths(link);
    return true;
}

/* With same_size and same_disp_unit, this rank's part tells the range of all. */
static enum ext_fault check_undescribed(ext_op *op)
{
    const ext_window *window = op->link->window;
    uint64_t offset;
    if (!window->hints.of[EXT_HINT_SAME_SIZE] || !window->hints.of[EXT_HINT_SAME_UNIT])
        return EXT_NO_FAULT;
    op->checked = op->counter == EXT_NO_COUNTER;
    return ext_check_range(&window->own, op->displacement, op->layout, op->bytes, &offset);
}

static bool ready_for_rdma(ext_link *link)
{
    return link->key_known && ext_link_confirmed(link);
}

/* A message needs to know nothing of the target, and orders a notification behind its data for free. */
static bool start_remotely(ext_op *op)
{
    ext_link *link = op->link;
    const ext_window *window = link->window;
    uint64_t address = 0;

    if (window->atomics && ext_is_atomic(op->action) && !window->regions && !ext_link_describe(link))
        return false; /* the descriptor names the atomicity domain */
    const bool described = ext_link_described(link);
    const enum ext_fault fault = described ? check_described(op, &address) : check_undescribed(op);
    if (fault)
        return refuse(op, fault);

    const bool nic = described && needs_nic(op, address);
    const bool plain = !ext_is_atomic(op->action) && op->counter == EXT_NO_COUNTER && !op->layout &&
                       !op->operand.layout && !op->result.layout;
    if ((nic || (plain && op->bytes >= WORTH_A_KEY && (link->key || ext_link_wants_key(link)))) &&
        !ready_for_rdma(link)) {
        ext_link_seek_confirmation(link);
        return false;
    }
    if (nic) {
        run_on_nic(op, address);
        return op->counter == EXT_NO_COUNTER || ext_op_send(op);
    }
    if (plain && link->key && ready_for_rdma(link)) {
        ext_op_rdma(op, address);
        return true;
    }
    if (!window->regions && ext_link_confirmed(link) && link->descriptor.domain != EXT_DOMAIN_NIC)
        link->epoch = window->epoch + EXT_FAST_MESSAGES;
    return ext_op_send(op);
}

static bool start(ext_op *op)
{
    ext_link *link = op->link;
    if (op->sent)
        return ext_op_send(op);
    if (link->work->quiescing || !ext_link_open(link))
        return false;
    return link->control ? start_on_host(op) : start_remotely(op);
}

/* MPI forbids it, but programs do change a small operand right after the call, and get away with it elsewhere. */
static void copy_small_operand(ext_op *op)
{
    const size_t size = ext_operand_size(op->action, op->bytes);
    if (!size || size > sizeof op->small || op->operand.layout)
        return;
    memmove(op->small, (const void *)op->operand.address, size);
    op->operand.address = (uintptr_t)op->small;
}

int ext_op_submit(ext_op *op)
{
    ext_link *link = op->link;

    if (!link->work->queue && start(op))
        return op->fault ? ext_link_explain(link, op->fault, op) : MPI_SUCCESS;
    copy_small_operand(op);
    ext_ops_push(&ext_link_work(link)->queue, EXT_IN_QUEUE, op);
    ext_link_work(link)->queued++;
    ext_list_add(&ext.traffic->stalled, &ext_link_work(link)->stalled);
    return MPI_SUCCESS;
}

void ext_link_advance(ext_link *link)
{
    if (link->lock == EXT_LOCK_WANTED && !ext_link_take_lock(link, link->work->queue))
        return;
    while (link->work->queue) {
        ext_op *op = ext_ops_first(link->work->queue, EXT_IN_QUEUE);
        if (!start(op))
            return;
        if (op->fault)
            ext_link_fail(link, ext_link_explain(link, op->fault, op));
        ext_link_work(link)->started++;
        ext_ops_pop(&ext_link_work(link)->queue, EXT_IN_QUEUE);
    }
    ext_list_remove(&ext_link_work(link)->stalled);
}

bool ext_links_advance(void)
{
    static unsigned turns;
    const bool checks = ++turns % TURNS_PER_CHECK == 0;

    EXT_LIST_FOREACH (node, &ext.traffic->stalled) {
        ext_link *link = EXT_CONTAINER(node, ext_work, stalled)->link;
        if (checks)
            ext_link_check_presence(link);
        ext_link_advance(link);
    }
    return !ext_list_empty(&ext.traffic->stalled);
}

void ext_link_abandon(ext_link *link)
{
    link->epoch = 0;
    if (link->lock != EXT_UNLOCKED)
        link->lock = EXT_LOCK_ASSERTED;
    if (!ext_link_busy(link))
        return;
    ext_work *work = ext_link_work(link);
    while (work->queue)
        ext_ops_pop(&work->queue, EXT_IN_QUEUE);
    while (work->fetches)
        ext_ops_pop(&work->fetches, EXT_IN_FETCHES);
    work->answered = work->asked;
    work->fetching = work->borrowing = 0;
    work->unconfirmed = work->unchecked = false;
    ext_list_remove(&work->stalled);
}
