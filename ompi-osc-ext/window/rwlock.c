/* The steps of taking a contended window lock. A writer that gets the lock clears all else in the word. */
#include "window/rwlock.h"

#include "base/system.h"

enum { GROUP_BITS = EXT_HOLD_SHARED_TOO, PATIENCE_AT = 2 * GROUP_BITS + 3, PATIENCE_BITS = 18 };
enum { FIRST_PATIENCE_MS = 10, MOST_PATIENCE_MS = (1 << PATIENCE_BITS) - 1, NS_PER_MS = 1000 * 1000 };
enum { STARVED_MS = 20 };

#define READERS (EXT_LOCK_GROUP | EXT_LOCK_GROUP << GROUP_BITS)
#define SWAPPED ((uint64_t)1 << 2 * GROUP_BITS) /* new readers join the second group */
#define CLOSED (SWAPPED << 1)
#define CLAIMED (CLOSED << 1)
#define PATIENCE ((uint64_t)MOST_PATIENCE_MS << PATIENCE_AT)
#define WRITER ((uint64_t)1 << EXT_HOLD_EXCLUSIVE)

static uint64_t patience_ms(uint64_t state)
{
    return (state & PATIENCE) >> PATIENCE_AT;
}

static bool has_elders(uint64_t state)
{
    return !(state & WRITER) && state >> (state & SWAPPED ? EXT_HOLD_SHARED : EXT_HOLD_SHARED_TOO) & EXT_LOCK_GROUP;
}

static bool change(ext_rwlock *lock, uint64_t from, uint64_t to)
{
    return atomic_compare_exchange_strong_explicit(lock, &from, to, memory_order_acquire, memory_order_relaxed);
}

static void restart(ext_attempt *attempt, uint64_t now)
{
    attempt->patience_ms = 0;
    attempt->clock = now;
}

/* Elders that left as soon as the lock was opened were only waiting for the reader outside, and more patience would
 * be wasted on them. Those that stayed on need more. The lock stays open at least as long as it was closed. */
static void close_to_readers(ext_rwlock *lock, uint64_t state, ext_attempt *attempt, uint64_t now)
{
    const uint64_t last = patience_ms(state), open_ns = now - attempt->clock;

    if (!last || !attempt->patience_ms)
        attempt->patience_ms = (uint32_t)ext_min(ext_min(FIRST_PATIENCE_MS + 8 * open_ns / NS_PER_MS, MOST_PATIENCE_MS),
                                                 last ? 4 * last : FIRST_PATIENCE_MS);
    if (open_ns >= last * NS_PER_MS &&
        change(lock, state, (state & ~PATIENCE) | CLOSED | (uint64_t)attempt->patience_ms << PATIENCE_AT))
        restart(attempt, now);
}

static bool try_exclusive(ext_rwlock *lock, int rank, ext_attempt *attempt)
{
    const uint64_t state = atomic_load_explicit(lock, memory_order_relaxed);
    const uint64_t now = ext_now_ns();
    const bool first_step = !attempt->begun;

    if (first_step)
        *attempt = (ext_attempt){.begun = true, .began_ms = (uint16_t)(now / NS_PER_MS), .clock = now};
    const bool starved = (uint16_t)(now / NS_PER_MS - attempt->began_ms) >= STARVED_MS;
    /* Not even a free lock is taken on the first step if another writer waits, or a loop of lock and unlock would keep
     * it. */
    const bool defers = (first_step && state & CLOSED) || (state & CLAIMED && !starved);
    if (!(state & (READERS | WRITER)) && !defers && change(lock, state, ext_rwlock_share(EXT_HOLD_EXCLUSIVE, rank)))
        return true;
    if (state & CLOSED)
        restart(attempt, now);
    else if (!has_elders(state))
        close_to_readers(lock, state, attempt, now);
    if (starved && !(state & CLAIMED))
        atomic_fetch_or_explicit(lock, CLAIMED, memory_order_relaxed);
    return false;
}

static bool is_patient(uint64_t state, ext_attempt *attempt)
{
    const uint64_t now = ext_now_ns();
    if (!attempt->clock)
        attempt->clock = now;
    return now - attempt->clock < patience_ms(state) * NS_PER_MS;
}

/* Once begun, a reader is counted in the word. */
static bool try_shared(ext_rwlock *lock, uint8_t *hold, ext_attempt *attempt)
{
    uint64_t state = atomic_load_explicit(lock, memory_order_acquire);

    while (!attempt->begun) {
        const bool kept_out = (state & (CLOSED | WRITER)) == CLOSED;
        if (kept_out && is_patient(state, attempt))
            return false;
        const uint64_t open = kept_out ? state ^ CLOSED ^ SWAPPED : state;
        *hold = open & SWAPPED ? EXT_HOLD_SHARED_TOO : EXT_HOLD_SHARED;
        attempt->begun = atomic_compare_exchange_weak_explicit(lock, &state, open + ((uint64_t)1 << *hold),
                                                               memory_order_acquire, memory_order_acquire);
    }
    return !(state & WRITER);
}

bool ext_rwlock_try(ext_rwlock *lock, uint8_t *hold, int rank, ext_attempt *attempt)
{
    return *hold == EXT_HOLD_EXCLUSIVE ? try_exclusive(lock, rank, attempt) : try_shared(lock, hold, attempt);
}
