/* The origin's side of operations by message. An operation is cut into fragments that the target can each apply at
 * once, so it keeps no state about origins, and flow control is all here. */
#include "origin/paths.h"

#include "base/settings.h"
#include "origin/debt.h"
#include "origin/keys.h"
#include "origin/route.h"

enum {
    ASK_AFTER = 64 * 1024, /* unconfirmed bytes, which the target may have to park */
    MOST_SPECULATIVE = 256 * 1024,
    MOST_FETCHING = 2 * 1024 * 1024, /* bytes of results under way from one target, */
    HELD_FOR_ALL = 4 * 1024 * 1024,  /* which should not have to hold more than this for all of its origins */
    WORTH_A_PIECE = 512 * 1024,
    RECORD_COST = 256 /* what a fragment counts for beside its data */
};

/* A notified get must have been read when its counter goes up. */
static bool borrows_result(const ext_op *op)
{
    return op->action.kind == EXT_GET && op->bytes >= EXT_BULK && !op->layout && op->counter == EXT_NO_COUNTER;
}

/* Once at the limit, it waits for half of the results. Else each that came would be followed by a message of its own.
 */
static bool is_fetching_enough(ext_link *link, const ext_op *op)
{
    const size_t fetching = link->work->sent.fetching;

    if (fetching > MOST_FETCHING || link->work->sent.sated)
        ext_link_work(link)->sent.sated = fetching > MOST_FETCHING / 2;
    return link->work->sent.sated ||
           (fetching > EXT_BULK && !borrows_result(op) && fetching * (size_t)link->window->ranks > HELD_FOR_ALL);
}

static bool may_send(ext_link *link, const ext_op *op)
{
    if (!ext_channel_has_room(link->peer) || (ext_has_result(op->action) && is_fetching_enough(link, op)))
        return false;
    if (link->work->sent.speculative <= ASK_AFTER) /* on this host, finding out costs a cache miss */
        return true;
    if (ext_link_confirmed(link))
        ext_link_work(link)->sent.speculative = 0;
    else if (!link->control)
        ext_link_seek_confirmation(link);
    return link->work->sent.speculative <= MOST_SPECULATIVE;
}

/* Lent data has a message to itself. Through a socket that costs more than copying a fragment to where the call that
 * completes it can join it. */
static bool lends_operand(const ext_op *op)
{
    const ext_peer *peer = op->link->peer;
    const bool by_socket = peer->route == EXT_ROUTE_UCX && !peer->same_host && !ext.ucx->registers;
    return op->bytes >= (by_socket ? EXT_FRAGMENT_SIZE + 1 : EXT_BULK) && !op->operand.layout && !op->on_device;
}

/* The target would have to hold a whole piece in host memory. */
static bool may_be_on_device(ext_link *link)
{
    return ext_link_described(link) && !link->window->regions ? link->descriptor.domain == EXT_DOMAIN_DEVICE
                                                              : ext.accelerated;
}

/* A piece lands in place, but only after a round trip. It gains where UCX would put a fragment together from smaller
 * parts, and so copy it twice: on a device that registers memory, and in shared memory. Over TCP a fragment arrives
 * whole, and UCX copies a piece out of the same buffer. A piece of a put must not be parked. The checker must see the
 * data land. */
static size_t next_portion(ext_link *link, const ext_op *op)
{
    const uint64_t left = op->bytes - op->started;
    const bool in_piece = left > EXT_FRAGMENT_SIZE && !ext_settings.check && link->peer->route == EXT_ROUTE_UCX &&
                          !may_be_on_device(link) &&
                          (ext.ucx->registers || (link->peer->same_host && left >= WORTH_A_PIECE)) &&
                          (op->action.kind == EXT_PUT ? !op->layout && lends_operand(op) && ext_link_confirmed(link)
                                                      : borrows_result(op) && !op->result.layout && !op->on_device);
    return ext_portion(op->action, left, in_piece ? EXT_PIECE_SIZE : EXT_FRAGMENT_SIZE);
}

static void note_first_fragment(ext_link *link, ext_op *op)
{
    ext_op_takes(op, EXT_MESSAGE);
    if (ext_has_result(op->action)) {
        ext_ops_push(&ext_link_work(link)->sent.fetches, EXT_IN_FETCHES, op);
        ext_link_work(link)->sent.borrowing += borrows_result(op);
    }
}

static void send_fragment(ext_link *link, ext_op *op)
{
    ext_peer *peer = link->peer;
    const size_t bytes = next_portion(link, op);
    ext_record head = ext_link_record(link, EXT_ACCESS);
    const ext_access_body body = {.gate = ext_window_gate(link->window),
                                  .displacement = op->displacement,
                                  .bytes = op->bytes,
                                  .position = op->started,
                                  .counter = op->counter,
                                  .action = op->action,
                                  .slot = op->layout ? ext_channel_share_layout(peer, op->layout) : 0};

    head.flags = (op->layout ? EXT_HAS_LAYOUT : 0) | (borrows_result(op) ? EXT_MAY_LEND : 0);
    head.value = (uint32_t)bytes;
    head.data_size = (uint32_t)ext_operand_size(op->action, bytes);
    if (!op->started)
        note_first_fragment(link, op);
    op->started += bytes;
    if (!head.data_size)
        ext_channel_append(peer, &head, &body);
    else if (lends_operand(op))
        ext_channel_lend(peer, &head, &body, (const void *)(op->operand.address + body.position),
                         op->started == op->bytes ? ext_op_begin_transfer(op) : NULL);
    else
        ext_op_read(op, op->operand, body.position, ext_channel_append(peer, &head, &body), head.data_size);

    ext_link_work(link)->sent.speculative += RECORD_COST + head.data_size;
    if (ext_has_result(op->action)) {
        ext_link_work(link)->sent.fetching += RECORD_COST + head.value;
    } else { /* no result will show that it has arrived, or was refused */
        ext_link_work(link)->sent.unconfirmed = true;
        ext_link_work(link)->sent.unverified |= !op->checked;
    }
}

/* A notification that was queued at its call's first look starts later, and may find the connection still being made.
 */
static void owe_first_notification(ext_peer *peer)
{
    if (EXT_LIKELY(peer->packets_done) || peer->notified || peer->route == EXT_ROUTE_UNKNOWN)
        return;
    peer->notified = true;
    ext_owe(peer, EXT_FIRST_CONTACT_NS);
}

/* A fetch behind another that is under way waits for the next round of progress, so that a stream of them needs few
 * messages. Should the application leave MPI first, the progress thread sends it. */
static bool has_urgent_result(const ext_op *op)
{
    const ext_link *link = op->link;
    const bool can_wait = ext.on_leaving && link->peer->route == EXT_ROUTE_UCX &&
                          ext_ops_first(&link->work->sent.fetches, EXT_IN_FETCHES) != op;
    return ext_has_result(op->action) && (op->bytes >= EXT_BULK || op->has_request) && !can_wait;
}

bool ext_op_send(ext_op *op)
{
    ext_link *link = op->link;
    bool whole = false;

    while (!whole && may_send(link, op)) {
        send_fragment(link, op);
        ext_channel_send_full(link->peer);
        whole = op->started >= op->bytes;
    }
    /* Nobody need flush these, and the results of large ones should be on their way meanwhile. */
    if (op->counter != EXT_NO_COUNTER || has_urgent_result(op))
        ext_channel_send(link->peer);
    if (whole && op->counter != EXT_NO_COUNTER)
        owe_first_notification(link->peer);
    return whole;
}

bool ext_link_send_small(ext_link *link, ext_action action, int64_t displacement, const void *operand, size_t bytes)
{
    if (!ext_channel_has_room(link->peer) || link->descriptor.version != link->window->own.version ||
        (action.kind == EXT_PUT && ext_link_may_have_keys(link)))
        return false;
    ext_record head = ext_link_record(link, EXT_ACCESS);
    const ext_access_body body = {
        .gate = ext_window_gate(link->window), .bytes = bytes, .counter = EXT_NO_COUNTER, .action = action};

    head.flags = EXT_SERIES;
    head.value = (uint32_t)bytes;
    head.data_size = (uint32_t)ext_series_step(bytes);
    int64_t *data = ext_channel_extend(link->peer, &head, &body);
    data[head.data_size / sizeof *data - 1] = 0;
    data[0] = displacement;
    ext_copy(data + 1, operand, bytes);
    ext_link_work(link)->sent.unconfirmed = true;
    ext_count_op(EXT_MESSAGE, bytes);
    ext_channel_send_full(link->peer);
    return true;
}

void *ext_link_place_result(const ext_link *link, const ext_message *result)
{
    const ext_op *op = ext_ops_first(&link->work->sent.fetches, EXT_IN_FETCHES);
    return op && !op->result.layout && !op->on_device && result->head.value <= op->started - op->received
               ? (void *)(op->result.address + op->received)
               : NULL;
}

void ext_link_take_result(ext_link *link, const ext_message *result)
{
    ext_op *op = ext_ops_first(&link->work->sent.fetches, EXT_IN_FETCHES);
    const size_t bytes = result->head.value;

    if (!op || bytes > op->started - op->received)
        ext_fatal("rank %u sent a result that nobody asked for", ext_peer_rank(link->peer));
    if (result->head.data_size && !result->in_place) {
        EXT_ON(link->window, result, op, op->received, bytes, EXT_ENTERING);
        ext_op_write(op, op->received, result->data, bytes);
        EXT_ON(link->window, result, op, op->received, bytes, EXT_LEAVING);
    }
    op->received += bytes;
    ext_link_work(link)->sent.fetching -= RECORD_COST + (uint32_t)bytes;
    if (op->received < op->bytes)
        return;
    const bool ends_use = op->has_request; /* a program that waits for requests need never flush */
    ext_link_work(link)->sent.borrowing -= borrows_result(op);
    ext_ops_pop(&ext_link_work(link)->sent.fetches, EXT_IN_FETCHES);
    if (ends_use)
        ext_link_work(link)->used &= ext_link_has(link, EXT_OUT_RESULTS);
}
