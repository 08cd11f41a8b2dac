/* The lock round all of the component's state, and the one way to wait. */
#ifndef EXT_BASE_WAIT_H
#define EXT_BASE_WAIT_H

#include "base/util.h"

#include <pthread.h>
#include <stdbool.h>

extern struct ext_guard {
    bool needed;       /* under MPI_THREAD_MULTIPLE or with a progress thread */
    int ticks;         /* left until an idle call drives progress */
    bool networked;    /* other hosts may be waiting for us */
    int (*poll)(void); /* the component's own progress, called with the lock held; returns a count of events */
    pthread_mutex_t mutex;
} ext_guard;

static inline void ext_enter(void)
{
    if (EXT_UNLIKELY(ext_guard.needed))
        pthread_mutex_lock(&ext_guard.mutex);
}

static inline bool ext_try_enter(void)
{
    return !ext_guard.needed || pthread_mutex_trylock(&ext_guard.mutex) == 0;
}

static inline void ext_leave(void)
{
    if (EXT_UNLIKELY(ext_guard.needed))
        pthread_mutex_unlock(&ext_guard.mutex);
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
    if (EXT_UNLIKELY(--ext_guard.ticks < 0))
        ext_tick_due();
}

/* For fast paths that leave a due tick to the general one. */
static inline bool ext_tick_if_not_due(void)
{
    return EXT_LIKELY(--ext_guard.ticks >= 0);
}

typedef struct {
    unsigned turns;
    uint64_t since;
} ext_waiter;

void ext_wait_turn(ext_waiter *waiter);

/* Drives progress until the condition, which is evaluated with the lock held, is true. */
#define EXT_WAIT_UNTIL(condition) for (ext_waiter waiter_ = {0}; !(condition); ext_wait_turn(&waiter_))

#endif
