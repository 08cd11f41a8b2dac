/* How an origin gets to know a target, and takes its lock. */
#include "origin/link.h"

#include "base/report.h"
#include "base/settings.h"
#include "base/wait.h"

#include <stdlib.h>

_Static_assert(sizeof(ext_link) <= sizeof(ext_link_room), "a link fits its room in the window");

const ext_work ext_no_work;

void ext_links_open(void)
{
    ext.traffic = ext_zalloc(sizeof *ext.traffic);
    ext_list_init(&ext.traffic->stalled);
}

/* Stands for the control block of a target that has freed the window. */
static ext_control vanished = {.fences = UINT64_MAX};

static void file_link(ext_window *window, ext_link *link)
{
    uint32_t at = ext_link_home(window, link->rank);
    while (window->links[at])
        at = (at + 1) & window->link_mask;
    window->links[at] = link;
}

static void grow_table(ext_window *window)
{
    ext_link **old = window->links;
    const uint32_t old_size = window->link_mask + 1;

    window->links = ext_zalloc(2 * (size_t)old_size * sizeof(ext_link *));
    window->link_mask = 2 * old_size - 1;
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i])
            file_link(window, old[i]);
    if (old != window->first_links)
        free(old);
}

ext_link *ext_link_add(ext_window *window, int rank)
{
    ext_link *link = window->link_count < EXT_LENGTH(window->rooms) ? (void *)&window->rooms[window->link_count]
                                                                    : ext_alloc(sizeof *link);
    *link = (ext_link){
        .rank = rank, .work = &ext_no_work, .window = window, .peer = ext_peer_named(ext_window_name(window, rank))};
    link->peer->links++;
    if (4 * (uint64_t)++window->link_count > 3 * ((uint64_t)window->link_mask + 1))
        grow_table(window);
    file_link(window, link);
    return link;
}

void ext_links_visit(ext_window *window, void (*each)(ext_link *link))
{
    for (uint32_t i = 0; i <= window->link_mask; i++)
        if (window->links[i])
            each(window->links[i]);
}

ext_work *ext_link_begin_work(ext_link *link)
{
    ext_work *work = ext.traffic->spare_work ? ext.traffic->spare_work : ext_zalloc(sizeof *work);
    ext.traffic->spare_work = (ext_work *)work->link;
    *work = ext_no_work;
    work->link = link;
    link->work = work;
    ext_list_add(&link->window->busy, &work->busy);
    return work;
}

static void end_work(ext_link *link)
{
    ext_work *work = ext_link_work(link);
    ext_list_remove(&work->busy);
    ext_list_remove(&work->stalled);
    work->link = (ext_link *)ext.traffic->spare_work;
    ext.traffic->spare_work = work;
    link->work = &ext_no_work;
}

bool ext_link_try_idle(ext_link *link)
{
    const ext_work *work = link->work;
    if (work->queue || work->fetches || work->asked != work->answered || work->pending || work->quiescing ||
        work->error || work->unconfirmed || work->unflushed || work->has_errands || link->lock == EXT_LOCK_WANTED)
        return false;
    if (ext_link_busy(link))
        end_work(link);
    return true;
}

void ext_links_close(void)
{
    while (ext.traffic->spare_work) {
        ext_work *next = (ext_work *)ext.traffic->spare_work->link;
        free(ext.traffic->spare_work);
        ext.traffic->spare_work = next;
    }
    free(ext.traffic);
}

static void destroy_link(ext_link *link)
{
    link->peer->links--;
    if (ext_link_busy(link))
        end_work(link);
    ext_view_release(&link->memory_view);
    ext_view_release(&link->counters_view);
    ext_ucx_forget(link->key);
    if ((uintptr_t)link - (uintptr_t)link->window->rooms >= sizeof link->window->rooms)
        free(link);
}

void ext_links_destroy(ext_window *window)
{
    ext_links_visit(window, destroy_link);
    if (window->links != window->first_links)
        free(window->links);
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
        link->control = &vanished;
    } else if (peer->route == EXT_ROUTE_NONE) {
        ext_peer_check_reachable(peer);
        if (peer->endpoint)
            ext_fatal("rank %u, which shares a window with this one, has exited", ext_peer_rank(peer));
        return false; /* it has no segment, so its creation failed; its BROKEN will end the wait */
    } else if (peer->route == EXT_ROUTE_RING || window->flavor == MPI_WIN_FLAVOR_SHARED) {
        if (!peer->segment)
            ext_fatal("a shared window needs the memory of rank %u, which cannot be mapped", ext_peer_rank(peer));
        ext_control *control = &vanished;
        const enum ext_presence presence = ext_directory_find(peer->segment, window->id, &control);
        if (presence == EXT_NOT_YET || presence == EXT_FAILED)
            return false;
        link->control = control;
    }
    if (link->control) {
        link->descriptor.version = 0; /* one that came by message has no mapping */
        link->accumulate_lock = peer->segment ? &peer->segment->header->accumulate_lock : NULL;
    }
    link->placed = true;
    return true;
}

static void drop_key(ext_link *link)
{
    ext_ucx_forget(link->key);
    link->key = NULL;
    link->key_known = false;
}

static void map_own_part(ext_link *link)
{
    ext_window *window = link->window;
    link->base = window->flavor == MPI_WIN_FLAVOR_DYNAMIC ? NULL : (char *)window->own.address;
    link->counters = window->counters.address;
    drop_key(link);
    if (window->own.domain == EXT_DOMAIN_NIC) {
        ext_peer_connect_self();
        link->key = ext_ucx_unpack(ext.self->endpoint, ext_window_registration(window, ext.self)->key);
        link->key_known = true;
    }
}

static void map_part(ext_link *link)
{
    const ext_window *window = link->window;
    const ext_descriptor *part = &link->descriptor;
    ext_segment *segment = link->peer->segment;

    link->base = NULL;
    if (window->common)
        link->base = window->common + part->memory;
    else if (part->memory && part->size)
        link->base = ext_segment_map(segment, part->memory, part->size, &link->memory_view);
    if (part->counter_count)
        link->counters =
            ext_segment_map(segment, part->counters, part->counter_count * sizeof(ext_counter), &link->counters_view);
}

void ext_link_check_presence(ext_link *link)
{
    if (!link->window->hints.of[EXT_HINT_NO_LOCKS] || !link->control || link->control == &vanished ||
        link->peer == ext.self || ext_directory_find(link->peer->segment, link->window->id, &link->control) != EXT_GONE)
        return;
    link->control = &vanished;
    link->descriptor = EXT_GONE_DESCRIPTOR;
    link->base = NULL;
}

static bool read_descriptor(ext_link *link)
{
    ext_descriptor read = EXT_GONE_DESCRIPTOR;

    if (link->control != &vanished && !ext_control_read(link->control, link->window->own.version, &read)) {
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
    /* While UCX still uses the old key, the descriptor is left to be asked for again. */
    if (link->control || learnt.version <= link->descriptor.version || (link->key && link->work->pending))
        return;
    drop_key(link);
    link->descriptor = learnt;
}

bool ext_link_wants_key(const ext_link *link)
{
    const int flavor = link->window->flavor;
    if (link->control || flavor == MPI_WIN_FLAVOR_DYNAMIC || ext_settings.ucx_rma == EXT_UCX_RMA_NEVER ||
        (link->key_known && ext_link_described(link)))
        return false;
    return ext_settings.ucx_rma == EXT_UCX_RMA_ALWAYS || ext.ucx->has_rdma ||
           (link->peer->same_host && flavor == MPI_WIN_FLAVOR_ALLOCATE) || link->descriptor.domain == EXT_DOMAIN_NIC;
}

void ext_link_ask(ext_link *link, unsigned flags)
{
    ext_record head = ext_link_record(link, EXT_ASK);
    const ext_gate gate = ext_window_gate(link->window);

    head.flags = (uint8_t)flags;
    ext_channel_append(link->peer, &head, &gate);
    ext_link_work(link)->asked++;
    ext_link_work(link)->unconfirmed = false;
    ext_link_work(link)->unchecked = false;
}

void ext_link_seek_confirmation(ext_link *link)
{
    if (link->work->asked != link->work->answered)
        return;
    ext.statistics.descriptor_fetches += !ext_link_described(link);
    ext_link_ask(link, EXT_GATED | (ext_link_wants_key(link) ? EXT_WANT_KEY : 0));
    ext_channel_send(link->peer);
}

void ext_link_answered(ext_link *link, const ext_message *answer)
{
    const ext_answer_body *body = &answer->body.answer;

    if (link->work->asked == link->work->answered)
        return;
    ext_link_work(link)->answered++;
    if (link->lock == EXT_LOCK_SENT && ext_reached(link->work->answered, link->work->granted_by))
        link->lock = EXT_LOCK_HELD;
    if (body->fences > link->fences)
        link->fences = body->fences;
    ext_link_learn(link, &body->descriptor);
    if (answer->head.flags & EXT_WANT_KEY && !link->key_known && link->descriptor.version == body->descriptor.version) {
        link->key = answer->head.data_size ? ext_ucx_unpack(link->peer->endpoint, answer->data) : NULL;
        link->key_known = true;
    }
}

/* ---- Locks ---- */

static ext_link *predecessor(const ext_link *link)
{
    const ext_window *window = link->work->after_key ? ext_window_find(link->work->after_key) : NULL;
    return window && !window->broken ? ext_link_find(window, link->work->after_rank) : NULL;
}

/* The answers for the members before it come in the same packet, and save each a round trip later. */
void ext_link_seek_grant(ext_link *link)
{
    for (; link && link->lock == EXT_LOCK_SENT && !ext_reached(link->work->asked, link->work->granted_by);
         link = predecessor(link))
        ext_link_ask(link, 0);
}

static bool predecessor_waits(const ext_link *link)
{
    ext_link *before = predecessor(link);
    if (!before)
        return false;
    ext_link_wake_lock(before);
    if (before->lock != EXT_LOCK_SENT || !link->control)
        return before->lock == EXT_LOCK_WANTED;
    /* Only the target can keep a sent lock in order with the next, and it never hears of this one. */
    ext_link_seek_grant(before);
    return true;
}

static void send_lock(ext_link *link, bool for_operation)
{
    ext_record head = ext_link_record(link, EXT_LOCK);
    const ext_lock_body body = {.gate = ext_window_gate(link->window), .after = link->work->after_key};

    head.flags = (link->exclusive ? EXT_EXCLUSIVE : 0) | (for_operation ? EXT_AWAITS_VERSION : 0);
    ext_channel_append(link->peer, &head, &body);
    link->lock = EXT_LOCK_SENT;
    ext_link_work(link)->granted_by = link->work->asked + 1;
    ext_link_work(link)->unconfirmed = true;
}

bool ext_link_behind(ext_link *link)
{
    const ext_window *window = link->window;
    return window->own.version > 1 && window->flavor == MPI_WIN_FLAVOR_CREATE && !ext_link_described(link) &&
           !(ext_link_place(link) && link->control && read_descriptor(link));
}

void ext_link_wake_lock(ext_link *link)
{
    for (; link && link->work->dormant; link = predecessor(link)) {
        ext_link_work(link)->dormant = false;
        ext_list_add(&ext.traffic->stalled, &ext_link_work(link)->stalled);
    }
}

bool ext_link_take_lock(ext_link *link, bool for_operation)
{
    if (!ext_link_place(link))
        return false;
    /* A target on another host holds the lock back itself, but not the locks before it. */
    if (for_operation && (link->control || link->work->after_key) && ext_link_behind(link) && !ext_link_describe(link))
        return false;
    ext_link_wake_lock(link);
    if (predecessor_waits(link))
        return false;
    if (!link->control)
        send_lock(link, for_operation);
    else if (link->control == &vanished)
        link->lock = EXT_LOCK_ASSERTED;
    else if (ext_link_passed(link) &&
             ext_rwlock_try(&link->control->lock, link->exclusive, &ext_link_work(link)->attempt))
        link->lock = EXT_LOCK_HELD;
    return link->lock != EXT_LOCK_WANTED;
}

void ext_link_want_lock(ext_link *link, bool exclusive, enum ext_lock_mode mode, const ext_link *after)
{
    const bool asserted = mode == EXT_SEEK_NEVER || link->window->broken; /* the unlock reports that */

    ext_list_add(&link->window->in_epoch, &link->in_epoch);
    link->lock = asserted ? EXT_LOCK_ASSERTED : EXT_LOCK_WANTED;
    link->exclusive = exclusive;
    if (asserted)
        return;
    if (mode == EXT_SEEK_NOW && !after && ext_link_place(link) && link->control && link->control != &vanished &&
        ext_link_passed(link) && ext_rwlock_try_now(&link->control->lock, exclusive)) {
        link->lock = EXT_LOCK_HELD;
        return;
    }
    ext_work *work = ext_link_work(link);
    work->attempt = (ext_attempt){0};
    work->after_key = after ? ext_id_key(after->window->id) : 0;
    work->after_rank = after ? after->rank : 0;
    work->dormant = mode == EXT_SEEK_LATER;
    if (work->dormant)
        return;
    if (!ext_link_take_lock(link, false))
        ext_list_add(&ext.traffic->stalled, &work->stalled);
    else
        ext_link_try_idle(link);
}

/* NULL unless the member is in the lock_all of `combined`, and has the peer. */
static ext_link *joining_link(const ext_window *combined, int member, const ext_peer *peer)
{
    ext_window *window = combined->partners[member];
    const int rank = window->locked_with == combined ? ext_window_rank_of(window, peer->name) : -1;
    return rank < 0 ? NULL : ext_link_to(window, rank);
}

void ext_link_join_lock_all(ext_link *link)
{
    const ext_window *combined = link->window->locked_with;
    enum ext_lock_mode mode = link->window->unchecked ? EXT_SEEK_NEVER
                              : ext_link_behind(link) ? EXT_SEEK_LATER
                                                      : EXT_SEEK_NOW;
    const ext_link *previous = NULL;

    if (!combined || mode == EXT_SEEK_NEVER) {
        ext_link_want_lock(link, false, mode, NULL);
        return;
    }
    for (int i = 0; i < combined->partner_count; i++) {
        ext_link *next = joining_link(combined, i, link->peer);
        if (next && ext_link_behind(next))
            mode = EXT_SEEK_LATER;
    }
    for (int i = 0; i < combined->partner_count; i++) {
        ext_link *next = joining_link(combined, i, link->peer);
        if (next && next->lock == EXT_UNLOCKED)
            ext_link_want_lock(next, false, mode, previous);
        previous = next ? next : previous;
    }
}

bool ext_link_posted_soon(const ext_link *link)
{
    enum { POLLS = 48 };
    for (int polls = ext.guard.networked ? 0 : POLLS; polls && !link->posts; polls--)
        ext.guard.poll();
    return link->posts;
}

bool ext_link_open(ext_link *link)
{
    if (link->lock == EXT_LOCK_WANTED)
        return ext_link_take_lock(link, true);
    if (link->window->access == EXT_IN_START && !link->window->unchecked && !link->posts)
        return false;
    return ext_link_place(link);
}
