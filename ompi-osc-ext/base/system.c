/* The clock, the calling thread and the scheduler, on Linux. */
#include "base/system.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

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

void ext_nap(uint64_t ns)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)ns}, NULL);
}

/* From Linux 6.12 on, a thread that asks for short slices preempts one with longer slices. It gets no more time. */
void ext_wake_promptly(void)
{
    enum { SHORTEST_SLICE_NS = 100 * 1000 };
    struct { /* of sched_setattr(2), which the C library has only since 2.41 */
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {.size = sizeof attributes, .nice = getpriority(PRIO_PROCESS, 0), .runtime = SHORTEST_SLICE_NS};

    if (sched_getscheduler(0) == SCHED_OTHER)
        syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void ext_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb"); /* `yield` does nothing on Neoverse */
#endif
}
