/* Stands in for base/system.c, and for the calls of the C library in which threads wait or processes differ. */
#include "base/system.h"

#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "arena.h"
#include "fakes.h"
#include "model/report.h"

uint64_t ext_now_ns(void)
{
    return now;
}

uint64_t ext_thread_id(void)
{
    return current->id;
}

void ext_yield(void)
{
    pause_polling();
}

void ext_nap(uint64_t ns)
{
    for (const uint64_t end = now + ns; now < end;)
        pause_until(end);
}

void ext_wake_promptly(void)
{
}

uint64_t end_of_sleep(const struct timespec *limit)
{
    return now + (limit ? (uint64_t)limit->tv_sec * SECOND + (uint64_t)limit->tv_nsec : 3600 * SECOND);
}

/* At first it is as short as a real one, or an origin would never run out of patience with a target. */
void ext_relax(void)
{
    if (now - current->idle_since < 10 * MICROSECOND)
        pause_for(random_bits(&chance) % (MICROSECOND / 2));
    else
        pause_polling();
}

/* ---- Threads ---- */

struct start {
    void *(*function)(void *argument);
    void *argument;
};

static void run_thread(void *argument)
{
    const struct start *start = argument;
    start->function(start->argument);
}

int __wrap_pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*function)(void *), void *argument)
{
    struct start *start = scratch_copy(&(struct start){function, argument}, sizeof *start);

    (void)attributes;
    *id = (pthread_t)thread_start(self, run_thread, start, some_time(1, MILLISECOND));
    return 0;
}

int __wrap_pthread_join(pthread_t id, void **result)
{
    (void)result;
    thread_join((struct thread *)id);
    return 0;
}

/* The futex of a ring; and membarrier, which has nothing to do among coroutines. */
long __wrap_syscall(long number, atomic_uint *word, int operation, unsigned value, const struct timespec *limit)
{
    if (number == SYS_membarrier)
        return (int)(intptr_t)word == MEMBARRIER_CMD_QUERY ? MEMBARRIER_CMD_PRIVATE_EXPEDITED : 0;
    if (number != SYS_futex)
        fail("system call %ld is not simulated", number);
    if (operation == FUTEX_WAIT) {
        const uint64_t end = end_of_sleep(limit);
        while (*word == value && now < end)
            pause_until(end);
        return 0;
    }
    for (int rank = 0; rank < job.setup.ranks; rank++)
        if (job.ranks[rank].host == self->host)
            nudge(&job.ranks[rank]);
    return 0;
}

/* The holder may be a coroutine that is paused. */
int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
    if (mutex == &ext.guard.mutex && self->threads->sibling && one_in(&chance, 4))
        pause_for(random_bits(&chance) % MICROSECOND);
    while (pthread_mutex_trylock(mutex) != 0)
        pause_polling();
    if (mutex == &ext.guard.mutex && one_in(&chance, 16))
        ext.guard.streak = INT_MAX / 2; /* programs this short would never get to own the guard */
    return 0;
}

/* ---- Cross-memory attach ---- */

/* There is one local block, or one for each remote block. */
static ssize_t copy(const struct iovec *local, unsigned long locals, const struct iovec *remote, unsigned long count,
                    bool write)
{
    size_t done = 0;

    maybe_preempt();
    for (unsigned long i = 0; i < count; done += remote[i++].iov_len) {
        char *here = locals > 1 ? local[i].iov_base : (char *)local->iov_base + done;
        memcpy(write ? remote[i].iov_base : here, write ? here : remote[i].iov_base, remote[i].iov_len);
    }
    return (ssize_t)done;
}

ssize_t __wrap_process_vm_readv(pid_t pid, const struct iovec *local, unsigned long locals, const struct iovec *remote,
                                unsigned long count, unsigned long flags)
{
    (void)pid, (void)flags;
    return copy(local, locals, remote, count, false);
}

ssize_t __wrap_process_vm_writev(pid_t pid, const struct iovec *local, unsigned long locals, const struct iovec *remote,
                                 unsigned long count, unsigned long flags)
{
    (void)pid, (void)flags;
    return copy(local, locals, remote, count, true);
}

int __wrap_prctl(int option, ...)
{
    return option == PR_GET_DUMPABLE;
}

/* A simulated host has no files, so it is known by its name alone. */
FILE *__wrap_fopen(const char *path, const char *mode)
{
    (void)path, (void)mode;
    return NULL;
}
