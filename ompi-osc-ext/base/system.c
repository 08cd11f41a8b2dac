/* The clock, the calling thread and the scheduler, on Linux. */
#include "base/system.h"

#include <sched.h>
#include <stdatomic.h>
#include <time.h>

uint64_t ext_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

uint64_t ext_thread_id(void)
{
    static _Atomic(uint64_t) threads;
    static _Thread_local uint64_t id;
    if (!id)
        id = atomic_fetch_add_explicit(&threads, 1, memory_order_relaxed) + 1;
    return id;
}

void ext_yield(void)
{
    sched_yield();
}

void ext_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb"); /* `yield` does nothing on Neoverse */
#endif
}
