/* The steps of taking a contended window lock. */
#include "window/rwlock.h"

#include "base/system.h"

enum { FIRST_DEFERENCE_US = 10000, LONGEST_DEFERENCE_US = 1 << 30 };

/* Doubles each time it was not enough, so that readers who hold the lock for long let the writer in at last. */
static uint32_t deference_us = FIRST_DEFERENCE_US;

static bool try_exclusive(ext_rwlock *lock, ext_attempt *attempt)
{
    if (!attempt->counted) {
        if (ext_rwlock_try_now(lock, true))
            return true;
        /* Not even a free lock is taken on the first step if others wait, or a loop of lock and unlock would keep it.
         */
        atomic_fetch_add_explicit(lock, EXT_WAITING_WRITER, memory_order_relaxed);
        attempt->counted = true;
        return false;
    }
    uint64_t state = atomic_load_explicit(lock, memory_order_relaxed);
    return state < EXT_WRITER && state % EXT_WAITING_WRITER == 0 &&
           atomic_compare_exchange_strong_explicit(lock, &state, state - EXT_WAITING_WRITER + EXT_WRITER,
                                                   memory_order_acquire, memory_order_relaxed);
}

static bool defers(ext_attempt *attempt)
{
    const uint32_t now = (uint32_t)(ext_now_ns() / 1000);
    if (!attempt->deferring)
        attempt->deadline = now + deference_us;
    attempt->deferring = true;
    if (!ext_reached(now, attempt->deadline))
        return true;
    deference_us = (uint32_t)ext_min(2 * (size_t)deference_us, LONGEST_DEFERENCE_US);
    return false;
}

static bool try_shared(ext_rwlock *lock, ext_attempt *attempt)
{
    const uint64_t state = atomic_load_explicit(lock, memory_order_acquire);
    if (attempt->counted)
        return state < EXT_WRITER;
    if (state < EXT_WAITING_WRITER || state >= EXT_WRITER)
        deference_us = FIRST_DEFERENCE_US;
    else if (defers(attempt))
        return false;
    attempt->counted = true;
    return atomic_fetch_add_explicit(lock, EXT_READER, memory_order_acquire) < EXT_WRITER;
}

bool ext_rwlock_try(ext_rwlock *lock, bool exclusive, ext_attempt *attempt)
{
    return exclusive ? try_exclusive(lock, attempt) : try_shared(lock, attempt);
}
