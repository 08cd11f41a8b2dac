/* Post, start, complete and wait. A post is a POST to each origin, and a complete a COMPLETE to each target, behind the
 * epoch's messages. Start does not wait: operations queue until the target's POST has come. */
#include "sync/epochs.h"

#include "base/wait.h"
#include "sync/settle.h"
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
    if (window->access == EXT_IN_FENCE || window->access == EXT_IN_LOCK_ALL || (self && self->lock != EXT_UNLOCKED))
        return ext_check_no_access(window, "MPI_Win_post");
    const int error = ext_check_usable(window, "MPI_Win_post");
    return error ? error : ext_check_not_exposed(window, "MPI_Win_post");
}

/* A plain window has nothing to add to the packet, so on this host its record goes straight to the ring. */
static void append_post(const ext_window *set, const ext_window *member, ext_peer *peer)
{
    const ext_record head = ext_window_record(member, EXT_POST, member->rank);
    atomic_thread_fence(memory_order_release);
    if (member == set && peer->route == EXT_ROUTE_RING)
        ext_channel_signal(peer, &head);
    else
        ext_append_described(member, peer, head);
}

int ext_post(ext_window *set, ompi_group_t *group, int assertion)
{
    int error = check_group(set, group, "MPI_Win_post");
    EXT_SET_FOREACH (member, set)
        error = error ? error : check_post(member);
    if (error)
        return error;

    EXT_SET_FOREACH (member, set) {
        ext_window_publish(member, EXT_ALL_PARTS);
        member->exposed = true;
        if (member->access == EXT_AFTER_FENCE)
            member->access = EXT_NO_EPOCH;
        for (int i = 0; i < group->grp_proc_count; i++) {
            const ext_name name = ext_group_name(group, i);
            if (member != set && ext_window_rank_of(member, name) < 0)
                continue;
            member->missing_completes++;
            if (!(assertion & MPI_MODE_NOCHECK))
                append_post(set, member, ext_peer_named(name));
        }
    }
    ext_channels_send();
    return MPI_SUCCESS;
}

static void await_post(const ext_link *link)
{
    EXT_WAIT_UNTIL(link->posts || link->window->unchecked || link->window->broken);
}

static void open_access(ext_window *window, ompi_group_t *group, int assertion)
{
    window->access = EXT_IN_START;
    window->unchecked = assertion & MPI_MODE_NOCHECK;
    for (int i = 0; i < group->grp_proc_count; i++) {
        const int rank = ext_window_rank_of(window, ext_group_name(group, i));
        if (rank >= 0)
            ext_list_add(&window->in_epoch, &ext_link_to(window, rank)->in_epoch);
    }
}

int ext_start(ext_window *set, ompi_group_t *group, int assertion)
{
    int error = check_group(set, group, "MPI_Win_start");
    EXT_SET_FOREACH (member, set) {
        error = error ? error : ext_check_usable(member, "MPI_Win_start");
        error = error ? error : ext_check_no_access(member, "MPI_Win_start");
    }
    if (error)
        return error;

    EXT_SET_FOREACH (member, set)
        open_access(member, group, assertion);
    EXT_SET_FOREACH (member, set) {
        EXT_LIST_FOREACH (node, &member->in_epoch) {
            const ext_link *link = EXT_CONTAINER(node, ext_link, in_epoch);
            if (link->peer != ext.self && ext_link_loadable(link))
                await_post(link);
        }
        ext_window_refresh(member, EXT_ALL_PARTS);
    }
    return MPI_SUCCESS;
}

static bool is_ready(const ext_link *link)
{
    return link->window->broken || (!link->work->queue && (link->posts || link->window->unchecked));
}

/* Moves the links of the peers that are ready in all members to the front, and returns their number. */
static size_t select_ready(ext_link **links, size_t count)
{
    size_t ready = 0;

    if (count == 1)
        return is_ready(links[0]);
    for (size_t i = 0; i < count; i++)
        links[i]->peer->unready |= !is_ready(links[i]);
    for (size_t i = 0; i < count; i++) {
        ext_link *link = links[i];
        if (!link->peer->unready) {
            links[i] = links[ready];
            links[ready++] = link;
        }
    }
    for (size_t i = ready; i < count; i++)
        links[i]->peer->unready = false;
    return ready;
}

static void send_completes(ext_link *const *links, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (ext_link_busy(links[i]))
            ext_link_push(links[i], links[i]->work->unchecked);
    for (size_t i = 0; i < count; i++)
        if (links[i]->key || links[i]->work->fetches)
            ext_link_await_unordered(links[i]);
    for (size_t i = 0; i < count; i++) {
        ext_link *link = links[i];
        const ext_record head = ext_link_record(link, EXT_COMPLETE);
        if (count == 1)
            ext_channel_signal(link->peer, &head);
        else
            ext_channel_append(link->peer, &head, NULL);
        if (!link->window->unchecked && link->posts)
            link->posts--;
    }
    ext_channels_send();
}

int ext_complete(ext_window *set)
{
    ext_links links;

    EXT_SET_FOREACH (member, set)
        if (member->access != EXT_IN_START)
            return EXT_ERROR(MPI_ERR_RMA_SYNC, "MPI_Win_complete: no epoch of MPI_Win_start is open");
    EXT_SET_FOREACH (member, set)
        ext_window_publish(member, EXT_ALL_PARTS);
    atomic_thread_fence(memory_order_release);
    ext_links_init(&links);
    ext_links_add_in_epoch(&links, set);
    /* Each peer's COMPLETEs go out as soon as it has posted, so a late target delays no other. */
    for (size_t done = 0, ready = 0; done < links.count; done += ready) {
        EXT_WAIT_UNTIL((ready = select_ready(links.at + done, links.count - done)));
        send_completes(links.at + done, ready);
    }
    for (size_t i = 0; i < links.count; i++) {
        ext_link *link = links.at[i];
        if (link->work->pending || link->work->fetches || link->work->asked != link->work->answered)
            ext_link_await_end(link, true);
        if (link->peer->first)
            ext_channel_drain(link->peer);
        ext_link_end_epoch(link);
        ext_list_remove(&link->in_epoch);
    }
    EXT_SET_FOREACH (member, set) {
        ext_window_publish(member, EXT_ALL_PARTS); /* the results that have come since */
        member->access = EXT_NO_EPOCH;
        ext_window_next_epoch(member);
    }
    return ext_links_retire(&links);
}

static int check_exposed(ext_window *set, const char *call)
{
    EXT_SET_FOREACH (member, set)
        if (!member->exposed)
            return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: no epoch of MPI_Win_post is open", call);
    return MPI_SUCCESS;
}

static bool all_completed(ext_window *set)
{
    EXT_SET_FOREACH (member, set)
        if (member->missing_completes > 0 && !member->broken)
            return false;
    return true;
}

static int end_exposure(ext_window *set, const char *call)
{
    int error = MPI_SUCCESS;
    atomic_thread_fence(memory_order_acquire);
    EXT_SET_FOREACH (member, set) {
        member->exposed = false;
        ext_window_refresh(member, EXT_ALL_PARTS);
        error = error ? error : ext_check_usable(member, call);
    }
    return error;
}

int ext_wait(ext_window *set)
{
    const int error = check_exposed(set, "MPI_Win_wait");
    if (error)
        return error;
    EXT_WAIT_UNTIL(all_completed(set));
    return end_exposure(set, "MPI_Win_wait");
}

int ext_test(ext_window *set, int *done)
{
    const int error = done ? check_exposed(set, "MPI_Win_test") : EXT_ERROR(MPI_ERR_ARG, "MPI_Win_test: flag is NULL");
    if (error)
        return error;
    if (!all_completed(set))
        ext_progress();
    *done = all_completed(set);
    return *done ? end_exposure(set, "MPI_Win_test") : MPI_SUCCESS;
}
