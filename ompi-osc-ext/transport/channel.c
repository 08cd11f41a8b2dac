/* Packets: filling and sending them. */
#include "transport/channel.h"

#include "base/report.h"
#include "base/settings.h"
#include "transport/launcher.h"
#include "transport/log.h"
#include "transport/shm/door.h"
#include "transport/shm/ring.h"
#include "transport/slots.h"

#include <stdlib.h>

enum { SPARE_PACKETS = 32, MOST_IN_FLIGHT = 16, LEAST_ROOM = 256 };

/* A packet starts small, and grows while it is the last and unsent. */
typedef struct ext_packet {
    struct ext_packet *next, *previous; /* the first's `previous` is stale */
    void *in_flight;                    /* UCX's handle */
    const void *lent;
    size_t lent_size;
    ext_callback *returned;
    uint32_t size, room;
    uint32_t last; /* where its last record starts */
    ext_envelope envelope;
    char bytes[];
} packet;

struct ext_channels {
    ext_list sending; /* the peers with packets or errands */
    packet *spares;
    unsigned spare_count;
};

/* ---- Filling ---- */

static packet *add_packet(ext_peer *peer, size_t room)
{
    packet *added = ext.channels->spares;
    if (added) {
        ext.channels->spares = added->next;
        ext.channels->spare_count--;
    }
    if (EXT_LIKELY(added && added->room >= room)) {
        room = added->room;
    } else {
        free(added);
        room = ext_max(room, LEAST_ROOM);
        added = ext_alloc(sizeof *added + room);
    }
    *added = (packet){.previous = peer->last, .room = (uint32_t)room};
    *(peer->first && peer->last ? &peer->last->next : &peer->first) = added;
    peer->last = added;
    if (!peer->next)
        peer->next = added;
    peer->packets_made++;
    ext_list_add(&ext.channels->sending, &peer->sending);
    return added;
}

/* For a record that does not fit the open packet, which moves to a larger block unless it is at its limit. */
EXT_OUT_OF_LINE static packet *make_room(ext_peer *peer, size_t needed)
{
    packet *open = peer->last;
    if (open->size + needed > EXT_PACKET_SIZE)
        return add_packet(peer, ext_max(needed, EXT_PACKET_SIZE));

    packet **link = open == peer->first ? &peer->first : &open->previous->next;
    const bool is_next = open == peer->next;
    open->room = (uint32_t)ext_min(ext_max(4 * (size_t)open->room, open->size + needed), EXT_PACKET_SIZE);
    *link = peer->last = ext_realloc(open, sizeof *open + open->room);
    if (is_next)
        peer->next = peer->last;
    return peer->last;
}

static char *write_record(packet *to, const ext_record *head, const void *body)
{
    const size_t body_size = ext_body_size(head->type);
    char *at = to->bytes + to->size;
    to->last = to->size;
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
    const size_t needed = sizeof *head + sizeof(ext_body) + padded;
    packet *open = peer->next ? peer->last : NULL;
    if (!open || open->lent)
        open = add_packet(peer, needed);
    else if (EXT_UNLIKELY(open->size + needed > open->room))
        open = make_room(peer, needed);
    ext_log_record(true, peer, head, body);
    char *data = write_record(open, head, body);
    if (padded != head->data_size)
        memset(data + padded - 8, 0, 8);
    open->size += padded;
    return data;
}

EXT_INLINE bool continues(const ext_record *last, const ext_record *head, const ext_access_body *body)
{
    const ext_access_body *its = (const ext_access_body *)(last + 1);
    return last->type == EXT_ACCESS && last->flags == head->flags && last->value == head->value &&
           last->rank == head->rank && !memcmp(&last->window, &head->window, sizeof head->window) &&
           !memcmp(&its->gate, &body->gate, sizeof body->gate) &&
           !memcmp(&its->action, &body->action, sizeof body->action);
}

void *ext_channel_extend(ext_peer *peer, const ext_record *head, const ext_access_body *body)
{
    packet *open = peer->next ? peer->last : NULL;
    ext_record *last = open ? (ext_record *)(open->bytes + open->last) : NULL;

    if (!open || open->size + head->data_size > ext_min(open->room, EXT_FRAGMENT_SIZE) || !continues(last, head, body))
        return ext_channel_append(peer, head, body);
    last->data_size += head->data_size;
    open->size += head->data_size;
    return open->bytes + open->size - head->data_size;
}

void ext_channel_lend(ext_peer *peer, const ext_record *head, const void *body, const void *data,
                      ext_callback *returned)
{
    packet *own = add_packet(peer, sizeof *head + sizeof(ext_body));
    ext_log_record(true, peer, head, body);
    write_record(own, head, body);
    own->lent = data;
    own->lent_size = head->data_size;
    own->returned = returned;
}

/* Sends the layout that is now in a slot. An empty slot is a first part without data. */
static void send_slot(ext_peer *peer, unsigned slot)
{
    const ext_layout *layout = ext_slots_get(peer->layouts_sent, slot);
    const size_t bytes = layout ? layout->bytes : 0;
    const int64_t extent = layout ? layout->extent : 0;
    size_t done = 0;

    do {
        const size_t size = ext_min(bytes - done, EXT_FRAGMENT_SIZE);
        const ext_record head = {.type = EXT_LAYOUT,
                                 .flags = (done ? 0 : EXT_FIRST) | (done + size == bytes ? EXT_LAST : 0),
                                 .data_size = (uint32_t)size,
                                 .value = slot};
        void *data = ext_channel_append(peer, &head, &extent);
        if (size)
            memcpy(data, (const char *)layout->nodes + done, size);
        done += size;
    } while (done < bytes);
}

static void recall_orphans(ext_peer *peer)
{
    for (unsigned slot = 0; ext_slots_drop_orphan(peer->layouts_sent, &slot);)
        send_slot(peer, slot);
}

void ext_channels_recall_orphans(void)
{
    ext_peers_visit(recall_orphans);
}

uint8_t ext_channel_share_layout(ext_peer *peer, ext_layout *layout)
{
    unsigned slot;
    if (ext_slots_find(peer->layouts_sent, layout, &slot))
        return (uint8_t)slot;
    if (ext_layout_is_large(layout))
        recall_orphans(peer);
    slot = ext_slots_assign(&peer->layouts_sent, layout);
    send_slot(peer, slot);
    return (uint8_t)slot;
}

void ext_channel_note_errands(ext_peer *peer)
{
    ext_list_add(&ext.channels->sending, &peer->sending);
}

/* ---- Sending ---- */

/* Lent data that is larger than a fragment is only offered, and the peer takes it straight to its place. Meanwhile it
 * has to keep whatever follows, so only small packets do. */
static bool transmit_by_ucx(ext_peer *peer, packet *out)
{
    enum { SMALL = 4096 };
    const bool offer = out->lent_size > EXT_FRAGMENT_SIZE;

    if (peer->sent - peer->packets_done >= MOST_IN_FLIGHT ||
        (peer->offers && !offer && out->size + out->lent_size > SMALL))
        return false;
    peer->offers += offer;
    ext.statistics.network_packets += !peer->same_host;
    out->envelope = (ext_envelope){.sender = ext.self->name, .sequence = peer->sent++};
    out->in_flight = ext_ucx_send(peer->endpoint, &out->envelope, sizeof out->envelope + (out->lent ? out->size : 0),
                                  out->lent ? out->lent : out->bytes, out->lent ? out->lent_size : out->size, offer);
    return true;
}

static bool transmit(ext_peer *peer, packet *out)
{
    if (peer->route == EXT_ROUTE_RING) {
        const struct iovec parts[2] = {{out->bytes, out->size}, {(void *)out->lent, out->lent_size}};
        if (!ext_ring_send(peer->segment->header, &peer->known_head, ext.self->name, parts))
            return false;
    } else if (peer->route == EXT_ROUTE_UCX) {
        if (!transmit_by_ucx(peer, out))
            return false;
    } else {
        ext_peer_check_reachable(peer);
        return peer->route == EXT_ROUTE_NONE;
    }
    ext.statistics.packets += peer != ext.self;
    return true;
}

static void retire_sent(ext_peer *peer)
{
    while (peer->first && peer->first != peer->next &&
           (!peer->first->in_flight || ext_ucx_sent(peer->first->in_flight))) {
        packet *done = peer->first;
        peer->first = done->next;
        peer->packets_done++;
        peer->offers -= peer->offers && done->lent_size > EXT_FRAGMENT_SIZE;
        if (done->returned)
            done->returned->done(done->returned);
        if (ext.channels->spare_count == SPARE_PACKETS || done->room > EXT_PACKET_SIZE) {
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
    if (!peer->first && ext_errands_are_done(&peer->errands))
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
        ext_log_record(true, peer, head, NULL);
        ext.statistics.packets += peer != ext.self;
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

void ext_channels_visit_sending(void (*each)(ext_peer *peer, void *argument), void *argument)
{
    EXT_LIST_FOREACH (node, &ext.channels->sending)
        each(EXT_CONTAINER(node, ext_peer, sending), argument);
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
        if (!peer->errands.is_taken)
            ext_errands_run(&peer->errands, peer->segment);
        ext_channel_send(peer);
    }
}

bool ext_channels_have_work(void)
{
    return !ext.segment->header || ext_ring_has_packet() || ext_errands_offered() || ext.ucx->worker ||
           ext_channels_sending();
}

/* ---- Start and stop ---- */

static const ext_ucx_handlers handlers = {.receive = ext_intake_from_ucx, .lost = ext_peer_lost};

void ext_channels_announce(void)
{
    ext_bootstrap_mark(ext_circle());
    if (!ext_launcher_exchanges_once() || ompi_proc_world_size() == 1)
        return;
    ext_channels_open();
    ext_peers_publish_early(handlers);
}

void ext_channels_open(void)
{
    if (ext.channels)
        return;
    ext_segments_open();
    ext_ucx_open();
    ext_peers_open();
    ext_intake_open();
    ext.channels = ext_zalloc(sizeof *ext.channels);
    ext_list_init(&ext.channels->sending);
}

int ext_channels_start(bool network, ext_recipient recipient)
{
    ext_intake_start(recipient);
    ext.networked |= network;
    return ext_peers_start(network, handlers);
}

void ext_channels_disconnect(bool all_came)
{
    ext_peers_disconnect(all_came);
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
    ext_slots_destroy(peer->layouts_sent);
}

void ext_channels_close(void)
{
    ext_ucx_close();
    ext_intake_close();
    ext_peers_visit(free_channel);
    ext_peers_close();
    ext_errands_close();
    ext_segments_close();
    free_packets(ext.channels->spares);
    free(ext.channels);
    ext.channels = NULL;
}
