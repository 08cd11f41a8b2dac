/* Post, start, complete and wait. A post is a POST to each origin, and a complete a COMPLETE to each target, behind the
 * epoch's messages. Start does not wait: operations queue until the target's POST has come. */
#include "sync/epochs.h"

#include "base/wait.h"
#include "origin/debt.h"
#include "origin/lock.h"
#include "origin/pending.h"
#include "origin/stages.h"
#include "target/barrier.h"

static int check_group(const ext_window *set, ompi_group_t *group, const char *call)
{
    if (!group || group == MPI_GROUP_NULL)
        return EXT_ERROR(MPI_ERR_GROUP, "%s: the group is null", call);
    for (int i = 0; i < group->grp_proc_count; i++)
        if (ext_window_rank_of(set, ext_group_name(group, i)) < 0)
            return EXT_ERROR(MPI_ERR_GROUP, "%s: rank %d of the group is not in the window's", call, i);
    return MPI_SUCCESS;
}

static int check_post(const ext_window *window)
{
    const ext_link *self = ext_link_find(window, window->rank);
    if (window->access == EXT_IN_FENCE || window->access == EXT_IN_LOCK_ALL || window->closing == EXT_BY_IFENCE ||
        (self && (self->lock != EXT_UNLOCKED || self->unlocking)))
        return ext_check_no_access(window, "MPI_Win_post");
    const int error = ext_check_usable(window, "MPI_Win_post");
    return error ? error : ext_check_not_exposed(window, "MPI_Win_post");
}

/* A plain window has nothing to add to the packet, so on this host its record goes straight to the ring. */
static void append_post(const ext_window *set, ext_window *member, ext_peer *peer)
{
    const ext_record head = ext_window_record(member, EXT_POST, member->rank);
    EXT_ON(member, sending, member, peer, EXT_POST);
    atomic_thread_fence(memory_order_release);
    if (member == set && peer->route == EXT_ROUTE_RING)
        ext_channel_signal(peer, &head);
    else
        ext_append_described(member, peer, head);
}

static void expose(const ext_window *set, ext_window *member, ompi_group_t *group, int assertion)
{
    atomic_store_explicit(&member->exposed, true, memory_order_relaxed);
    if (member->access == EXT_AFTER_FENCE)
        ext_window_set_access(member, EXT_NO_EPOCH);
    for (int i = 0; i < group->grp_proc_count; i++) {
        const ext_name name = ext_group_name(group, i);
        if (member != set && ext_window_rank_of(member, name) < 0)
            continue;
        ext_peer *peer = ext_peer_named(name);
        ext_target_of(member)->missing_completes++;
        peer->completes_owed++;
        if (!(assertion & MPI_MODE_NOCHECK))
            append_post(set, member, peer);
    }
}

int ext_post(ext_window *set, ompi_group_t *group, int assertion)
{
    const ext_sync sync = {EXT_SYNC_POST, set, EXT_ALL_RANKS, assertion, .group = group};
    int error = check_group(set, group, "MPI_Win_post");

    EXT_SET_FOREACH (member, set)
        error = error ? error : check_post(member);
    if (error)
        return error;
    ext_on_sync(&sync, EXT_ENTERING);
    EXT_SET_FOREACH (member, set)
        expose(set, member, group, assertion);
    ext_channels_send();
    for (int i = 0; !(assertion & MPI_MODE_NOCHECK) && ext_channels_sending() && i < group->grp_proc_count; i++)
        ext_owe(ext_peer_named(ext_group_name(group, i)), EXT_PATIENCE_NS);
    ext_on_sync(&sync, EXT_LEAVING);
    return MPI_SUCCESS;
}

/* ---- Start ---- */

/* Returns whether the application can load from any other target. */
static bool open_access(ext_window *window, ompi_group_t *group, int assertion)
{
    ext_window_set_access(window, EXT_IN_START);
    window->no_check = assertion & MPI_MODE_NOCHECK;
    for (int i = 0; i < group->grp_proc_count; i++) {
        const int rank = ext_window_rank_of(window, ext_group_name(group, i));
        if (rank >= 0)
            ext_list_add(&ext_origin_of(window)->in_epoch, &ext_link_to(window, rank)->in_epoch);
    }
    return window->loads_others || window->common;
}

static bool posted_if_loadable(ext_completion *completion, ext_link *link)
{
    return link->peer == ext.self || !ext_link_loadable(link) || ext_stage_posted(completion, link);
}

static void await_loadable(ext_sync sync)
{
    static const ext_stage stages[] = {{.each = posted_if_loadable}, EXT_END_OF_STAGES};
    ext_completion completion;

    ext_completion_start(&completion, sync, stages);
    EXT_SET_FOREACH (member, sync.set)
        ext_completion_add_in_epoch(&completion, member);
    ext_await(&completion);
}

int ext_start(ext_window *set, ompi_group_t *group, int assertion)
{
    const ext_sync sync = {EXT_SYNC_START, set, EXT_ALL_RANKS, assertion, .group = group};
    int error = check_group(set, group, "MPI_Win_start");
    bool loads = false;

    EXT_SET_FOREACH (member, set) {
        error = error ? error : ext_check_usable(member, "MPI_Win_start");
        error = error ? error : ext_check_no_access(member, "MPI_Win_start");
    }
    if (error)
        return error;
    ext_on_sync(&sync, EXT_ENTERING);
    EXT_SET_FOREACH (member, set)
        loads |= open_access(member, group, assertion);
    if (loads)
        await_loadable(sync);
    ext_on_sync(&sync, EXT_LEAVING);
    return MPI_SUCCESS;
}

/* ---- Complete ---- */

static bool may_complete(ext_completion *completion, ext_link *link)
{
    if (!ext_stage_posted(completion, link))
        return false;
    if (!link->busy)
        return true;
    if (ext_link_has_queue(link))
        return ext_blocked_on(completion, EXT_AWAITS_OPERATIONS, link);
    ext_link_push(link, EXT_ASK_IF_UNVERIFIED);
    return ext_link_in_order(link) || ext_blocked_on(completion, EXT_AWAITS_OPERATIONS, link);
}

static void send_completes(ext_link *const *links, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ext_link *link = links[i];
        const ext_record head = ext_link_record(link, EXT_COMPLETE);
        EXT_ON(link->window, sending, link->window, link->peer, EXT_COMPLETE);
        if (count == 1)
            ext_channel_signal(link->peer, &head);
        else
            ext_channel_append(link->peer, &head, NULL);
        if (!link->window->no_check && link->posts)
            link->posts--;
        ext_list_remove(&link->in_epoch);
    }
    ext_channels_send();
}

/* Each peer's COMPLETEs go out as soon as it has posted, so a late target delays no other. */
static bool completes_sent(ext_completion *completion)
{
    return ext_completion_take_ready(completion, may_complete, send_completes);
}

static bool settle(ext_completion *completion, ext_link *link)
{
    return ext_stage_answered(completion, link) && ext_stage_retire_epoch(completion, link);
}

static bool end_access(ext_completion *completion)
{
    EXT_SET_FOREACH (member, completion->sync.set) {
        ext_window_set_access(member, EXT_NO_EPOCH);
        ext_window_close_fast_paths(member);
    }
    ext_on_sync(&completion->sync, EXT_LEAVING);
    return true;
}

EXT_INLINE int complete(ext_window *set, ompi_request_t **request)
{
    const char *call = request ? "MPIX_Win_icomplete" : "MPI_Win_complete";
    static const ext_stage stages[] = {{.once = completes_sent},
                                       {.each = settle},
                                       {.each = ext_stage_drained},
                                       {.once = end_access},
                                       EXT_END_OF_STAGES};
    ext_completion completion;

    EXT_SET_FOREACH (member, set) {
        if (EXT_UNLIKELY(member->closing))
            return ext_refuse_while_closing(member, call);
        if (member->access != EXT_IN_START)
            return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: no epoch of MPI_Win_start is open", call);
    }
    ext_completion_start(
        &completion, (ext_sync){.name = EXT_SYNC_COMPLETE, .set = set, .rank = EXT_ALL_RANKS, .nonblocking = request},
        stages);
    ext_on_sync(&completion.sync, EXT_ENTERING);
    atomic_thread_fence(memory_order_release);
    EXT_SET_FOREACH (member, set)
        ext_completion_add_in_epoch(&completion, member);
    return ext_conclude(&completion, sizeof completion, request);
}

int ext_complete(ext_window *set)
{
    return complete(set, NULL);
}

int ext_icomplete(ext_window *set, ompi_request_t **request)
{
    return complete(set, request);
}

/* ---- Wait and test ---- */

static bool all_completed(ext_completion *completion)
{
    ext_window *set = completion->sync.set;

    EXT_SET_FOREACH (member, set)
        if (ext_target_of(member)->missing_completes > 0 && !member->broken)
            return ext_blocked(completion, EXT_AWAITS_COMPLETES, member, EXT_ALL_RANKS);
    atomic_thread_fence(memory_order_acquire);
    EXT_SET_FOREACH (member, set) {
        atomic_store_explicit(&member->exposed, false, memory_order_release); /* for the fast path of a lock */
        if (EXT_UNLIKELY(member->broken) && !completion->error)
            ext_completion_fail(completion, ext_check_usable(member, ext_sync_call(completion->sync)));
    }
    ext_owe_replies_of(set);
    ext_on_sync(&completion->sync, EXT_LEAVING);
    return true;
}

static int start_waiting(ext_completion *completion, ext_window *set, enum ext_sync_name name, bool nonblocking)
{
    static const ext_stage stages[] = {{.once = all_completed}, EXT_END_OF_STAGES};

    ext_completion_start(
        completion, (ext_sync){.name = name, .set = set, .rank = EXT_ALL_RANKS, .nonblocking = nonblocking}, stages);
    EXT_SET_FOREACH (member, set) {
        if (EXT_UNLIKELY(member->ending_exposure))
            return ext_check_not_exposed(member, ext_sync_call(completion->sync));
        if (!member->exposed)
            return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: no epoch of MPI_Win_post is open", ext_sync_call(completion->sync));
    }
    ext_on_sync(&completion->sync, EXT_ENTERING);
    return MPI_SUCCESS;
}

int ext_wait(ext_window *set)
{
    ext_completion completion;
    const int error = start_waiting(&completion, set, EXT_SYNC_WAIT, false);
    return error ? error : ext_await(&completion);
}

int ext_iwait(ext_window *set, ompi_request_t **request)
{
    ext_completion completion;
    const int error = start_waiting(&completion, set, EXT_SYNC_WAIT, true);
    return error ? error : ext_conclude(&completion, sizeof completion, request);
}

int ext_test(ext_window *set, int *done)
{
    ext_completion completion;
    const int error = done ? start_waiting(&completion, set, EXT_SYNC_TEST, false)
                           : EXT_ERROR(MPI_ERR_ARG, "MPI_Win_test: flag is NULL");

    if (error)
        return error;
    *done = ext_completion_step(&completion);
    if (!*done) {
        ext_progress();
        *done = ext_completion_step(&completion);
    }
    return ext_completion_end(&completion);
}
