/* Parking. The records of one origin for one window wait in a backlog, in order. Records that are not ordered
 * (see wire.h) wait only for the window's creation, in a backlog without an origin. */
#include "target/dispatch.h"

#include "base/report.h"
#include "origin/notice.h"
#include "origin/route.h"
#include "target/barrier.h"
#include "target/breakage.h"
#include "target/deadlock.h"
#include "target/serve.h"

#include <stdlib.h>

typedef struct parked {
    struct parked *next;
    ext_peer *from;
    ext_message message;
    char data[];
} parked;

/* The steps so far on a LOCK record. */
typedef struct {
    ext_attempt attempt;
    uint8_t hold;
} locking;

typedef struct backlog {
    ext_list siblings; /* the window's other backlogs; the table `by_window` has one of them */
    ext_list polled;   /* listed while its first record waits for a lock */
    uint64_t window;
    ext_peer *origin;
    parked *first, *last;
    unsigned locks; /* LOCK records in it */
    locking locking;
} backlog;

enum outcome { HANDLED, EARLY, LOCKED_OUT };

struct ext_backlogs {
    ext_map by_window, by_origin;
    ext_list polled;
    ext_map second_group; /* by the keys of `by_origin`: the origins that hold a lock as EXT_HOLD_SHARED_TOO */
};

void ext_dispatch_open(void)
{
    ext.backlogs = ext_zalloc(sizeof *ext.backlogs);
    ext_list_init(&ext.backlogs->polled);
    ext_breakages_open();
    ext_deadlocks_open();
}

static uint64_t origin_key(uint64_t window, const ext_peer *origin)
{
    return ext_mix(window + ext_mix(origin ? origin->name : 0)) | 1;
}

static backlog *find_backlog(uint64_t window, const ext_peer *origin)
{
    return origin && !origin->parked ? NULL : ext_map_pointer(&ext.backlogs->by_origin, origin_key(window, origin));
}

static enum outcome take_lock(ext_window *window, const ext_peer *origin, const ext_message *message, locking *steps)
{
    const ext_lock_body *body = &message->body.lock;
    const backlog *before = body->after ? find_backlog(body->after, origin) : NULL;

    if (message->head.flags & EXT_AWAITS_VERSION ? !ext_window_has_reached(window, body->gate)
                                                 : !ext_reached((uint32_t)window->fences, body->gate.fences))
        return EARLY;
    if (message->head.flags & EXT_EXCLUSIVE)
        steps->hold = EXT_HOLD_EXCLUSIVE;
    if ((before && before->locks) ||
        !ext_rwlock_try(&ext_window_control(window)->lock, &steps->hold, (int)message->head.value, &steps->attempt))
        return LOCKED_OUT;
    if (steps->hold == EXT_HOLD_SHARED_TOO)
        ext_map_set(&ext.backlogs->second_group, origin_key(ext_id_key(window->id), origin), 1);
    *steps = (locking){0};
    return HANDLED;
}

static void release_lock(ext_window *window, const ext_peer *origin, const ext_message *message)
{
    const uint64_t key = origin_key(ext_id_key(window->id), origin);
    enum ext_hold hold = message->head.flags & EXT_EXCLUSIVE ? EXT_HOLD_EXCLUSIVE : EXT_HOLD_SHARED;

    if (ext_map_get(&ext.backlogs->second_group, key)) {
        ext_map_erase(&ext.backlogs->second_group, key);
        hold = EXT_HOLD_SHARED_TOO;
    }
    ext_rwlock_release(&ext_window_control(window)->lock, hold, (int)message->head.value);
}

static void take_reply(ext_link *link, const ext_message *message)
{
    if (!link)
        return;
    if (message->head.type == EXT_ANSWER)
        ext_link_answered(link, message);
    else if (message->head.type == EXT_RESULT)
        ext_link_take_result(link, message);
    else if (message->head.type == EXT_CREDIT)
        ext_link_credit(link, message->head.value);
    else
        ext_link_take_fault(link, message);
}

static void take_post(ext_link *link, const ext_message *message)
{
    link->posts++;
    if (message->head.data_size)
        ext_link_learn(link, message->data);
}

static enum outcome handle_for_live(ext_window *window, ext_peer *from, const ext_message *message, locking *steps)
{
    const int rank = message->head.rank;

    if (rank < 0 || rank >= window->ranks)
        ext_fatal("rank %u sent a message about rank %d of a window of %d", ext_peer_rank(from), rank, window->ranks);
    switch (message->head.type) {
    case EXT_LOCK:
        return take_lock(window, from, message, steps);
    case EXT_UNLOCK:
        release_lock(window, from, message);
        break;
    case EXT_ACCESS:
        if (!ext_window_has_reached(window, message->body.access.gate))
            return EARLY;
        ext_serve_access(window, from, message);
        break;
    case EXT_ASK:
        if (message->head.flags & EXT_GATED && !ext_window_has_reached(window, message->body.ask))
            return EARLY;
        ext_serve_ask(window, from, message);
        break;
    case EXT_COMPLETE:
        ext_target_of(window)->missing_completes--;
        from->completes_owed--;
        break;
    case EXT_NOTE:
        break;
    case EXT_POST:
        take_post(ext_link_to(window, rank), message);
        break;
    case EXT_SIGNAL:
        if (window->hints.of[EXT_HINT_NO_LOCKS] && message->head.call == EXT_FOR_FREE)
            ext_no_locks_differs(from);
        ext_barrier_signalled(window, message);
        break;
    case EXT_ANNOUNCE:
        ext_announced(window, message);
        break;
    case EXT_BROKEN:
        ext_window_broken(window, from, message);
        break;
    default:
        take_reply(ext_link_find(window, rank), message);
    }
    return HANDLED;
}

static enum outcome handle(uint64_t key, ext_peer *from, const ext_message *message, locking *steps)
{
    ext_window *window = ext_window_find(key);

    if (EXT_UNLIKELY(message->head.type == EXT_PROBE)) {
        ext_take_probe(from, message);
        return HANDLED;
    }
    if (EXT_UNLIKELY(message->head.type == EXT_WORD)) {
        EXT_REPORT(record, NULL, from, message);
        return HANDLED;
    }
    if (EXT_LIKELY(window)) {
        const enum outcome outcome = window->broken ? HANDLED : handle_for_live(window, from, message, steps);
        if (outcome == HANDLED && !window->broken)
            EXT_ON(window, record, window, from, message);
        return outcome;
    }
    if (!ext_window_was_created(message->head.window))
        return EARLY;
    /* The window is freed. The sender is in error, but must not be left waiting. */
    if (message->head.type == EXT_ACCESS)
        ext_serve_access(NULL, from, message);
    else if (message->head.type == EXT_ASK)
        ext_serve_ask(NULL, from, message);
    else if (message->head.type == EXT_SIGNAL)
        ext_refuse_signal(from, message);
    return HANDLED;
}

static backlog *add_backlog(uint64_t window, ext_peer *origin)
{
    backlog *added = ext_zalloc(sizeof *added), *sibling = ext_map_pointer(&ext.backlogs->by_window, window);

    added->window = window;
    added->origin = origin;
    if (origin)
        origin->parked++;
    ext_map_set(&ext.backlogs->by_origin, origin_key(window, origin), (uintptr_t)added);
    if (sibling) {
        ext_list_add(&sibling->siblings, &added->siblings);
    } else {
        ext_list_init(&added->siblings);
        ext_map_set(&ext.backlogs->by_window, window, (uintptr_t)added);
    }
    return added;
}

static void remove_backlog(backlog *removed)
{
    if (ext_list_empty(&removed->siblings))
        ext_map_erase(&ext.backlogs->by_window, removed->window);
    else
        ext_map_set(&ext.backlogs->by_window, removed->window,
                    (uintptr_t)EXT_CONTAINER(removed->siblings.next, backlog, siblings));
    ext_map_erase(&ext.backlogs->by_origin, origin_key(removed->window, removed->origin));
    ext_list_remove(&removed->siblings);
    ext_list_remove(&removed->polled);
    if (removed->origin)
        removed->origin->parked--;
    free(removed);
}

static void park(backlog *in, ext_peer *from, const ext_message *message)
{
    parked *record = ext_alloc(sizeof *record + message->head.data_size);

    *record = (parked){.from = from, .message = *message};
    record->message.data = memcpy(record->data, message->data, message->head.data_size);
    ext_layout_retain(message->layout);
    *(in->first ? &in->last->next : &in->first) = record;
    in->last = record;
    in->locks += message->head.type == EXT_LOCK;
}

static void drop_first(backlog *from)
{
    parked *record = from->first;
    from->first = record->next;
    from->locks -= record->message.head.type == EXT_LOCK;
    ext_layout_release(record->message.layout);
    free(record);
}

void ext_dispatch(ext_peer *from, const ext_message *message)
{
    const uint64_t key = ext_id_key(message->head.window);
    ext_peer *origin = message->head.type <= EXT_COMPLETE ? from : NULL;
    backlog *waiting = origin ? find_backlog(key, origin) : NULL;

    if (EXT_LIKELY(!waiting)) {
        locking steps = {0};
        const enum outcome outcome = handle(key, from, message, &steps);
        if (EXT_LIKELY(outcome == HANDLED))
            return;
        waiting = find_backlog(key, origin);
        if (!waiting)
            waiting = add_backlog(key, origin);
        waiting->locking = steps;
        if (outcome == LOCKED_OUT)
            ext_list_add(&ext.backlogs->polled, &waiting->polled);
    }
    park(waiting, from, message);
}

void *ext_dispatch_place(ext_peer *from, const ext_message *message)
{
    const uint64_t key = ext_id_key(message->head.window);
    const ext_window *window = ext_window_find(key);

    if (!window || window->broken)
        return NULL;
    if (message->head.type == EXT_RESULT) {
        const ext_link *link = ext_link_find(window, message->head.rank);
        return link ? ext_link_place_result(link, message) : NULL;
    }
    return message->head.type == EXT_ACCESS && !find_backlog(key, from) &&
                   ext_window_has_reached(window, message->body.access.gate)
               ? ext_place_access(window, message)
               : NULL;
}

static void replay(backlog *waiting)
{
    for (; waiting->first; drop_first(waiting)) {
        const enum outcome outcome =
            handle(waiting->window, waiting->first->from, &waiting->first->message, &waiting->locking);
        if (outcome == EARLY)
            ext_list_remove(&waiting->polled);
        else if (outcome == LOCKED_OUT)
            ext_list_add(&ext.backlogs->polled, &waiting->polled);
        if (outcome != HANDLED)
            return;
    }
    remove_backlog(waiting);
}

void ext_dispatch_resume(ext_id id)
{
    backlog *next = ext.backlogs->by_window.used ? ext_map_pointer(&ext.backlogs->by_window, ext_id_key(id)) : NULL;
    if (!next)
        return;
    const backlog *last = EXT_CONTAINER(next->siblings.prev, backlog, siblings);
    for (bool done = false; !done;) {
        backlog *current = next;
        done = current == last;
        next = EXT_CONTAINER(current->siblings.next, backlog, siblings);
        replay(current);
    }
}

bool ext_dispatch_awaits_locks(void)
{
    return !ext_list_empty(&ext.backlogs->polled);
}

void ext_dispatch_retry_locks(void)
{
    EXT_LIST_FOREACH (node, &ext.backlogs->polled)
        replay(EXT_CONTAINER(node, backlog, polled));
}

bool ext_dispatch_holds_early(ext_id window, const ext_peer *origin)
{
    const backlog *waiting = find_backlog(ext_id_key(window), origin);
    return waiting && !ext_listed(&waiting->polled);
}

void ext_dispatch_close(void)
{
    while (ext.backlogs->by_origin.used) {
        backlog *left = (backlog *)(uintptr_t)ext_map_next(&ext.backlogs->by_origin, NULL)->value;
        while (left->first)
            drop_first(left);
        remove_backlog(left);
    }
    ext_map_clear(&ext.backlogs->by_origin);
    ext_map_clear(&ext.backlogs->by_window);
    ext_map_clear(&ext.backlogs->second_group);
    free(ext.backlogs);
    ext_deadlocks_close();
    ext_breakages_close();
}
