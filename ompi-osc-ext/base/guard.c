/* Taking the guard by its mutex, and changing its owner. */
#include "base/guard.h"

#include "base/report.h"
#include "base/spin.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STREAK_TO_OWN = 1024 }; /* so many turns of the mutex cost several times as much as deposing an owner */

static long membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0, 0);
}

void ext_guard_open(void)
{
    const long commands = membarrier(MEMBARRIER_CMD_QUERY);
    ext.guard.may_be_owned = commands > 0 && commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED;
    ext.guard.streak = 0;
}

void ext_guard_prepare(void)
{
    if (ext.guard.may_be_owned)
        membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
    ext.guard.prepared = true;
}

/* After the barrier, the owner either sees that it is deposed or is seen to be inside. */
static void depose(void)
{
    if (!ext.guard.prepared)
        ext_guard_prepare();
    ext.guard.deposed = atomic_exchange(&ext.guard.owner, NULL);
    if (membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0)
        ext_fatal("the system call membarrier is offered, but fails: %s", strerror(errno));
}

static bool deposed_has_left(bool may_wait)
{
    for (unsigned turns = 0; atomic_load_explicit(&ext.guard.deposed->inside, memory_order_acquire);
         ext_spin_turn(&turns))
        if (!may_wait)
            return false;
    ext.guard.deposed = NULL;
    return true;
}

bool ext_enter_by_mutex(bool may_wait)
{
    struct ext_guard *guard = &ext.guard;
    ext_thread *me = ext_me();

    if (pthread_mutex_trylock(&guard->mutex) != 0) {
        if (!may_wait)
            return false;
        guard->waiting++;
        pthread_mutex_lock(&guard->mutex);
        guard->waiting--;
    }
    if (atomic_load_explicit(&guard->owner, memory_order_relaxed))
        depose();
    if (guard->deposed && !deposed_has_left(may_wait)) {
        guard->streak = 0;
        pthread_mutex_unlock(&guard->mutex);
        return false;
    }
    atomic_store_explicit(&guard->locked, true, memory_order_relaxed);
    guard->holder = NULL;
    guard->streak = guard->last == me ? guard->streak + 1 : 0;
    guard->last = me;
    if (guard->streak >= STREAK_TO_OWN && guard->may_be_owned)
        atomic_store_explicit(&guard->owner, me, memory_order_release);
    return true;
}

void ext_leave_by_mutex(void)
{
    atomic_store_explicit(&ext.guard.locked, false, memory_order_relaxed);
    pthread_mutex_unlock(&ext.guard.mutex);
}

bool ext_guard_is_wanted(void)
{
    const ext_thread *owner = ext.guard.owner;
    return ext.guard.locked || ext.guard.waiting || (owner && owner->inside);
}
