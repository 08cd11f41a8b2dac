/* How arrivals pass from the origins on a host to their target. The target's segment has room for a lane from each, and
 * an origin claims one at its first notification. Pages come only as lanes are written.
 *
 * The target watches a few lanes. An origin that writes to one that is not watched rings the bell, which puts the lane
 * on a stack. So the target finds what is new without visiting the lanes of all origins. */
#ifndef EXT_WINDOW_LANES_H
#define EXT_WINDOW_LANES_H

#include "transport/shm/segment.h"

/* Of one origin's arrivals, by whatever path. Its further notified operations queue. */
enum { EXT_MOST_UNTAKEN = 2048 };

/* An arrival without its origin. */
typedef struct {
    int64_t displacement;
    uint64_t bytes;
    int32_t counter;
} ext_notice;

typedef struct {
    ext_notice notice;
    _Atomic(uint32_t) stamp; /* the lane's count of notices with this one, written last */
} ext_lane_slot;

typedef struct {
    EXT_APART atomic_bool watched;        /* or on the stack. The origin sets it, and the target clears it */
    uint32_t below;                       /* the number of the next lane on the stack, or 0 */
    uint32_t number;                      /* from 1 */
    int32_t rank;                         /* the origin's */
    EXT_APART _Atomic(uint32_t) credited; /* the origin's notifications that are taken or refused */
    EXT_APART uint32_t written, redeemed; /* the origin's alone: its notices, and `credited` as it last read it */
    EXT_APART ext_lane_slot slots[EXT_MOST_UNTAKEN];
} ext_lane;

typedef struct {
    EXT_APART _Atomic(uint32_t) bell; /* the number of the lane on top of the stack, or 0 */
    EXT_APART _Atomic(uint32_t) claimed;
    uint32_t count;
    atomic_bool abandoned; /* the target has freed the window, so nobody is to wait for it */
    ext_lane each[];
} ext_lanes;

static inline size_t ext_lanes_size(size_t count)
{
    return sizeof(ext_lanes) + count * sizeof(ext_lane);
}

static inline ext_lanes *ext_lanes_of(ext_lane *lane)
{
    return EXT_CONTAINER(lane - (lane->number - 1), ext_lanes, each);
}

/* ---- The origin's side, for one thread at a time ---- */

static inline void ext_lane_ring(ext_lane *lane)
{
    _Atomic(uint32_t) *bell = &ext_lanes_of(lane)->bell;

    atomic_store_explicit(&lane->watched, true, memory_order_relaxed);
    lane->below = atomic_load_explicit(bell, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(bell, &lane->below, lane->number, memory_order_release,
                                                  memory_order_relaxed))
        continue;
}

/* After the data. With the fence in ext_lane_unwatch, the one here makes either the target see the notice, or the
 * origin see that it must ring. */
EXT_INLINE void ext_lane_write(ext_lane *lane, ext_notice notice)
{
    const uint32_t before = lane->written++;
    ext_lane_slot *slot = &lane->slots[before % EXT_MOST_UNTAKEN];

    slot->notice = notice;
    atomic_store_explicit(&slot->stamp, before + 1, memory_order_release);
    atomic_thread_fence(memory_order_seq_cst);
    if (EXT_UNLIKELY(!atomic_load_explicit(&lane->watched, memory_order_acquire)))
        ext_lane_ring(lane);
}

/* ---- The target's side ---- */

/* The notice after the first `read`, or NULL if there is none yet. */
EXT_INLINE const ext_notice *ext_lane_next(ext_lane *lane, uint32_t read)
{
    ext_lane_slot *slot = &lane->slots[read % EXT_MOST_UNTAKEN];
    return atomic_load_explicit(&slot->stamp, memory_order_acquire) == read + 1 ? &slot->notice : NULL;
}

/* The lane must be read once more afterwards. */
static inline void ext_lane_unwatch(ext_lane *lane)
{
    atomic_store_explicit(&lane->watched, false, memory_order_release);
    atomic_thread_fence(memory_order_seq_cst);
}

#endif
