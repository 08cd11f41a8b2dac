/* The lock of MPI_Win_lock: one word in the target's shared memory. Origins on its host work on the word themselves,
 * and the target does so for the others. No step waits; an attempt is repeated until it succeeds.
 *
 * A reader that meets a holding writer counts itself in at once, and so is next. A writer that meets readers closes
 * the lock to new ones. It can't keep it closed: lock_all takes its locks in no fixed order, so a holder may be
 * waiting for the very reader that is kept out. So a closed lock has a patience, after which a reader opens it again.
 * Those who hold it at that moment become its elders, and no writer closes it until they have all gone: behind one
 * long holder, readers wait only once. From how long the elders stayed, the writer learns what patience to ask for.
 *
 * Writers that try all the time would keep out one that tries seldom, as a computing target does for other hosts. So a
 * writer that has waited for long marks the lock as claimed, and the others leave it until they have waited as long.
 *
 * No reader joins the second group while a writer holds the lock. So the writer signs there with its rank, for the
 * report of a stall. */
#ifndef EXT_WINDOW_RWLOCK_H
#define EXT_WINDOW_RWLOCK_H

#include "base/spin.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef _Atomic(uint64_t) ext_rwlock;

/* What a holder has added to the word, as the number of a bit. Readers are counted in two groups, which take turns
 * at being the elders. */
enum ext_hold { EXT_HOLD_SHARED = 0, EXT_HOLD_SHARED_TOO = 21, EXT_HOLD_EXCLUSIVE = 63 };

/* Zeroed before the first step. */
typedef struct {
    bool begun;
    uint16_t began_ms;    /* the time of a writer's first step, as far as it fits */
    uint32_t patience_ms; /* that a writer will ask for next; 0 until it knows */
    uint64_t clock;       /* when a reader began to wait, or a writer last saw the lock closed */
} ext_attempt;

/* `*hold` is EXT_HOLD_EXCLUSIVE or EXT_HOLD_SHARED at first, and in the end what must be released. */
bool ext_rwlock_try(ext_rwlock *lock, uint8_t *hold, int rank, ext_attempt *attempt);

#define EXT_LOCK_GROUP (((uint64_t)1 << EXT_HOLD_SHARED_TOO) - 1)

static inline uint64_t ext_rwlock_share(enum ext_hold hold, int rank)
{
    const uint64_t signature = hold == EXT_HOLD_EXCLUSIVE ? (uint64_t)(rank + 1) & EXT_LOCK_GROUP : 0;
    return (uint64_t)1 << hold | signature << EXT_HOLD_SHARED_TOO;
}

/* The rank of the writer that holds the lock, or -1. */
static inline int ext_rwlock_writer(ext_rwlock *lock)
{
    const uint64_t state = atomic_load_explicit(lock, memory_order_relaxed);
    return state >> EXT_HOLD_EXCLUSIVE ? (int)(state >> EXT_HOLD_SHARED_TOO & EXT_LOCK_GROUP) - 1 : -1;
}

/* Succeeds only if nobody is in the way. */
static inline bool ext_rwlock_try_now(ext_rwlock *lock, enum ext_hold hold, int rank)
{
    uint64_t state = hold == EXT_HOLD_EXCLUSIVE ? 0 : atomic_load_explicit(lock, memory_order_relaxed) & EXT_LOCK_GROUP;
    return atomic_compare_exchange_strong_explicit(lock, &state, state + ext_rwlock_share(hold, rank),
                                                   memory_order_acquire, memory_order_relaxed);
}

/* Also the barrier of an unlock: the epoch's stores precede the caller's later loads. */
static inline void ext_rwlock_release(ext_rwlock *lock, enum ext_hold hold, int rank)
{
    atomic_fetch_sub_explicit(lock, ext_rwlock_share(hold, rank), memory_order_seq_cst);
    ext_fence_after_atomic();
}

#endif
