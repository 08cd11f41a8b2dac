/* The lock round all of the component's state, and the one way to wait. */
#ifndef EXT_BASE_WAIT_H
#define EXT_BASE_WAIT_H

#include "base/context.h"
#include "base/util.h"

static inline void ext_enter(void)
{
    if (EXT_UNLIKELY(ext.guard.needed))
        pthread_mutex_lock(&ext.guard.mutex);
}

static inline bool ext_try_enter(void)
{
    return !ext.guard.needed || pthread_mutex_trylock(&ext.guard.mutex) == 0;
}

static inline void ext_leave(void)
{
    if (EXT_UNLIKELY(ext.guard.needed))
        pthread_mutex_unlock(&ext.guard.mutex);
}

static inline int ext_leave_with(int error)
{
    ext_leave();
    return error;
}

/* Drives all of Open MPI's progress, ours included. Other threads may run meanwhile. */
void ext_progress(void);

/* For calls that found nothing to wait for: programs spin on them, so every so many drive progress. */
void ext_tick_due(void);

static inline void ext_tick(void)
{
    if (EXT_UNLIKELY(--ext.guard.ticks < 0))
        ext_tick_due();
}

/* For fast paths that leave a due tick to the general one. */
static inline bool ext_tick_if_not_due(void)
{
    return EXT_LIKELY(--ext.guard.ticks >= 0);
}

typedef struct {
    unsigned turns;
    uint64_t since;
} ext_waiter;

void ext_wait_turn(ext_waiter *waiter);

/* Drives progress until the condition, which is evaluated with the lock held, is true. */
#define EXT_WAIT_UNTIL(condition) for (ext_waiter waiter_ = {0}; !(condition); ext_wait_turn(&waiter_))

#endif
