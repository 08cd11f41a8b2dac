/* The lock of MPI_Win_lock: one word in the target's shared memory. Origins on its host work on the word themselves,
 * and the target does so for the others. No step waits; an attempt is repeated until it succeeds.
 *
 * A reader that meets a holding writer counts itself in at once, and so is next. One that meets a waiting writer lets
 * it go first, but for a limited time: lock_all takes its locks in no fixed order, so strict queueing could deadlock.
 */
#ifndef EXT_WINDOW_RWLOCK_H
#define EXT_WINDOW_RWLOCK_H

#include "base/util.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef _Atomic(uint64_t) ext_rwlock;

#define EXT_READER ((uint64_t)1)
#define EXT_WAITING_WRITER ((uint64_t)1 << 31)
#define EXT_WRITER ((uint64_t)1 << 62)

/* Zeroed before the first step. */
typedef struct {
    bool counted, deferring;
    uint32_t deadline; /* in microseconds */
} ext_attempt;

bool ext_rwlock_try(ext_rwlock *lock, bool exclusive, ext_attempt *attempt);

/* Succeeds only if nobody is in the way. */
static inline bool ext_rwlock_try_now(ext_rwlock *lock, bool exclusive)
{
    uint64_t state = exclusive ? 0 : atomic_load_explicit(lock, memory_order_relaxed) % EXT_WAITING_WRITER;
    return atomic_compare_exchange_strong_explicit(lock, &state, state + (exclusive ? EXT_WRITER : EXT_READER),
                                                   memory_order_acquire, memory_order_relaxed);
}

static inline void ext_rwlock_release(ext_rwlock *lock, bool exclusive)
{
    atomic_fetch_sub_explicit(lock, exclusive ? EXT_WRITER : EXT_READER, memory_order_seq_cst);
}

#endif
