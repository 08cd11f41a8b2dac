/* A UCX message waits here if it has overtaken another, or if the data of the one before it is still landing. */
#include "transport/intake.h"

#include "base/report.h"
#include "transport/log.h"
#include "transport/shm/ring.h"
#include "transport/slots.h"

#include <stdlib.h>

typedef struct ext_early {
    struct ext_early *next;
    uint32_t sequence;
    ext_ucx_message message;
    char bytes[];
} early;

typedef struct {
    ext_callback callback;
    ext_list node;
    ext_peer *from;
    ext_message message;
    char *room; /* for data that has no place */
} landing;

struct ext_intake {
    ext_recipient recipient;
    ext_list landings;
};

static void take_early(ext_peer *peer);

/* ---- Records ---- */

_Noreturn static void reject(const ext_peer *peer)
{
    ext_fatal("rank %u sent a malformed message", ext_peer_rank(peer));
}

static bool accept_record(ext_peer *peer, ext_message *message)
{
    ext_log_record(false, peer, &message->head, &message->body);
    if (message->head.type == EXT_LAYOUT)
        return ext_slots_receive(&peer->layouts_received, message);
    if (message->head.type == EXT_ACCESS && message->head.flags & EXT_HAS_LAYOUT) {
        message->layout = ext_slots_get(peer->layouts_received, message->body.access.slot);
        if (!message->layout || !message->layout->root)
            return false;
    }
    ext.intake->recipient.deliver(peer, message);
    return true;
}

static void receive_records(ext_peer *peer, const char *bytes, size_t size, const char *detached, size_t detached_size)
{
    for (size_t at = 0; at < size;) {
        ext_message message;
        const size_t taken = ext_wire_decode(bytes + at, size - at, detached, detached_size, &message);
        if (!taken || !accept_record(peer, &message))
            reject(peer);
        at += taken;
    }
}

/* Lent data is not padded in the ring, whose frames are. */
static void receive_from_ring(uint64_t sender, const char *bytes, size_t size)
{
    receive_records(ext_peer_named(sender), bytes, ext_round_up(size, 8), NULL, 0);
}

/* ---- Data that lands in place ---- */

static void end_landing(landing *ended)
{
    ext_list_remove(&ended->node);
    free(ended->room);
    free(ended);
}

static void landed(ext_callback *callback) /* NOLINT(misc-no-recursion): as deep as a peer has packets under way */
{
    landing *own = EXT_CONTAINER(callback, landing, callback);
    ext_peer *peer = own->from;

    if (own->message.in_place)
        ext.statistics.bytes_in_place += own->message.head.data_size;
    if (!accept_record(peer, &own->message))
        reject(peer);
    end_landing(own);
    peer->received++;
    take_early(peer);
}

static void begin_landing(ext_peer *peer, const char *record, size_t size, const ext_ucx_message *offered)
{
    landing *own = ext_alloc(sizeof *own);

    *own = (landing){.callback.done = landed, .from = peer};
    if (offered->size <= EXT_FRAGMENT_SIZE || offered->size > EXT_PIECE_SIZE ||
        !ext_wire_decode(record, size, record, offered->size, &own->message)) /* reads no data of that size */
        reject(peer);
    void *place = ext.intake->recipient.place(peer, &own->message);
    own->message.in_place = place;
    if (!place)
        place = own->room = ext_alloc(offered->size);
    own->message.data = place;
    ext_list_add(&ext.intake->landings, &own->node);
    ext_ucx_accept(offered->offer, place, offered->size, &own->callback);
}

bool ext_intake_is_landing(ext_id window)
{
    EXT_LIST_FOREACH (node, &ext.intake->landings) {
        const landing *each = EXT_CONTAINER(node, landing, node);
        if (each->message.in_place && ext_id_key(each->message.head.window) == ext_id_key(window))
            return true;
    }
    return false;
}

/* ---- Order ---- */

/* The count of received messages goes up only when one has been delivered. */
static void take_in_order(ext_peer *peer, const ext_ucx_message *message)
{
    const char *record = message->header + sizeof(ext_envelope);
    const size_t record_size = message->header_size - sizeof(ext_envelope);

    if (message->offer) {
        begin_landing(peer, record, record_size, message);
        return;
    }
    if (record_size)
        receive_records(peer, record, record_size, message->data, message->size);
    else
        receive_records(peer, message->data, message->size, NULL, 0);
    peer->received++;
}

static void take_early(ext_peer *peer)
{
    for (early **place = &peer->early; *place;) {
        early *next = *place;
        if (next->sequence != peer->received) {
            place = &next->next;
            continue;
        }
        *place = next->next;
        take_in_order(peer, &next->message);
        free(next);
        place = &peer->early;
    }
}

static void keep_early(ext_peer *peer, uint32_t sequence, const ext_ucx_message *message)
{
    const size_t size = message->offer ? 0 : message->size;
    early *kept = ext_alloc(sizeof *kept + message->header_size + size);

    *kept = (early){peer->early, sequence, *message};
    kept->message.header = memcpy(kept->bytes, message->header, message->header_size);
    if (size)
        kept->message.data = memcpy(kept->bytes + message->header_size, message->data, size);
    peer->early = kept;
}

void ext_intake_from_ucx(const ext_ucx_message *message)
{
    ext_envelope from;

    if (message->header_size < sizeof from)
        ext_fatal("received a UCX message without a sender");
    memcpy(&from, message->header, sizeof from);
    ext_peer *peer = ext_peer_named(from.sender);
    if (from.sequence != peer->received) {
        keep_early(peer, (uint32_t)from.sequence, message);
        return;
    }
    take_in_order(peer, message);
    take_early(peer);
}

int ext_intake_poll(void)
{
    int events = 0;
    if (ext.segment->header && ext_errands_offered())
        events += ext_errands_serve();
    if (ext.segment->header && ext_ring_has_packet())
        events += ext_ring_poll(receive_from_ring);
    if (ext.ucx->worker)
        events += ext_ucx_poll();
    return events;
}

/* ---- Start and stop ---- */

void ext_intake_open(void)
{
    ext.intake = ext_zalloc(sizeof *ext.intake);
    ext_list_init(&ext.intake->landings);
}

void ext_intake_start(ext_recipient recipient)
{
    ext.intake->recipient = recipient;
}

static void forget(ext_peer *peer)
{
    while (peer->early) {
        early *first = peer->early;
        peer->early = first->next;
        free(first);
    }
    ext_slots_destroy(peer->layouts_received);
}

void ext_intake_close(void)
{
    ext_peers_visit(forget);
    EXT_LIST_FOREACH (node, &ext.intake->landings)
        end_landing(EXT_CONTAINER(node, landing, node));
    free(ext.intake);
}
