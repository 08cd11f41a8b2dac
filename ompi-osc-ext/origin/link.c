/* The table of a window's links, and how an origin gets to know a target. */
#include "origin/link.h"

#include "origin/debt.h"
#include "origin/event.h"
#include "origin/keys.h"
#include "window/memory.h"

#include <stdlib.h>

typedef _Atomic(ext_link *) slot;

/* Stands for the control block of a target that has freed the window. */
static const ext_control vanished = {.fences = UINT64_MAX};

void ext_origins_open(void)
{
    ext_traffic_open();
    ext_ops_open();
    ext_requests_open();
    ext_debts_open();
    ext_observers_open();
}

void ext_origins_close(void)
{
    ext_observers_close();
    ext_debts_close();
    ext_requests_close();
    ext_ops_close();
    ext_traffic_close();
}

/* ---- The table ---- */

void ext_origin_init(ext_window *window)
{
    ext_origin *origin = memset(ext_origin_of(window), 0, offsetof(ext_origin, rooms));

    atomic_init(&origin->links, origin->first_links);
    atomic_init(&origin->mask, EXT_LENGTH(origin->first_links) - 1);
    ext_list_init(&origin->busy);
    ext_list_init(&origin->in_epoch);
}

static void file_link(slot *links, uint32_t mask, ext_link *link)
{
    uint32_t at = ext_link_home(link->rank);
    while (links[at & mask])
        at++;
    atomic_store_explicit(&links[at & mask], link, memory_order_release);
}

static void grow_table(ext_origin *origin)
{
    slot *old = origin->links;
    const uint32_t size = 2 * (origin->mask + 1);
    slot *links = ext_zalloc(((size_t)size + 1) * sizeof *links);

    atomic_init(&links[size], (ext_link *)old);
    for (uint32_t i = 0; i < size / 2; i++)
        if (old[i])
            file_link(links, size - 1, old[i]);
    origin->links = links;
    origin->mask = size - 1;
}

ext_link *ext_link_add(ext_window *window, int rank)
{
    ext_origin *origin = ext_origin_of(window);
    ext_link *link =
        origin->count < EXT_LENGTH(origin->rooms) ? &origin->rooms[origin->count] : ext_alloc(sizeof *link);

    EXT_ASSERT(rank >= 0 && rank < window->ranks);
    *link = (ext_link){
        .rank = rank, .work = &ext_no_work, .window = window, .peer = ext_peer_named(ext_window_name(window, rank))};
    link->peer->links++;
    if (4 * (uint64_t)++origin->count > 3 * ((uint64_t)origin->mask + 1))
        grow_table(origin);
    file_link(origin->links, origin->mask, link);
    return link;
}

void ext_links_visit(ext_window *window, void (*each)(ext_link *link, void *argument), void *argument)
{
    const ext_origin *origin = ext_origin_of(window);
    for (uint32_t i = 0; origin->count && i <= origin->mask; i++)
        if (origin->links[i])
            each(origin->links[i], argument);
}

static void destroy_link(ext_link *link, void *argument)
{
    const ext_origin *origin = argument;

    link->peer->links--;
    ext_link_end_work(link);
    if (link->loaded && !link->window->common)
        ext_window_return(link->base, link->descriptor.size);
    ext_view_release(&link->memory_view);
    ext_view_release(&link->notifications_view);
    ext_keys_destroy(link);
    if ((uintptr_t)link - (uintptr_t)origin->rooms >= sizeof origin->rooms)
        free(link);
}

void ext_origin_destroy(ext_window *window)
{
    ext_origin *origin = ext_origin_of(window);
    size_t size = origin->mask + 1;

    ext_links_visit(window, destroy_link, origin);
    for (slot *links = origin->links, *older; links != origin->first_links; links = older, size /= 2) {
        older = (slot *)links[size];
        free(links);
    }
}

/* ---- What the origin knows ---- */

bool ext_link_place(ext_link *link)
{
    const ext_window *window = link->window;
    ext_peer *peer = link->peer;

    if (link->placed || peer->route == EXT_ROUTE_UNKNOWN)
        return link->placed;
    if (peer == ext.self) {
        link->control = ext_window_control(window);
    } else if (peer->ended) {
        link->control = (ext_control *)&vanished;
    } else if (peer->route == EXT_ROUTE_NONE) {
        ext_peer_check_reachable(peer);
        if (peer->endpoint)
            ext_fatal("rank %u, which shares a window with this one, has exited", ext_peer_rank(peer));
        return false; /* it has no segment, so its creation failed; its BROKEN will end the wait */
    } else if (peer->route == EXT_ROUTE_RING || window->flavor == MPI_WIN_FLAVOR_SHARED) {
        if (!peer->segment)
            ext_fatal("a shared window needs the memory of rank %u, which cannot be mapped", ext_peer_rank(peer));
        ext_control *control = (ext_control *)&vanished;
        const enum ext_presence presence = ext_directory_find(peer->segment, window->id, &control);
        if (presence == EXT_NOT_YET || presence == EXT_FAILED)
            return false;
        link->control = control;
    }
    if (link->control) {
        link->descriptor.version = 0; /* one that came by message has no mapping */
        link->accumulate_locks = peer->segment ? &peer->segment->header->accumulate_locks : NULL;
    }
    link->placed = true;
    return true;
}

bool ext_link_gone(const ext_link *link)
{
    return link->control == &vanished;
}

static void map_own_part(ext_link *link)
{
    ext_window *window = link->window;
    link->base = window->regions || window->own.domain == EXT_DOMAIN_DEVICE ? NULL : (char *)window->own.address;
    if (!window->inbox)
        link->counters = window->counters.address;
    ext_keys_expire(link);
}

static void map_part(ext_link *link)
{
    const ext_window *window = link->window;
    const ext_descriptor *part = &link->descriptor;
    ext_segment *segment = link->peer->segment;
    const bool must_map = window->flavor == MPI_WIN_FLAVOR_SHARED || part->domain != EXT_DOMAIN_LOCK || link->loaded;

    link->base = NULL;
    if (window->common)
        link->base = window->common + part->memory;
    else if (part->memory && part->size)
        link->base = (must_map ? ext_segment_map : ext_segment_map_if_room)(segment, part->memory, part->size,
                                                                            &link->memory_view);
    if (part->counter_count && !part->has_arrivals)
        link->counters = ext_segment_map(segment, part->notifications, part->counter_count * sizeof(ext_counter),
                                         &link->notifications_view);
}

void ext_link_check_presence(ext_link *link)
{
    if (!link->window->hints.of[EXT_HINT_NO_LOCKS] || !link->control || ext_link_gone(link) || link->peer == ext.self ||
        ext_directory_find(link->peer->segment, link->window->id, &link->control) != EXT_GONE)
        return;
    link->control = (ext_control *)&vanished;
    link->descriptor = EXT_GONE_DESCRIPTOR;
    link->base = NULL;
}

static bool read_descriptor(ext_link *link)
{
    ext_descriptor read = EXT_GONE_DESCRIPTOR;

    if (!ext_link_gone(link) && !ext_control_read(link->control, link->window->own.version, &read)) {
        ext_link_check_presence(link);
        return false;
    }
    link->descriptor = read;
    if (link->peer == ext.self) {
        map_own_part(link);
    } else {
        ext.statistics.descriptor_fetches++;
        map_part(link);
    }
    return true;
}

bool ext_link_describe(ext_link *link)
{
    if (!ext_link_place(link))
        return false;
    if (ext_link_described(link))
        return true;
    if (link->control)
        return read_descriptor(link);
    ext_link_seek_confirmation(link);
    return false;
}

bool ext_link_behind(ext_link *link)
{
    const ext_window *window = link->window;
    return window->own.version > 1 && window->flavor == MPI_WIN_FLAVOR_CREATE && !ext_link_described(link) &&
           !(ext_link_place(link) && link->control && read_descriptor(link));
}

ext_region_tree *ext_link_region_tree(const ext_link *link)
{
    return link->peer == ext.self
               ? link->window->regions->tree.address
               : ext_segment_map_for_good(link->peer->segment, link->descriptor.memory, sizeof(ext_region_tree));
}

void ext_link_learn(ext_link *link, const void *descriptor)
{
    ext_descriptor learnt;
    memcpy(&learnt, descriptor, sizeof learnt);
    if (link->control || learnt.version <= link->descriptor.version)
        return;
    ext_keys_expire(link);
    link->descriptor = learnt;
}

/* ---- Asking ---- */

static void *append_ask(ext_link *link, unsigned flags, uint32_t data_size)
{
    ext_work *work = ext_link_work(link);
    ext_record head = ext_link_record(link, EXT_ASK);
    const ext_gate gate = ext_window_gate(link->window);

    head.flags = (uint8_t)flags;
    head.data_size = data_size;
    work->sent.asks.begun++;
    work->sent.unconfirmed = work->sent.unverified = link->unlock_sent = false;
    return ext_channel_append(link->peer, &head, &gate);
}

void ext_link_ask(ext_link *link, unsigned flags)
{
    append_ask(link, flags, 0);
}

void ext_link_ask_about(ext_link *link, unsigned flags, uint64_t address)
{
    memcpy(append_ask(link, flags, sizeof address), &address, sizeof address);
}

bool ext_link_confirmed(ext_link *link)
{
    return ext_link_described(link) && link->lock != EXT_LOCK_SENT && ext_link_past_fence(link);
}

void ext_link_seek_confirmation(ext_link *link)
{
    if (ext_link_has(link, EXT_OUT_ANSWERS))
        return;
    ext.statistics.descriptor_fetches += !ext_link_described(link);
    ext_link_ask(link, EXT_GATED);
    ext_channel_send(link->peer);
}

void ext_link_answered(ext_link *link, const ext_message *answer)
{
    const ext_answer_body *body = &answer->body.answer;

    if (!ext_link_has(link, EXT_OUT_ANSWERS))
        return;
    ext_link_work(link)->sent.asks.ended++;
    ext_lock_answered(link);
    if (body->fences > link->fences)
        link->fences = body->fences;
    ext_link_learn(link, &body->descriptor);
    if (answer->head.flags & (EXT_WANT_KEY | EXT_WANT_AREA))
        ext_keys_learn(link, answer);
}
