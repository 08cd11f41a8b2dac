/* How accumulates to one process's memory exclude each other, whatever their path and window: by the bytes that they
 * touch, as that process addresses them. So those to different places run side by side.
 *
 * One within a cache line takes one of a few locks, chosen by the line, and then makes sure that no range covers it.
 * A longer one enters its range in a table, and then waits for the lines in it. Each does its write before its look, so
 * at least one sees the other. Either costs one atomic instruction, and a holder never waits for anything else. A short
 * range takes less time to accumulate than to enter, so its claim is the table's lock itself. */
#ifndef EXT_DATA_EXCLUSION_H
#define EXT_DATA_EXCLUSION_H

#include "base/spin.h"

#include <stdbool.h>

enum {
    EXT_LINE_SHIFT = 6,
    EXT_LINE_LOCKS = 17, /* a prime, so that words a power of two apart get different ones */
    EXT_RANGE_LOCKS = 63,
    EXT_MOST_LOCKED = 128 * 1024 /* bytes that are accumulated under one claim */
};

/* Its holder lets go by storing 0. */
typedef _Atomic(uint64_t) ext_claim;

/* In the process's shared memory. Zeroed, all are free. */
typedef struct {
    _Alignas(128) ext_claim entering; /* held while a range is entered, or for all of a short one */
    atomic_uint used;                 /* no range lies beyond so many */
    struct {
        _Atomic(uint64_t) start;
        ext_claim end;
    } ranges[EXT_RANGE_LOCKS];
    struct {
        _Alignas(128) ext_claim end; /* of the holder's bytes */
    } lines[EXT_LINE_LOCKS];
} ext_accumulate_locks;

typedef struct {
    ext_accumulate_locks *locks; /* the target process's; NULL if the caller has the bytes or needs no lock */
    uint64_t start, end;         /* enclose all that the operation touches */
    bool lock_free;              /* aligned elements of up to 8 bytes use CPU atomics instead */
} ext_exclusion;

EXT_INLINE bool ext_range_is_claimed(ext_accumulate_locks *locks, uint64_t start, uint64_t end)
{
#ifdef __SANITIZE_THREAD__ /* it can't see that another process has found a range free before lowering `used` */
    const unsigned used = EXT_RANGE_LOCKS;
#else
    const unsigned used = locks->used;
#endif
    for (unsigned i = used; EXT_UNLIKELY(i--);)
        if (locks->ranges[i].end > start && locks->ranges[i].start < end)
            return true;
    return false;
}

/* For bytes within a line. NULL if something is in the way. */
EXT_INLINE ext_claim *ext_try_line(ext_accumulate_locks *locks, uint64_t start, uint64_t end)
{
    ext_claim *line = &locks->lines[(start >> EXT_LINE_SHIFT) % EXT_LINE_LOCKS].end;
    uint64_t none = 0;

    if (EXT_UNLIKELY(!atomic_compare_exchange_strong(line, &none, end)))
        return NULL;
    if (EXT_LIKELY(!locks->entering && !ext_range_is_claimed(locks, start, end)))
        return line;
    atomic_store_explicit(line, 0, memory_order_release);
    return NULL;
}

/* The same for bytes in several lines. */
ext_claim *ext_try_range(ext_accumulate_locks *locks, uint64_t start, uint64_t end);

EXT_INLINE bool ext_in_line(uint64_t start, uint64_t end)
{
    return start >> EXT_LINE_SHIFT == (end - 1) >> EXT_LINE_SHIFT;
}

EXT_INLINE ext_claim *ext_try_claim(ext_accumulate_locks *locks, uint64_t start, uint64_t end)
{
    return ext_in_line(start, end) ? ext_try_line(locks, start, end) : ext_try_range(locks, start, end);
}

/* Waits for the bytes. NULL if there are no locks. */
ext_claim *ext_exclude(const ext_exclusion *exclusion);

EXT_INLINE void ext_admit(ext_claim *claim)
{
    if (claim)
        atomic_store_explicit(claim, 0, memory_order_release);
}

#endif
