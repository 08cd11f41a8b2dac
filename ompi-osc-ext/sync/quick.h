/* The fast paths of flush, lock and unlock. Each does all of its call or nothing, and says which. */
#ifndef EXT_SYNC_QUICK_H
#define EXT_SYNC_QUICK_H

#include "base/wait.h"
#include "origin/link.h"

/* Threads whose last lock was not granted at once; see sync/lock.c. */
extern unsigned ext_ungranted_locks;

/* A store is complete once no later load can overtake it, and so is a load. */
EXT_INLINE void ext_complete_stores(bool remote)
{
    if (remote)
        atomic_thread_fence(memory_order_seq_cst);
    else
        atomic_thread_fence(memory_order_acquire);
}

EXT_INLINE bool ext_quick_flush(const ext_window *window, int rank, bool remote)
{
    if (EXT_UNLIKELY(window->access != EXT_IN_LOCK_ALL || (unsigned)rank >= (unsigned)window->ranks ||
                     !ext_list_empty(&window->busy))) {
        const ext_link *link = ext_link_peek(window, rank);
        if (!link || link->lock == EXT_UNLOCKED || ext_link_busy(link))
            return false;
    }
    ext_complete_stores(remote);
    return ext_tick_if_not_due();
}

/* An uncontended lock of a mapped target, in a window that is in no epoch. */
EXT_INLINE bool ext_quick_lock(ext_window *window, bool exclusive, int rank, int assertion)
{
    ext_link *link = ext_link_peek(window, rank);

    if (EXT_UNLIKELY(!link || link->epoch != window->epoch + EXT_FAST_RELOCK || window->access != EXT_NO_EPOCH ||
                     assertion || window->exposed || ext_ungranted_locks ||
                     !ext_rwlock_try_now(&link->control->lock, exclusive)))
        return false;
    window->access = EXT_IN_LOCK;
    link->lock = EXT_LOCK_HELD;
    link->exclusive = exclusive;
    link->epoch = window->epoch;
    link->in_epoch = (ext_list){&window->in_epoch, &window->in_epoch};
    window->in_epoch = (ext_list){&link->in_epoch, &link->in_epoch};
    return true;
}

/* The only lock of a window, after nothing but loads and stores. */
EXT_INLINE bool ext_quick_unlock(ext_window *window, int rank)
{
    ext_link *link = ext_link_peek(window, rank);

    if (EXT_UNLIKELY(!link || link->epoch != window->epoch || link->lock != EXT_LOCK_HELD ||
                     window->access != EXT_IN_LOCK || window->in_epoch.next != window->in_epoch.prev ||
                     ext_link_busy(link) || window->mirrors || ext_ungranted_locks || !ext_tick_if_not_due()))
        return false;
    window->access = EXT_NO_EPOCH;
    link->lock = EXT_UNLOCKED;
    link->epoch += EXT_FAST_RELOCK;
    link->in_epoch.next = NULL;
    ext_list_init(&window->in_epoch);
    ext_rwlock_release(&link->control->lock, link->exclusive);
    return true;
}

#endif
