/* Completing operations. A wait ends at a count that it noted, so that other threads can't keep it going, or when there
 * is nothing left: then another thread may have made the link idle, which restarts the counts. */
#include "sync/settle.h"

#include "base/report.h"
#include "base/wait.h"
#include "origin/paths.h"
#include "origin/route.h"

#include <stdlib.h>

enum { FEW_RESULTS = 48 * 1024 }; /* bytes that a ring or socket takes at once */

void ext_links_add(ext_links *links, ext_link *link)
{
    if (EXT_UNLIKELY(links->count == links->capacity)) {
        const bool inside = links->at == links->first;
        links->capacity *= 2;
        links->at = ext_realloc(inside ? NULL : links->at, links->capacity * sizeof(ext_link *));
        if (inside)
            memcpy(links->at, links->first, sizeof links->first);
    }
    links->at[links->count++] = link;
}

void ext_links_add_busy(ext_links *links, ext_window *set)
{
    EXT_SET_FOREACH (member, set)
        EXT_LIST_FOREACH (node, &member->busy)
            ext_links_add(links, EXT_CONTAINER(node, ext_work, busy)->link);
}

void ext_links_add_in_epoch(ext_links *links, ext_window *set)
{
    EXT_SET_FOREACH (member, set)
        EXT_LIST_FOREACH (node, &member->in_epoch)
            ext_links_add(links, EXT_CONTAINER(node, ext_link, in_epoch));
}

void ext_links_add_loadable(ext_links *links, ext_window *window)
{
    if (window->common) {
        for (int rank = 0; rank < window->ranks; rank++)
            ext_links_add(links, ext_link_to(window, rank));
        return;
    }
    ext_links_add(links, ext_link_to(window, window->rank));
    for (uint32_t i = 0; window->loads_others && i <= window->link_mask; i++)
        if (window->links[i] && window->links[i]->loaded)
            ext_links_add(links, window->links[i]);
}

void ext_links_free(ext_links *links)
{
    if (links->at != links->first)
        free(links->at);
}

void ext_links_await_start(const ext_links *links, bool with_lock)
{
    for (size_t i = 0; i < links->count; i++) {
        ext_link *link = links->at[i];
        const uint32_t mark = link->work->queued;
        if (!ext_listed(&link->work->stalled))
            continue;
        ext_link_advance(link);
        EXT_WAIT_UNTIL(!link->work->queue || ext_reached(link->work->started, mark));
    }
    /* Only now, since the operations may have waited for a rebind that a dormant lock would have kept back. */
    for (size_t i = 0; with_lock && i < links->count; i++)
        ext_link_wake_lock(links->at[i]);
    for (size_t i = 0; with_lock && i < links->count; i++)
        EXT_WAIT_UNTIL(links->at[i]->lock != EXT_LOCK_WANTED);
}

void ext_link_push(ext_link *link, bool ask)
{
    ext_link_run_errands(link);
    ext_link_flush_rdma(link);
    if (ask && link->work->unconfirmed) {
        /* A key is worth having only in an epoch that goes on. */
        const bool goes_on = link->lock != EXT_UNLOCKED;
        ext_link_ask(link, goes_on && ext_link_wants_key(link) ? EXT_WANT_KEY : 0);
    }
}

/* Transfers end in any order, so other threads' new ones are held back meanwhile. */
static void await_transfers(ext_link *link)
{
    if (!link->work->pending)
        return;
    ext_link_work(link)->quiescing++;
    EXT_WAIT_UNTIL(!link->work->pending);
    ext_link_work(link)->quiescing--;
}

void ext_link_await_unordered(ext_link *link)
{
    const uint32_t mark = link->work->fetches_sent;
    if (link->key)
        await_transfers(link);
    EXT_WAIT_UNTIL((!link->work->borrowing && link->work->fetching <= FEW_RESULTS) ||
                   ext_reached(link->work->fetches_done, mark));
}

void ext_link_await_end(ext_link *link, bool answers)
{
    const uint32_t fetches = link->work->fetches_sent, asked = link->work->asked;
    await_transfers(link);
    EXT_WAIT_UNTIL(!link->work->fetches || ext_reached(link->work->fetches_done, fetches));
    EXT_WAIT_UNTIL(!answers || link->work->answered == link->work->asked || ext_reached(link->work->answered, asked));
}

int ext_links_retire(ext_links *links)
{
    int error = MPI_SUCCESS;
    for (size_t i = 0; i < links->count; i++) {
        ext_link *link = links->at[i];
        if (!error)
            error = link->window->broken ? MPI_ERR_WIN : link->work->error;
        if (!ext_link_busy(link))
            continue;
        ext_link_work(link)->error = MPI_SUCCESS;
        ext_link_try_idle(link);
    }
    ext_links_free(links);
    return error;
}

static void complete(const ext_links *links, bool remote)
{
    ext_links_await_start(links, remote);
    for (size_t i = 0; i < links->count; i++) {
        if (remote)
            ext_link_push(links->at[i], true);
        else
            ext_link_run_errands(links->at[i]);
    }
    /* A local flush leaves copied operations to travel with later ones. */
    for (size_t i = 0; i < links->count; i++)
        if (links->at[i]->peer->next && (remote || links->at[i]->work->fetches))
            ext_channel_send(links->at[i]->peer);
    for (size_t i = 0; i < links->count; i++)
        ext_link_await_end(links->at[i], remote);
}

int ext_links_flush(ext_links *links, bool remote)
{
    complete(links, remote);
    return ext_links_retire(links);
}

void ext_set_await_results(ext_window *set, const ext_links *links)
{
    bool private_copies = false;
    EXT_SET_FOREACH (member, set)
        private_copies |= member->mirrors != NULL;
    if (private_copies)
        complete(links, false);
}

void ext_set_publish_with_results(ext_window *set, const ext_links *links)
{
    ext_set_await_results(set, links);
    EXT_SET_FOREACH (member, set)
        ext_window_publish(member, EXT_ALL_PARTS);
}
