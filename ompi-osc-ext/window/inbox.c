/* Each origin that has notified has a queue here, and those that aren't empty take turns. An origin may have only so
 * many notifications untaken, so each one that is taken is credited to it: in its lane, or else by a CREDIT. */
#include "window/inbox.h"

#include "window/window.h"

#include <stdlib.h>

enum {
    WATCHED = 8,           /* lanes */
    FIRST_CAPACITY = 16,   /* of a queue */
    TAKES_PER_COLLECT = 16 /* while others lie ready; a look at a lane takes a cache line from its origin */
};

typedef struct {
    ext_list turn; /* listed while the queue is not empty */
    ext_notice *queue;
    uint32_t capacity; /* 0 or a power of two */
    uint32_t first, length;
    int rank;
    ext_peer *peer;
    ext_lane *lane;    /* NULL for an origin that does not map this rank's segment */
    uint32_t read;     /* from the lane */
    uint32_t returned; /* notifications that are taken or refused */
    uint32_t credited; /* those of them that CREDITs have told of */
} source;

struct ext_inbox {
    ext_window *window;
    ext_list turns;
    unsigned takes;
    unsigned watched_count, next_watched;
    source *watched[WATCHED];
    ext_block lanes;
    ext_map sources; /* by the origin's name */
};

int ext_inbox_create(ext_window *window)
{
    const ext_family *family = window->family;
    const int count = family->spans_jobs ? window->ranks : family->neighbour_count + 1;
    const size_t size = ext_lanes_size((size_t)count);
    ext_block lanes;

    const int error = ext_pool_take(EXT_FROM_SEGMENT_UNTOUCHED, size, _Alignof(ext_lanes), true, &lanes);
    if (error)
        return EXT_ERROR(MPI_ERR_NO_MEM, "cannot get %zu bytes of memory for a window's arrivals: %s. %s", size,
                         strerror(error), ext_segment_advice(error));
    ext_inbox *inbox = window->inbox = ext_alloc(sizeof *inbox);
    *inbox = (ext_inbox){.window = window, .lanes = lanes};
    ext_list_init(&inbox->turns);
    ext_inbox_lanes(inbox)->count = (uint32_t)count;
    window->own.has_arrivals = true;
    window->own.notifications = ext_pool_reference(lanes.address, size);
    return MPI_SUCCESS;
}

ext_block ext_inbox_destroy(ext_inbox *inbox)
{
    if (!inbox)
        return (ext_block){0};
    const ext_block lanes = inbox->lanes;
    atomic_store_explicit(&ext_inbox_lanes(inbox)->abandoned, true, memory_order_relaxed);
    EXT_MAP_FOREACH (slot, &inbox->sources) {
        source *each = (source *)(uintptr_t)slot->value;
        free(each->queue);
        free(each);
    }
    ext_map_clear(&inbox->sources);
    free(inbox);
    return lanes;
}

ext_lanes *ext_inbox_lanes(const ext_inbox *inbox)
{
    return inbox->lanes.address;
}

/* ---- The queues ---- */

static source *source_named(ext_inbox *inbox, ext_name name)
{
    source *found = ext_map_pointer(&inbox->sources, name);
    if (EXT_LIKELY(found))
        return found;
    found = ext_alloc(sizeof *found);
    *found = (source){.rank = ext_window_rank_of(inbox->window, name), .peer = ext_peer_named(name)};
    if (found->rank < 0)
        ext_fatal("rank %u notified a window that it is not in", ext_peer_rank(found->peer));
    ext_map_set(&inbox->sources, name, (uintptr_t)found);
    return found;
}

/* For a full queue. The part that had wrapped round moves behind the rest. */
EXT_OUT_OF_LINE static void grow(source *from)
{
    const uint32_t before = from->capacity;

    from->capacity = before ? 2 * before : FIRST_CAPACITY;
    from->queue = ext_realloc(from->queue, from->capacity * sizeof *from->queue);
    memcpy(from->queue + before, from->queue, from->first * sizeof *from->queue);
}

EXT_INLINE void enter(ext_inbox *inbox, source *from, const ext_notice *notice)
{
    EXT_ASSERT((uint32_t)notice->counter < inbox->window->own.counter_count);
    ext_counter *counter = (ext_counter *)inbox->window->counters.address + notice->counter;

    if (EXT_UNLIKELY(from->length == from->capacity))
        grow(from);
    from->queue[(from->first + from->length++) & (from->capacity - 1)] = *notice;
    ext_list_add(&inbox->turns, &from->turn);
    atomic_store_explicit(&counter->value, ext_counter_value(counter) + 1, memory_order_relaxed);
}

/* A CREDIT is worth a message when it is large, or when the origin has used up all that it was given. */
static void credit(const ext_inbox *inbox, source *to)
{
    const uint32_t due = to->returned - to->credited;

    if (to->lane) {
        atomic_store_explicit(&to->lane->credited, to->returned, memory_order_release);
    } else if (due >= EXT_MOST_UNTAKEN / 2 || (due && due + to->length >= EXT_MOST_UNTAKEN)) {
        ext_record head = ext_window_record(inbox->window, EXT_CREDIT, inbox->window->rank);
        head.value = due;
        to->credited = to->returned;
        ext_channel_signal(to->peer, &head);
    }
}

/* ---- The lanes ---- */

/* It ends, because the origin gets no credit meanwhile. */
EXT_INLINE void read_lane(ext_inbox *inbox, source *from)
{
    for (const ext_notice *notice; (notice = ext_lane_next(from->lane, from->read)); from->read++)
        enter(inbox, from, notice);
}

/* It takes the place of the one that has been watched longest. */
static void watch(ext_inbox *inbox, ext_lane *lane)
{
    source **place = &inbox->watched[inbox->next_watched++ % WATCHED];

    if (*place) {
        ext_lane_unwatch((*place)->lane);
        read_lane(inbox, *place);
    } else {
        inbox->watched_count++;
    }
    *place = source_named(inbox, ext_window_name(inbox->window, lane->rank));
    (*place)->lane = lane;
}

EXT_OUT_OF_LINE static void answer_bell(ext_inbox *inbox)
{
    ext_lanes *lanes = ext_inbox_lanes(inbox);

    for (uint32_t number = atomic_exchange_explicit(&lanes->bell, 0, memory_order_acquire); number;) {
        ext_lane *lane = &lanes->each[number - 1];
        number = lane->below;
        watch(inbox, lane);
    }
}

void ext_inbox_collect(ext_inbox *inbox)
{
    if (EXT_UNLIKELY(atomic_load_explicit(&ext_inbox_lanes(inbox)->bell, memory_order_relaxed)))
        answer_bell(inbox);
    for (unsigned i = 0; i < inbox->watched_count; i++)
        read_lane(inbox, inbox->watched[i]);
}

/* ---- In and out ---- */

/* An origin on this host may have used its lane before. It does not do so again until it has heard that its records
 * have taken effect, which keeps its arrivals in order. */
void ext_inbox_receive(ext_inbox *inbox, ext_peer *origin, const ext_notice *notice)
{
    ext_inbox_collect(inbox);
    source *from = source_named(inbox, origin->name);
    if (notice)
        enter(inbox, from, notice);
    else
        from->returned++;
    credit(inbox, from);
}

int ext_inbox_take(ext_inbox *inbox, ext_notice *notice)
{
    if (ext_list_empty(&inbox->turns) || ++inbox->takes % TAKES_PER_COLLECT == 0)
        ext_inbox_collect(inbox);
    if (ext_list_empty(&inbox->turns))
        return -1;
    source *from = EXT_CONTAINER(inbox->turns.next, source, turn);
    *notice = from->queue[from->first];
    from->first = (from->first + 1) & (from->capacity - 1);
    ext_list_remove(&from->turn);
    if (--from->length)
        ext_list_add(&inbox->turns, &from->turn);
    from->returned++;
    credit(inbox, from);
    return from->rank;
}
