/* A lock for short sections in shared memory. Its holder never waits for anything else. */
#ifndef EXT_BASE_SPIN_H
#define EXT_BASE_SPIN_H

#include "base/system.h"
#include "base/util.h"

#include <stdatomic.h>

typedef atomic_uint ext_spin;

/* One turn of a loop that waits for another process, which may need this core. */
static inline void ext_spin_turn(unsigned *turns)
{
    if (++*turns % 256 == 0)
        ext_yield();
    else
        ext_relax();
}

/* Makes a full barrier of the sequentially consistent read-modify-write before it. On x86-64 that is one already, but
 * ARMv8.0 lets a later plain load overtake it, and the stores before it. */
static inline void ext_fence_after_atomic(void)
{
#ifndef __x86_64__
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

void ext_spin_contend(ext_spin *lock);

static inline _Bool ext_spin_try(ext_spin *lock)
{
    return !atomic_exchange_explicit(lock, 1, memory_order_acquire);
}

static inline void ext_spin_lock(ext_spin *lock)
{
    if (EXT_UNLIKELY(!ext_spin_try(lock)))
        ext_spin_contend(lock);
}

static inline void ext_spin_unlock(ext_spin *lock)
{
    atomic_store_explicit(lock, 0, memory_order_release);
}

#endif
