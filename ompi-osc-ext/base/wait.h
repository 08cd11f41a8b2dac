/* Driving progress, in a wait and in calls that have nothing to wait for. The guard is held, and is let go meanwhile.
 */
#ifndef EXT_BASE_WAIT_H
#define EXT_BASE_WAIT_H

#include "base/guard.h"

/* Drives all of Open MPI's progress, ours included. */
void ext_progress(void);

/* Programs spin on calls that find nothing to wait for, so every so many of those drive progress. */
void ext_tick_due(ext_thread *me);

static inline void ext_tick(void)
{
    ext_thread *me = ext_me();
    if (EXT_UNLIKELY(--me->ticks < 0))
        ext_tick_due(me);
}

/* For fast paths, which don't hold the guard and leave a due tick to the general path. */
EXT_INLINE bool ext_tick_if_not_due(void)
{
    ext_thread *me = ext_me_if_known();
    return EXT_LIKELY(me && --me->ticks >= 0);
}

/* Zeroed before a wait's first turn. */
typedef struct {
    unsigned turns;
    uint64_t clock;  /* as last read */
    uint64_t waited; /* in nanoseconds; lags by a few turns */
} ext_waiter;

/* Reads the clock, and counts the time since the waiter last did. A turn does so only now and then, since that would
 * lengthen the shortest waits. */
void ext_wait_account(ext_waiter *waiter);

/* One turn of a wait. Only origin/completion.c loops on it. */
void ext_wait_turn(ext_waiter *waiter);

#endif
