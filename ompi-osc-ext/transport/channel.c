/* Packets: filling, sending and receiving them. */
#include "transport/channel.h"

#include "base/report.h"
#include "base/settings.h"
#include "base/wait.h"
#include "transport/shm/ring.h"

#include <stdlib.h>

enum { SPARE_PACKETS = 32, MOST_IN_FLIGHT = 16, FEW_RUNS = 32 };

/* The header of a UCX message, which has the records as its data. With lent data, the one record follows the
 * envelope in the header. UCX may reorder messages over several rails, hence the sequence number. */
typedef struct {
    ext_name sender;
    uint64_t sequence;
} envelope;

typedef struct ext_packet {
    struct ext_packet *next;
    void *in_flight; /* UCX's handle */
    const void *lent;
    size_t lent_size;
    ext_callback *returned;
    size_t size;
    envelope envelope;
    char bytes[];
} packet;

/* A UCX message that overtook another. */
struct ext_early {
    struct ext_early *next;
    uint32_t sequence;
    size_t header_size, size;
    char bytes[];
};

/* What a peer has in one of its slots. */
struct ext_sent_layout {
    uint64_t serial;
    ext_layout *large; /* held, unless it has few runs */
};

struct ext_channels {
    void (*deliver)(ext_peer *from, const ext_message *message);
    ext_list sending; /* the peers with packets or errands */
    packet *spares;
    unsigned spare_count;
    bool disconnected;
};

/* ---- Filling ---- */

static packet *add_packet(ext_peer *peer)
{
    packet *added = ext.channels->spares;
    if (added) {
        ext.channels->spares = added->next;
        ext.channels->spare_count--;
    } else {
        added = ext_alloc(sizeof *added + EXT_PACKET_SIZE);
    }
    *added = (packet){0};
    *(peer->first && peer->last ? &peer->last->next : &peer->first) = added;
    peer->last = added;
    if (!peer->next)
        peer->next = added;
    peer->packets_made++;
    ext_list_add(&ext.channels->sending, &peer->sending);
    return added;
}

static char *write_record(packet *to, const ext_record *head, const void *body)
{
    const size_t body_size = ext_body_size(head->type);
    char *at = to->bytes + to->size;
    memcpy(at, head, sizeof *head);
    if (body && head->type == EXT_ACCESS) /* a constant size makes this a few moves */
        memcpy(at + sizeof *head, body, sizeof(ext_access_body));
    else if (body)
        memcpy(at + sizeof *head, body, body_size);
    to->size += sizeof *head + body_size;
    return to->bytes + to->size;
}

void *ext_channel_append(ext_peer *peer, const ext_record *head, const void *body)
{
    const size_t padded = ext_round_up(head->data_size, 8);
    packet *open = peer->next ? peer->last : NULL;
    if (!open || open->lent || open->size + sizeof *head + sizeof(ext_body) + padded > EXT_PACKET_SIZE)
        open = add_packet(peer);
    char *data = write_record(open, head, body);
    if (padded != head->data_size)
        memset(data + padded - 8, 0, 8);
    open->size += padded;
    return data;
}

void ext_channel_lend(ext_peer *peer, const ext_record *head, const void *body, const void *data,
                      ext_callback *returned)
{
    packet *own = add_packet(peer);
    write_record(own, head, body);
    own->lent = data;
    own->lent_size = head->data_size;
    own->returned = returned;
}

/* A layout without runs takes the place of each large one whose datatype is gone. */
static void recall_orphans(ext_peer *peer)
{
    for (uint32_t slot = 0; peer->layouts_sent && slot < EXT_LAYOUT_SLOTS; slot++) {
        struct ext_sent_layout *sent = &peer->layouts_sent[slot];
        if (!sent->large || !atomic_load_explicit(&sent->large->orphaned, memory_order_relaxed))
            continue;
        ext_channel_append(peer, &(ext_record){.type = EXT_LAYOUT, .flags = EXT_FIRST, .value = slot},
                           &sent->large->extent);
        ext_layout_release(sent->large);
        *sent = (struct ext_sent_layout){0};
    }
}

void ext_channels_recall_orphans(void)
{
    ext_peers_visit(recall_orphans);
}

uint8_t ext_channel_share_layout(ext_peer *peer, ext_layout *layout)
{
    const uint8_t slot = layout->serial % EXT_LAYOUT_SLOTS;
    if (!peer->layouts_sent)
        peer->layouts_sent = ext_zalloc(EXT_LAYOUT_SLOTS * sizeof *peer->layouts_sent);
    struct ext_sent_layout *sent = &peer->layouts_sent[slot];
    if (sent->serial == layout->serial)
        return slot;

    ext_layout *large = layout->run_count > FEW_RUNS ? layout : NULL;
    if (large)
        recall_orphans(peer);
    ext_layout_retain(large);
    ext_layout_release(sent->large);
    *sent = (struct ext_sent_layout){layout->serial, large};
    for (size_t done = 0; done < layout->run_count;) {
        const size_t count = ext_min(layout->run_count - done, EXT_FRAGMENT_SIZE / sizeof(ext_run));
        const ext_record head = {.type = EXT_LAYOUT,
                                 .flags = (done ? 0 : EXT_FIRST) | (done + count == layout->run_count ? EXT_LAST : 0),
                                 .data_size = (uint32_t)(count * sizeof(ext_run)),
                                 .value = slot};
        memcpy(ext_channel_append(peer, &head, &layout->extent), layout->runs + done, head.data_size);
        done += count;
    }
    return slot;
}

void ext_channel_note_errands(ext_peer *peer)
{
    ext_list_add(&ext.channels->sending, &peer->sending);
}

/* ---- Sending ---- */

static bool transmit(ext_peer *peer, packet *out)
{
    if (peer->route == EXT_ROUTE_RING) {
        const struct iovec parts[2] = {{out->bytes, out->size}, {(void *)out->lent, out->lent_size}};
        if (!ext_ring_send(peer->segment->header, &peer->known_head, ext.self->name, parts))
            return false;
    } else if (peer->route == EXT_ROUTE_UCX) {
        if (peer->sent - peer->packets_done >= MOST_IN_FLIGHT)
            return false;
        out->envelope = (envelope){.sender = ext.self->name, .sequence = peer->sent++};
        out->in_flight =
            out->lent
                ? ext_ucx_send(peer->endpoint, &out->envelope, sizeof(envelope) + out->size, out->lent, out->lent_size)
                : ext_ucx_send(peer->endpoint, &out->envelope, sizeof(envelope), out->bytes, out->size);
    } else {
        ext_peer_check_reachable(peer);
        return peer->route == EXT_ROUTE_NONE;
    }
    ext.statistics.messages += peer != ext.self;
    return true;
}

static void retire_sent(ext_peer *peer)
{
    while (peer->first && peer->first != peer->next &&
           (!peer->first->in_flight || ext_ucx_sent(peer->first->in_flight))) {
        packet *done = peer->first;
        peer->first = done->next;
        peer->packets_done++;
        if (done->returned)
            done->returned->done(done->returned);
        if (ext.channels->spare_count == SPARE_PACKETS) {
            free(done);
            continue;
        }
        done->next = ext.channels->spares;
        ext.channels->spares = done;
        ext.channels->spare_count++;
    }
}

static void send_before(ext_peer *peer, const packet *end)
{
    retire_sent(peer);
    while (peer->next && peer->next != end && transmit(peer, peer->next)) {
        peer->next = peer->next->next;
        retire_sent(peer);
    }
    if (!peer->first && !peer->errands.size)
        ext_list_remove(&peer->sending);
}

void ext_channel_send(ext_peer *peer)
{
    send_before(peer, NULL);
}

_Static_assert(sizeof(ext_record) == EXT_SIGNAL_SIZE, "a bare record is a signal");

void ext_channel_signal(ext_peer *peer, const ext_record *head)
{
    if (!peer->first && peer->route == EXT_ROUTE_RING &&
        ext_ring_signal(peer->segment->header, &peer->known_head, ext.self->name, head)) {
        ext.statistics.messages += peer != ext.self;
        return;
    }
    ext_channel_append(peer, head, NULL);
    ext_channel_send(peer);
}

void ext_channel_send_full(ext_peer *peer)
{
    if (peer->next && (peer->next != peer->last || peer->last->lent))
        send_before(peer, peer->last->lent ? NULL : peer->last);
}

void ext_channels_send(void)
{
    EXT_LIST_FOREACH (node, &ext.channels->sending)
        ext_channel_send(EXT_CONTAINER(node, ext_peer, sending));
}

bool ext_channels_sending(void)
{
    return !ext_list_empty(&ext.channels->sending) || ext_peers_finding();
}

void ext_channels_flush(void)
{
    if (ext_peers_finding())
        ext_peers_poll();
    EXT_LIST_FOREACH (node, &ext.channels->sending) {
        ext_peer *peer = EXT_CONTAINER(node, ext_peer, sending);
        ext_errands_run(&peer->errands, peer->segment);
        ext_channel_send(peer);
    }
}

void ext_channel_drain(ext_peer *peer)
{
    const uint32_t mark = peer->packets_made;
    if (peer->first)
        ext_channel_send(peer);
    EXT_WAIT_UNTIL(ext_reached(peer->packets_done, mark));
}

/* ---- Receiving ---- */

static bool define_layout(ext_peer *peer, const ext_message *message)
{
    if (!peer->layouts)
        peer->layouts = ext_zalloc(EXT_LAYOUT_SLOTS * sizeof(ext_layout *));
    ext_layout **slot = &peer->layouts[message->head.value];
    if (message->head.flags & EXT_FIRST) {
        ext_layout_release(*slot);
        *slot = ext_layout_new(message->body.extent);
    }
    if (!*slot || (*slot)->before)
        return false;
    ext_layout_append(*slot, message->data, message->head.data_size / sizeof(ext_run));
    return !(message->head.flags & EXT_LAST) || ext_layout_seal(*slot);
}

static bool accept_record(ext_peer *peer, ext_message *message)
{
    if (message->head.type == EXT_LAYOUT)
        return define_layout(peer, message);
    if (message->head.type == EXT_ACCESS && message->head.flags & EXT_HAS_LAYOUT) {
        message->layout = peer->layouts ? peer->layouts[message->body.access.slot] : NULL;
        if (!message->layout || !message->layout->before)
            return false;
    }
    ext.channels->deliver(peer, message);
    return true;
}

static void receive_records(ext_peer *peer, const char *bytes, size_t size, const char *detached, size_t detached_size)
{
    for (size_t at = 0; at < size;) {
        ext_message message;
        const size_t taken = ext_wire_decode(bytes + at, size - at, detached, detached_size, &message);
        if (!taken || !accept_record(peer, &message))
            ext_fatal("rank %u sent a malformed message", ext_peer_rank(peer));
        at += taken;
    }
}

/* Lent data is not padded in the ring, whose frames are. */
static void receive_from_ring(uint64_t sender, const char *bytes, size_t size)
{
    receive_records(ext_peer_named(sender), bytes, ext_round_up(size, 8), NULL, 0);
}

static void receive_in_order(ext_peer *peer, const char *header, size_t header_size, const char *data, size_t size)
{
    if (header_size > sizeof(envelope))
        receive_records(peer, header + sizeof(envelope), header_size - sizeof(envelope), data, size);
    else
        receive_records(peer, data, size, NULL, 0);
    peer->received++;
}

static void receive_from_ucx(const char *header, size_t header_size, const char *data, size_t size)
{
    envelope from;
    if (ext.channels->disconnected)
        return;
    if (header_size < sizeof from)
        ext_fatal("received a UCX message without a sender");
    memcpy(&from, header, sizeof from);
    ext_peer *peer = ext_peer_named(from.sender);
    if (from.sequence != peer->received) {
        struct ext_early *early = ext_alloc(sizeof *early + header_size + size);
        *early = (struct ext_early){peer->early, (uint32_t)from.sequence, header_size, size};
        memcpy(early->bytes, header, header_size);
        memcpy(early->bytes + header_size, data, size);
        peer->early = early;
        return;
    }
    receive_in_order(peer, header, header_size, data, size);
    for (struct ext_early **place = &peer->early; *place;) {
        struct ext_early *early = *place;
        if (early->sequence != peer->received) {
            place = &early->next;
            continue;
        }
        *place = early->next;
        receive_in_order(peer, early->bytes, early->header_size, early->bytes + early->header_size, early->size);
        free(early);
        place = &peer->early;
    }
}

bool ext_channels_have_work(void)
{
    return !ext.segment->header || ext_ring_has_packet() || ext_errands_offered() || ext.ucx->worker ||
           ext_channels_sending();
}

int ext_channels_receive(void)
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

void ext_channels_open(void)
{
    ext_segments_open();
    ext_ucx_open();
    ext_peers_open();
    ext.channels = ext_zalloc(sizeof *ext.channels);
    ext_list_init(&ext.channels->sending);
}

int ext_channels_start(bool network, void (*handler)(ext_peer *from, const ext_message *message))
{
    ext.channels->deliver = handler;
    ext.guard.networked |= network;
    return ext_peers_start(network, (ext_ucx_handlers){.receive = receive_from_ucx, .lost = ext_peer_lost});
}

void ext_channels_disconnect(void)
{
    ext.channels->disconnected = true;
    ext_peers_disconnect();
    EXT_LIST_FOREACH (node, &ext.channels->sending) {
        for (packet *left = EXT_CONTAINER(node, ext_peer, sending)->first; left; left = left->next)
            if (left->in_flight)
                ext_ucx_abandon(left->in_flight);
        ext_list_remove(node);
    }
}

static void free_packets(packet *first)
{
    while (first) {
        packet *next = first->next;
        free(first);
        first = next;
    }
}

static void free_channel(ext_peer *peer)
{
    free_packets(peer->first);
    while (peer->early) {
        struct ext_early *early = peer->early;
        peer->early = early->next;
        free(early);
    }
    for (int slot = 0; peer->layouts && slot < EXT_LAYOUT_SLOTS; slot++)
        ext_layout_release(peer->layouts[slot]);
    for (int slot = 0; peer->layouts_sent && slot < EXT_LAYOUT_SLOTS; slot++)
        ext_layout_release(peer->layouts_sent[slot].large);
    free(peer->layouts);
    free(peer->layouts_sent);
}

void ext_channels_close(void)
{
    ext_ucx_close();
    ext_peers_visit(free_channel);
    ext_peers_close();
    ext_segments_close();
    free_packets(ext.channels->spares);
    free(ext.channels);
}
