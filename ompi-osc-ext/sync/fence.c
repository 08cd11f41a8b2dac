/* A fence completes this rank's operations and then takes part in a barrier.
 *
 * Messages to a rank that the barrier signals need no acknowledgement: they are ahead of the signal. But then a third
 * rank could leave the fence, and access that rank, before they have arrived. So the barrier tells everyone if any
 * messages rode with it, and accesses of the next epoch are then gated: they wait until their target has finished the
 * fence. The same gate lets a fence with MPI_MODE_NOPRECEDE do without a barrier. */
#include "sync/epochs.h"

#include "base/wait.h"
#include "sync/settle.h"
#include "target/barrier.h"
#include "target/breakage.h"
#include "target/dispatch.h"

enum { MESSAGES_RODE = 1 };

/* What one pass over the members finds. A combined fence costs little but such passes. */
typedef struct {
    int error;
    bool operations, busy;
    bool special; /* some member has private copies, or memory of other ranks that the application loads from */
} survey;

static survey survey_members(ext_window *set)
{
    survey found = {0};
    EXT_SET_FOREACH (member, set) {
        if (EXT_UNLIKELY(member->access > EXT_IN_FENCE || member->exposed)) {
            found.error = member->access > EXT_IN_FENCE ? ext_check_no_access(member, "MPI_Win_fence")
                                                        : ext_check_not_exposed(member, "MPI_Win_fence");
            return found;
        }
        found.operations |= member->access == EXT_IN_FENCE;
        found.busy |= !ext_list_empty(&member->busy);
        found.special |= member->mirrors || member->loads_others || member->flavor == MPI_WIN_FLAVOR_SHARED;
    }
    return found;
}

static bool rides(const ext_window *set, const ext_link *link)
{
    return ext_barrier_signals(set, ext_translate_rank(link->window, link->rank, set));
}

static bool close_with_barrier(ext_window *set, const ext_links *links)
{
    unsigned votes = 0;

    ext_links_await_start(links, false);
    for (size_t i = 0; i < links->count; i++)
        ext_link_push(links->at[i], links->at[i]->work->unchecked || !rides(set, links->at[i]));
    for (size_t i = 0; i < links->count; i++) {
        ext_link *link = links->at[i];
        if (rides(set, link))
            ext_link_await_unordered(link);
        else
            ext_link_await_end(link, true);
        if (link->work->unconfirmed || link->work->asked != link->work->answered || link->work->fetches)
            votes = MESSAGES_RODE;
    }
    return ext_barrier(set, EXT_FOR_FENCE, votes, EXT_DESCRIPTOR_FIRST, NULL) & MESSAGES_RODE;
}

static void begin_epoch(ext_window *window, int assertion, bool gated)
{
    window->access = assertion & MPI_MODE_NOSUCCEED ? EXT_NO_EPOCH : EXT_AFTER_FENCE;
    window->gated = gated;
    ext_window_next_epoch(window);
    atomic_store_explicit(&ext_window_control(window)->fences, ++window->fences, memory_order_release);
    ext_dispatch_resume(window->id);
}

/* Loads can't be gated, so the fence waits for the ranks that the application can load from. */
static void await_loadable(ext_window *window)
{
    ext_links loadable;

    ext_links_init(&loadable);
    ext_links_add_loadable(&loadable, window);
    for (size_t i = 0; i < loadable.count; i++)
        EXT_WAIT_UNTIL((ext_link_place(loadable.at[i]) && ext_link_passed(loadable.at[i])) || window->broken);
    ext_links_free(&loadable);
}

static void prepare_loads(ext_window *set, bool gated)
{
    EXT_SET_FOREACH (member, set) {
        if (gated && (member->loads_others || member->flavor == MPI_WIN_FLAVOR_SHARED))
            await_loadable(member);
        ext_window_refresh(member, EXT_ALL_PARTS);
    }
}

int ext_fence(ext_window *set, int assertion)
{
    /* On a shared window a fence orders loads and stores too, whatever it asserts about operations. */
    const bool local = assertion & MPI_MODE_NOPRECEDE && set->flavor != MPI_WIN_FLAVOR_SHARED;
    bool gated = true;
    ext_links links;

    const survey found = survey_members(set);
    int error = found.error;
    if (error)
        return error;
    if (assertion & MPI_MODE_NOPRECEDE && found.operations)
        error = EXT_ERROR(MPI_ERR_RMA_SYNC, "MPI_Win_fence: operations precede it despite MPI_MODE_NOPRECEDE");
    ext_links_init(&links);
    if (found.busy)
        ext_links_add_busy(&links, set);
    if (found.special)
        ext_set_publish_with_results(set, &links);
    if (local) {
        ext_links_flush(&links, true);
        ext_links_init(&links);
    } else {
        gated = close_with_barrier(set, &links);
    }
    /* A result may be bound for the window's own memory, so it must be there before the next epoch's accesses. */
    for (size_t i = 0; i < links.count; i++)
        if (links.at[i]->work->fetches)
            ext_link_await_end(links.at[i], false);
    EXT_SET_FOREACH (member, set)
        begin_epoch(member, assertion, gated);
    set->fences += set->flavor == EXT_FLAVOR_COMBINED;
    ext_barrier_check_not_passed(set);
    ext_channels_send();
    for (size_t i = 0; i < links.count; i++) {
        ext_link_await_end(links.at[i], true);
        ext_link_end_epoch(links.at[i]);
    }
    const int failed = ext_links_retire(&links);
    error = error ? error : failed;
    if (found.special)
        prepare_loads(set, gated);
    EXT_SET_FOREACH (member, set) {
        if (EXT_UNLIKELY(set->broken)) /* the ranks no longer agree on the count of its members' fences */
            ext_window_break(member, EXT_CALLS_DIFFER);
        if (EXT_UNLIKELY(member->broken) && !error)
            error = ext_check_usable(member, "MPI_Win_fence");
    }
    return error ? error : ext_check_usable(set, "MPI_Win_fence");
}
