/* A fence completes this rank's operations and then takes part in a barrier.
 *
 * Messages to a rank that the barrier signals need no acknowledgement: they are ahead of the signal. But then a third
 * rank could leave the fence, and access that rank, before they have arrived. So the barrier tells everyone if any
 * messages rode with it, and accesses of the next epoch are then gated: they wait until their target has finished the
 * fence. The same gate lets a fence with MPI_MODE_NOPRECEDE do without a barrier. */
#include "sync/epochs.h"

#include "origin/debt.h"
#include "origin/pending.h"
#include "origin/stages.h"
#include "target/barrier.h"
#include "target/breakage.h"
#include "target/dispatch.h"

enum { MESSAGES_RODE = 1 }; /* a vote */

typedef struct {
    ext_barrier barrier;
    bool loads; /* the application loads from other ranks' memory in some member, or may come to */
} fence;

_Static_assert(sizeof(fence) <= EXT_LARGEST_COMPLETION, "a request has no room for a fence");

static fence *fence_of(ext_completion *completion)
{
    return (fence *)completion;
}

static bool rides(const ext_completion *completion, const ext_link *link)
{
    const ext_window *set = completion->sync.set;
    return ext_barrier_signals(set, ext_translate_rank(link->window, link->rank, set));
}

static bool push(ext_completion *completion, ext_link *link)
{
    ext_link_push(link, rides(completion, link) ? EXT_ASK_IF_UNVERIFIED : EXT_ASK_IF_UNCONFIRMED);
    return true;
}

static bool ready_for_barrier(ext_completion *completion, ext_link *link)
{
    if (!(rides(completion, link) ? ext_stage_in_order : ext_stage_answered)(completion, link))
        return false;
    if (ext_link_has_records_under_way(link))
        fence_of(completion)->barrier.votes |= MESSAGES_RODE;
    return true;
}

static bool is_gated(ext_completion *completion)
{
    return fence_of(completion)->barrier.votes & MESSAGES_RODE;
}

static bool begin_epoch(ext_completion *completion)
{
    ext_window *set = completion->sync.set;

    EXT_SET_FOREACH (member, set) {
        ext_window_set_access(member, completion->sync.assertion & MPI_MODE_NOSUCCEED ? EXT_NO_EPOCH : EXT_AFTER_FENCE);
        member->gated = is_gated(completion);
        ext_window_close_fast_paths(member);
        ext_window_count_fence(member);
        ext_dispatch_resume(member->id);
    }
    set->fences += set->flavor == EXT_FLAVOR_COMBINED;
    ext_barrier_check_not_passed(set);
    ext_channels_send();
    return true;
}

/* Only with a barrier are the origins known to be in their own fence, and so to take their results. */
static bool owe_results(ext_completion *completion)
{
    ext_owe_replies_of(completion->sync.set);
    return true;
}

static bool settle(ext_completion *completion, ext_link *link)
{
    return ext_stage_answered(completion, link) && ext_stage_retire_epoch(completion, link);
}

static bool loads_others(const ext_window *window)
{
    return window->loads_others || window->flavor == MPI_WIN_FLAVOR_SHARED;
}

/* Loads can't be gated, so the fence goes on to wait for the ranks that the application can load from. */
static bool list_loadable(ext_completion *completion)
{
    ext_completion_drop_links(completion);
    if (EXT_LIKELY(!fence_of(completion)->loads || !is_gated(completion)))
        return true;
    EXT_SET_FOREACH (member, completion->sync.set)
        if (loads_others(member))
            ext_completion_add_loadable(completion, member);
    return true;
}

static bool finish(ext_completion *completion)
{
    ext_window *set = completion->sync.set;

    ext_on_sync(&completion->sync, EXT_LEAVING);
    EXT_SET_FOREACH (member, set) {
        if (EXT_UNLIKELY(set->broken)) /* the ranks no longer agree on the count of its members' fences */
            ext_window_break(member, EXT_CALLS_DIFFER);
        if (EXT_UNLIKELY(member->broken))
            ext_completion_fail(completion, ext_check_usable(member, ext_sync_call(completion->sync)));
    }
    if (EXT_UNLIKELY(set->broken) && !completion->error)
        ext_completion_fail(completion, ext_check_usable(set, ext_sync_call(completion->sync)));
    return true;
}

static const ext_stage with_barrier[] = {
    {.each = ext_stage_started},
    {.each = push},
    {.each = ready_for_barrier},
    {.once = ext_stage_barrier},
    /* A result may be bound for the window's own memory, so it must be there before the next epoch's accesses. */
    {.each = ext_stage_buffers_free},
    {.once = owe_results},
    {.once = begin_epoch},
    {.each = settle},
    {.once = list_loadable},
    {.each = ext_stage_past_fence},
    {.once = finish},
    EXT_END_OF_STAGES};

static const ext_stage without_barrier[] = {EXT_STAGES_TO_FLUSH,     {.once = begin_epoch},
                                            {.once = list_loadable}, {.each = ext_stage_past_fence},
                                            {.once = finish},        EXT_END_OF_STAGES};

/* The commonest case of the first list: nothing is outstanding, and no other rank's memory is loaded from. */
static const ext_stage only_barrier[] = {
    {.once = ext_stage_barrier}, {.once = owe_results}, {.once = begin_epoch}, {.once = finish}, EXT_END_OF_STAGES};

/* The same for an ifence, during which MPI_Win_shared_query may yet give out such memory. */
static const ext_stage barrier_and_loads[] = {
    {.once = ext_stage_barrier},    {.once = owe_results}, {.once = begin_epoch}, {.once = list_loadable},
    {.each = ext_stage_past_fence}, {.once = finish},      EXT_END_OF_STAGES};

static int refuse(const ext_window *window, const char *call)
{
    return (window->exposed ? ext_check_not_exposed : ext_check_no_access)(window, call);
}

EXT_INLINE int start_fence(ext_window *set, int assertion, ompi_request_t **request)
{
    const char *call = request ? "MPIX_Win_ifence" : "MPI_Win_fence";
    /* On a shared window a fence orders loads and stores too, whatever it asserts about operations. */
    const bool local = assertion & MPI_MODE_NOPRECEDE && set->flavor != MPI_WIN_FLAVOR_SHARED;
    bool operations = false, busy = false, loads = false;
    fence own;

    if (EXT_UNLIKELY(set->closing))
        return refuse(set, call);
    /* One pass, since a combined fence costs little but such passes. */
    EXT_SET_FOREACH (member, set) {
        const enum ext_access access = member->access;
        if (EXT_UNLIKELY(access > EXT_IN_FENCE || member->exposed || member->closing))
            return refuse(member, call);
        operations |= access == EXT_IN_FENCE;
        busy |= ext_origin_of(member)->busy_count;
        loads |= loads_others(member);
    }
    ext_completion *completion = &own.barrier.completion;
    ext_barrier_start(
        &own.barrier,
        (ext_sync){
            .name = EXT_SYNC_FENCE, .set = set, .rank = EXT_ALL_RANKS, .assertion = assertion, .nonblocking = request},
        local           ? without_barrier
        : busy || loads ? with_barrier
        : request       ? barrier_and_loads
                        : only_barrier,
        EXT_FOR_FENCE, EXT_DESCRIPTOR_FIRST);
    own.barrier.votes = local ? MESSAGES_RODE : 0; /* as good as: any rank may be behind */
    own.loads = loads || request;
    if (assertion & MPI_MODE_NOPRECEDE && operations)
        ext_completion_fail(completion,
                            EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: operations precede it despite MPI_MODE_NOPRECEDE", call));
    if (busy)
        EXT_SET_FOREACH (member, set)
            ext_completion_add_busy(completion, member);
    ext_completion_enter_closing(completion);
    return ext_conclude(completion, sizeof own, request);
}

int ext_fence(ext_window *set, int assertion)
{
    return start_fence(set, assertion, NULL);
}

int ext_ifence(ext_window *set, int assertion, ompi_request_t **request)
{
    return start_fence(set, assertion, request);
}
