/* The lock round the context. It is taken at every thread level, since a new session may raise that level and a
 * progress thread may start at any time. So that this costs a lone thread only two stores, the guard has an owner,
 * who enters by setting a flag of its own. Any other thread takes the mutex, and first deposes the owner. A thread
 * that has taken the mutex many times in a row becomes the owner. */
#ifndef EXT_BASE_GUARD_H
#define EXT_BASE_GUARD_H

#include "base/thread.h"

void ext_guard_open(void);

/* Makes deposing an owner quick. The first call can take milliseconds, so a thread that can afford it does it early. */
void ext_guard_prepare(void);

/* Returns false only if `may_wait` is false. */
bool ext_enter_by_mutex(bool may_wait);
void ext_leave_by_mutex(void);

/* Whether a thread holds it or waits for it. A glance that disturbs nobody, and may be outdated at once. */
bool ext_guard_is_wanted(void);

EXT_INLINE bool ext_enter_as_owner(void)
{
    ext_thread *owner = atomic_load_explicit(&ext.guard.owner, memory_order_acquire);
    if (EXT_UNLIKELY(!owner || owner->pointer != ext_thread_pointer()))
        return false;
    /* The processor may let the load overtake the store. Whoever deposes us makes up for that with membarrier(2). */
    atomic_store_explicit(&owner->inside, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    if (EXT_UNLIKELY(atomic_load_explicit(&ext.guard.owner, memory_order_acquire) != owner)) {
        atomic_store_explicit(&owner->inside, false, memory_order_release);
        return false;
    }
    ext.guard.holder = owner;
    return true;
}

EXT_INLINE void ext_enter(void)
{
    if (!ext_enter_as_owner())
        ext_enter_by_mutex(true);
}

EXT_INLINE bool ext_try_enter(void)
{
    return ext_enter_as_owner() || ext_enter_by_mutex(false);
}

EXT_INLINE void ext_leave(void)
{
    ext_thread *owner = ext.guard.holder;
    if (EXT_LIKELY(owner))
        atomic_store_explicit(&owner->inside, false, memory_order_release);
    else
        ext_leave_by_mutex();
}

EXT_INLINE int ext_leave_with(int error)
{
    ext_leave();
    return error;
}

#endif
