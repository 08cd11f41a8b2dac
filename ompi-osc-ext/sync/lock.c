/* Lock and unlock. A lock waits for its grant only where the caller can load and store. Elsewhere operations queue
 * behind it, so that lock, put and unlock across hosts are one round trip; and lock_all locks a target at first touch.
 */
#include "sync/epochs.h"

#include "base/wait.h"
#include "sync/quick.h"
#include "sync/settle.h"

/* A thread's last lock, if it was not granted at once. Programs avoid deadlock by locking in a fixed order, so the
 * thread's next lock waits for it. */
static _Thread_local struct {
    uint64_t window;
    int rank;
} ungranted;
unsigned ext_ungranted_locks;

static void await_grant(ext_link *link)
{
    ext_link_wake_lock(link);
    EXT_WAIT_UNTIL(link->lock != EXT_LOCK_WANTED);
    ext_link_seek_grant(link);
    EXT_WAIT_UNTIL(link->lock != EXT_LOCK_SENT);
}

static void forget_ungranted(void)
{
    ungranted.window = 0;
    ext_ungranted_locks--;
}

static void keep_order(void)
{
    if (!ext_ungranted_locks || !ungranted.window)
        return;
    const ext_window *window = ext_window_find(ungranted.window);
    ext_link *link = window ? ext_link_find(window, ungranted.rank) : NULL;
    forget_ungranted();
    if (link)
        await_grant(link);
}

void ext_link_await_lock(ext_link *link)
{
    if (link->window->access == EXT_IN_LOCK_ALL && link->lock == EXT_UNLOCKED)
        ext_link_join_lock_all(link);
    await_grant(link);
}

/* The separate model's step for a lock or unlock of one rank: on its part and on the caller's own. */
static void reconcile(ext_link *link, void (*step)(ext_mirror *list, ext_part part))
{
    const ext_window *window = link->window;
    if (ext_link_loadable(link)) {
        EXT_WAIT_UNTIL(window->broken || ext_link_describe(link));
        step(window->mirrors, (ext_part){link->base, link->descriptor.size});
    }
    step(window->mirrors, (ext_part){(char *)window->own.address, window->own.size});
}

static int check_lockable(const ext_window *window, const char *call)
{
    if (window->hints.of[EXT_HINT_NO_LOCKS])
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: the window was created with no_locks", call);
    return ext_check_usable(window, call);
}

static int check_lock(const ext_window *window, int rank)
{
    const ext_link *link = ext_link_find(window, rank);
    int error = check_lockable(window, "MPI_Win_lock");

    if (!error && window->access != EXT_IN_LOCK)
        error = ext_check_no_access(window, "MPI_Win_lock");
    if (!error && rank == window->rank)
        error = ext_check_not_exposed(window, "MPI_Win_lock");
    if (!error && link && link->lock != EXT_UNLOCKED)
        error = EXT_ERROR(MPI_ERR_RMA_SYNC, "MPI_Win_lock: rank %d is locked already", rank);
    return error;
}

int ext_lock(ext_window *set, bool exclusive, int rank, int assertion)
{
    enum ext_lock_mode mode = assertion & MPI_MODE_NOCHECK ? EXT_SEEK_NEVER : EXT_SEEK_NOW;
    ext_links links;
    ext_link *previous = NULL;

    if (ext_quick_lock(set, exclusive, rank, assertion))
        return MPI_SUCCESS;
    keep_order();
    EXT_SET_FOREACH_WITH (member, target, set, rank) {
        const int error = check_lock(member, target);
        if (error)
            return error;
    }
    ext_links_init(&links);
    EXT_SET_FOREACH_WITH (member, target, set, rank) {
        ext_link *link = ext_link_to(member, target);
        member->access = EXT_IN_LOCK;
        member->ever_locked = true;
        ext_links_add(&links, link);
        if (mode == EXT_SEEK_NOW && ext_link_behind(link))
            mode = EXT_SEEK_LATER;
    }
    for (size_t i = 0; i < links.count; previous = links.at[i++])
        ext_link_want_lock(links.at[i], exclusive, mode, previous);
    for (size_t i = 0; i < links.count; i++) {
        if (ext_link_loadable(links.at[i]))
            await_grant(links.at[i]);
        if (links.at[i]->window->mirrors)
            reconcile(links.at[i], ext_mirror_refresh);
    }
    set->empty_locks += !previous;
    if (previous && (previous->lock == EXT_LOCK_WANTED || previous->lock == EXT_LOCK_SENT)) {
        ungranted.window = ext_id_key(previous->window->id);
        ungranted.rank = previous->rank;
        ext_ungranted_locks++;
    }
    ext_links_free(&links);
    return MPI_SUCCESS;
}

static void release(ext_link *link)
{
    const bool held = link->lock != EXT_LOCK_ASSERTED;

    link->lock = EXT_UNLOCKED;
    if (!link->control && held) {
        ext_record head = ext_link_record(link, EXT_UNLOCK);
        head.flags = link->exclusive ? EXT_EXCLUSIVE : 0;
        ext_channel_append(link->peer, &head, NULL);
    } else if (held) {
        ext_rwlock_release(&link->control->lock, link->exclusive);
    } else {
        atomic_thread_fence(memory_order_seq_cst);
    }
}

static void unlock_link(ext_link *link)
{
    ext_window *window = link->window;

    release(link);
    ext_link_push(link, true);
    link->epoch = 0;
    ext_list_remove(&link->in_epoch);
    if (window->access == EXT_IN_LOCK && ext_list_empty(&window->in_epoch))
        window->access = EXT_NO_EPOCH;
}

/* A lock in shared memory is released after the operations are complete. One on another host is released by a record
 * behind them, which needs no answer if they were flushed already. The origin's buffers may lie in memory that it can
 * load and store, so the locks of such memory stay for as long as any buffer is in use. */
static int unlock_links(ext_links *links)
{
    bool buffers_in_use = false;

    ext_links_await_start(links, true);
    for (size_t i = 0; i < links->count; i++)
        ext_link_push(links->at[i], links->at[i]->control);
    for (size_t i = 0; i < links->count; i++) {
        if (links->at[i]->control)
            ext_link_await_end(links->at[i], true);
        else
            ext_link_await_unordered(links->at[i]);
        buffers_in_use |= links->at[i]->work->fetches || links->at[i]->work->pending;
    }
    for (size_t i = 0; i < links->count; i++)
        if (!buffers_in_use || !ext_link_loadable(links->at[i]))
            unlock_link(links->at[i]);
    ext_channels_send();
    for (size_t i = 0; i < links->count; i++) {
        ext_link_await_end(links->at[i], true);
        if (!links->at[i]->control)
            ext_channel_drain(links->at[i]->peer);
    }
    for (size_t i = 0; buffers_in_use && i < links->count; i++)
        if (ext_link_loadable(links->at[i]))
            unlock_link(links->at[i]);
    ext_tick();
    return ext_links_retire(links);
}

int ext_unlock(ext_window *set, int rank)
{
    ext_links links;

    if (ext_quick_unlock(set, rank))
        return MPI_SUCCESS;
    ext_links_init(&links);
    EXT_SET_FOREACH_WITH (member, target, set, rank) {
        ext_link *link = ext_link_find(member, target);
        if (member->access != EXT_IN_LOCK || !link || link->lock == EXT_UNLOCKED) {
            ext_links_free(&links);
            return EXT_ERROR(MPI_ERR_RMA_SYNC, "MPI_Win_unlock: rank %d is not locked by MPI_Win_lock", rank);
        }
        if (ext_ungranted_locks && ungranted.window == ext_id_key(member->id) && ungranted.rank == target)
            forget_ungranted();
        ext_links_add(&links, link);
    }
    set->empty_locks -= !links.count && set->empty_locks;
    ext_set_await_results(set, &links);
    for (size_t i = 0; i < links.count; i++)
        if (links.at[i]->window->mirrors)
            reconcile(links.at[i], ext_mirror_publish);
    return unlock_links(&links);
}

int ext_lock_all(ext_window *set, int assertion)
{
    int error = MPI_SUCCESS;
    ext_links loadable;

    keep_order();
    EXT_SET_FOREACH (member, set) {
        error = error ? error : check_lockable(member, "MPI_Win_lock_all");
        error = error ? error : ext_check_no_access(member, "MPI_Win_lock_all");
        error = error ? error : ext_check_not_exposed(member, "MPI_Win_lock_all");
    }
    if (error)
        return error;
    ext_links_init(&loadable);
    EXT_SET_FOREACH (member, set) {
        member->access = EXT_IN_LOCK_ALL;
        member->ever_locked = true;
        member->unchecked = assertion & MPI_MODE_NOCHECK;
        member->locked_with = member == set ? NULL : set;
        if (!member->unchecked)
            ext_links_add_loadable(&loadable, member);
    }
    for (size_t i = 0; i < loadable.count; i++)
        ext_link_await_lock(loadable.at[i]);
    ext_links_free(&loadable);
    EXT_SET_FOREACH (member, set)
        ext_window_refresh(member, EXT_ALL_PARTS);
    return MPI_SUCCESS;
}

int ext_unlock_all(ext_window *set)
{
    ext_links links;

    EXT_SET_FOREACH (member, set)
        if (member->access != EXT_IN_LOCK_ALL)
            return EXT_ERROR(MPI_ERR_RMA_SYNC, "MPI_Win_unlock_all: no epoch of MPI_Win_lock_all is open");
    EXT_SET_FOREACH (member, set)
        member->locked_with = NULL;
    ext_links_init(&links);
    ext_links_add_in_epoch(&links, set);
    ext_set_publish_with_results(set, &links);
    atomic_thread_fence(memory_order_seq_cst);
    const int error = unlock_links(&links);
    EXT_SET_FOREACH (member, set)
        member->access = EXT_NO_EPOCH;
    return error;
}
