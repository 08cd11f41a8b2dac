/* Stands in for a header that Open MPI 5.0 and 6.0 include but don't install: how a waiting thread yields. */
#ifndef EXT_STAND_IN_THREADS_H
#define EXT_STAND_IN_THREADS_H

#include <pthread.h>
#include <sched.h>

static inline void opal_thread_yield(void)
{
    sched_yield();
}

#endif
