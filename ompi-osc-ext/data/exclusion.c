/* Claiming lines and ranges. */
#include "data/exclusion.h"

/* Grows, so that the holder keeps the lock's cache line while it works. */
static void back_off(unsigned *pause, unsigned *turns)
{
    enum { LONGEST = 32 };
    for (unsigned i = 0; i < *pause; i++)
        ext_spin_turn(turns);
    *pause = (unsigned)ext_min(2 * (size_t)*pause, LONGEST);
}

/* The caller holds `entering`. NULL if the table is full. */
EXT_OUT_OF_LINE static ext_claim *enter_range(ext_accumulate_locks *locks, uint64_t start, uint64_t end)
{
    unsigned used = locks->used, place = 0;

    while (used && !locks->ranges[used - 1].end)
        used--;
    while (place < used && locks->ranges[place].end)
        place++;
    if (place == EXT_RANGE_LOCKS)
        return NULL;
    atomic_store_explicit(&locks->ranges[place].start, start, memory_order_release);
    atomic_store_explicit(&locks->ranges[place].end, end, memory_order_release);
    atomic_store_explicit(&locks->used, (unsigned)ext_max(used, place + 1), memory_order_release);
    return &locks->ranges[place].end;
}

static bool holds_no_line(ext_accumulate_locks *locks)
{
    uint64_t any = 0;
#pragma GCC unroll 32
    for (int i = 0; i < EXT_LINE_LOCKS; i++)
        any |= locks->lines[i].end;
    return !any;
}

EXT_OUT_OF_LINE static void await_lines(ext_accumulate_locks *locks, uint64_t start, uint64_t end)
{
    const uint64_t first = start >> EXT_LINE_SHIFT, more = ((end - 1) >> EXT_LINE_SHIFT) - first;
    unsigned at = first % EXT_LINE_LOCKS, turns = 0;
    for (size_t left = ext_min(more + 1, EXT_LINE_LOCKS); left; left--, at = at + 1 < EXT_LINE_LOCKS ? at + 1 : 0)
        for (uint64_t held;
             EXT_UNLIKELY(held = locks->lines[at].end) && ((held - 1) >> EXT_LINE_SHIFT) - first <= more;)
            ext_spin_turn(&turns);
}

ext_claim *ext_try_range(ext_accumulate_locks *locks, uint64_t start, uint64_t end)
{
    enum { SHORT = 2048, FEW_LINES = 2 };

    if (atomic_exchange(&locks->entering, 1))
        return NULL;
    ext_claim *range = ext_range_is_claimed(locks, start, end) ? NULL
                       : end - start <= SHORT                  ? &locks->entering
                                                               : enter_range(locks, start, end);
    if (range != &locks->entering)
        ext_admit(&locks->entering);
    if (range && (end - start <= FEW_LINES << EXT_LINE_SHIFT || !holds_no_line(locks)))
        await_lines(locks, start, end);
    return range;
}

ext_claim *ext_exclude(const ext_exclusion *exclusion)
{
    ext_accumulate_locks *locks = exclusion->locks;
    const uint64_t start = exclusion->start, end = exclusion->end;

    for (unsigned pause = 2, turns = 0; locks;) {
        ext_claim *claim = ext_try_claim(locks, start, end);
        if (EXT_LIKELY(claim))
            return claim;
        do
            back_off(&pause, &turns);
        while (locks->entering || ext_range_is_claimed(locks, start, end) ||
               (ext_in_line(start, end) && locks->lines[(start >> EXT_LINE_SHIFT) % EXT_LINE_LOCKS].end));
    }
    return NULL;
}
