/* A stage that waits notes its marks in phase 0, and waits only for what had begun by then. */
#include "origin/stages.h"

#include "origin/paths.h"
#include "origin/route.h"

enum { FEW_RESULTS = 48 * 1024 }; /* bytes that a ring or socket takes at once */

enum { FRESH, NOTED, DRAINING, DRAINED }; /* phases */

bool ext_stage_started(ext_completion *completion, ext_link *link)
{
    if (completion->phase == FRESH) {
        if (!ext_listed(&link->work->stalled))
            return true;
        completion->marks[0] = link->work->queue.tally.begun;
        completion->phase = NOTED;
        ext_link_advance(link);
    }
    return ext_tally_past(link->work->queue.tally, completion->marks[0]) ||
           ext_blocked_on(completion, EXT_AWAITS_OPERATIONS, link);
}

bool ext_stage_note_queues(ext_completion *completion)
{
    ext_completion_mark_links(completion);
    completion->skips_renewed = true;
    return true;
}

bool ext_stage_is_moot(const ext_completion *completion)
{
    return ext_completion_link_renewed(completion) && completion->phase != DRAINING &&
           !completion->links[completion->at]->window->broken;
}

bool ext_stage_noted_started(ext_completion *completion, ext_link *link)
{
    if (completion->phase == FRESH && ext_listed(&link->work->stalled))
        ext_link_advance(link);
    completion->phase = NOTED;
    return ext_tally_past(link->work->queue.tally, ext_completion_link_mark(completion).queued) ||
           ext_blocked_on(completion, EXT_AWAITS_OPERATIONS, link);
}

bool ext_stage_need_lock(ext_completion *completion, ext_link *link)
{
    (void)completion;
    ext_lock_need(link);
    return true;
}

bool ext_stage_lock_sought(ext_completion *completion, ext_link *link)
{
    return link->lock != EXT_LOCK_WANTED || ext_blocked_on(completion, EXT_AWAITS_LOCK, link);
}

bool ext_stage_lock_granted(ext_completion *completion, ext_link *link)
{
    ext_lock_join_all(link);
    ext_lock_need(link);
    ext_lock_seek_grant(link);
    return !ext_lock_is_ungranted(link) || ext_blocked_on(completion, EXT_AWAITS_LOCK, link);
}

void ext_link_push(ext_link *link, enum ext_asking asking)
{
    if (!link->busy)
        return;
    ext_link_run_errands(link);
    ext_link_flush_rdma(link);
    if (asking == EXT_ASK_IF_UNCONFIRMED ? link->work->sent.unconfirmed
                                         : asking == EXT_ASK_IF_UNVERIFIED && link->work->sent.unverified)
        ext_link_ask(link, 0);
}

bool ext_stage_push(ext_completion *completion, ext_link *link)
{
    (void)completion;
    ext_link_push(link, EXT_ASK_IF_UNCONFIRMED);
    return true;
}

bool ext_stage_send(ext_completion *completion, ext_link *link)
{
    (void)completion;
    if (link->peer->next)
        ext_channel_send(link->peer);
    return true;
}

/* Operations whose data was copied are left to travel with later ones. */
bool ext_stage_push_locally(ext_completion *completion, ext_link *link)
{
    ext_link_run_errands(link);
    return !ext_link_has(link, EXT_OUT_RESULTS) || ext_stage_send(completion, link);
}

static void note_marks(ext_completion *completion, const ext_link *link)
{
    if (completion->phase != FRESH)
        return;
    completion->marks[0] = link->work->sent.fetches.tally.begun;
    completion->marks[1] = link->work->sent.asks.begun;
    completion->phase = NOTED;
}

/* Transfers end in any order, so other threads' new ones are held back meanwhile. */
static bool transfers_ended(ext_completion *completion, ext_link *link)
{
    if (completion->phase == DRAINED)
        return true;
    if (ext_link_has(link, EXT_OUT_TRANSFERS)) {
        ext_link_work(link)->draining += completion->phase != DRAINING;
        completion->phase = DRAINING;
        return ext_blocked_on(completion, EXT_AWAITS_TRANSPORT, link);
    }
    if (completion->phase == DRAINING)
        ext_link_work(link)->draining--;
    completion->phase = DRAINED;
    return true;
}

static bool has_few_results(const ext_link *link)
{
    return !link->work->sent.borrowing && link->work->sent.fetching <= FEW_RESULTS;
}

bool ext_link_in_order(const ext_link *link)
{
    return !(link->keys && ext_link_has(link, EXT_OUT_TRANSFERS)) && has_few_results(link);
}

bool ext_stage_in_order(ext_completion *completion, ext_link *link)
{
    note_marks(completion, link);
    if ((link->keys || completion->phase == DRAINING) && !transfers_ended(completion, link))
        return false;
    return has_few_results(link) || ext_tally_past(link->work->sent.fetches.tally, completion->marks[0]) ||
           ext_blocked_on(completion, EXT_AWAITS_OPERATIONS, link);
}

bool ext_stage_buffers_free(ext_completion *completion, ext_link *link)
{
    if (!link->busy)
        return true;
    note_marks(completion, link);
    return transfers_ended(completion, link) && (ext_tally_past(link->work->sent.fetches.tally, completion->marks[0]) ||
                                                 ext_blocked_on(completion, EXT_AWAITS_OPERATIONS, link));
}

bool ext_stage_answered(ext_completion *completion, ext_link *link)
{
    return !link->busy ||
           (ext_stage_buffers_free(completion, link) && (ext_tally_past(link->work->sent.asks, completion->marks[1]) ||
                                                         ext_blocked_on(completion, EXT_AWAITS_OPERATIONS, link)));
}

bool ext_stage_drained(ext_completion *completion, ext_link *link)
{
    ext_peer *peer = link->peer;
    if (completion->phase == FRESH) {
        if (!peer->first)
            return true;
        completion->marks[0] = peer->packets_made;
        completion->phase = NOTED;
        ext_channel_send(peer);
    }
    return ext_reached(peer->packets_done, completion->marks[0]) ||
           ext_blocked_on(completion, EXT_AWAITS_TRANSPORT, link);
}

bool ext_stage_placed(ext_completion *completion, ext_link *link)
{
    return link->window->broken || ext_link_place(link) || ext_blocked_on(completion, EXT_AWAITS_GATE, link);
}

bool ext_stage_described(ext_completion *completion, ext_link *link)
{
    return link->window->broken || ext_link_describe(link) || ext_blocked_on(completion, EXT_AWAITS_GATE, link);
}

bool ext_stage_past_fence(ext_completion *completion, ext_link *link)
{
    return link->window->broken || (ext_link_place(link) && ext_link_past_fence(link)) ||
           ext_blocked_on(completion, EXT_AWAITS_GATE, link);
}

bool ext_stage_posted(ext_completion *completion, ext_link *link)
{
    return !ext_link_lacks_post(link) || ext_blocked_on(completion, EXT_AWAITS_POST, link);
}

bool ext_stage_retire(ext_completion *completion, ext_link *link)
{
    ext_completion_fail(completion, link->window->broken ? MPI_ERR_WIN : link->work->error);
    if (link->busy) {
        ext_link_work(link)->error = MPI_SUCCESS;
        ext_link_work(link)->used = false;
        ext_link_try_idle(link);
    }
    return true;
}

/* A FAULT does not say which operation it is about. If later ones have gone out, the next call reports it too. */
bool ext_stage_noted_retire(ext_completion *completion, ext_link *link)
{
    const ext_work *work = link->work;
    const uint32_t queued = ext_completion_link_mark(completion).queued;

    if (!work->error || link->window->broken)
        return ext_stage_retire(completion, link);
    if (work->failed)
        return !ext_reached(queued, work->failed) || ext_stage_retire(completion, link);
    ext_completion_fail(completion, work->error);
    return work->queue.tally.begun != queued || ext_link_has(link, EXT_OUT_RECORDS) ||
           ext_stage_retire(completion, link);
}

bool ext_stage_retire_epoch(ext_completion *completion, ext_link *link)
{
    if (link->busy)
        ext_link_work(link)->sent.unconfirmed = ext_link_work(link)->sent.unverified = false;
    ext_stage_retire(completion, link);
    return true;
}

bool ext_link_has_queue(const ext_link *link)
{
    return ext_link_has(link, EXT_OUT_QUEUED);
}

bool ext_link_has_records_under_way(const ext_link *link)
{
    return ext_link_has(link, EXT_OUT_RECORDS);
}

bool ext_link_uses_buffers(const ext_link *link)
{
    return ext_link_has(link, EXT_OUT_BUFFERS);
}

EXT_INLINE bool window_has(const ext_window *window, enum ext_outstanding kinds)
{
    EXT_LIST_FOREACH (node, &ext_origin_of(window)->busy)
        if (ext_link_has(EXT_CONTAINER(node, ext_work, busy)->link, kinds))
            return true;
    return false;
}

bool ext_window_has_queue(const ext_window *window)
{
    return window_has(window, EXT_OUT_QUEUED);
}

bool ext_window_has_transfers(const ext_window *window)
{
    return window_has(window, EXT_OUT_TRANSFERS) || ext_intake_is_landing(window->id);
}

void ext_flush_lone_errands(const ext_window *window)
{
    const ext_origin *origin = ext_origin_of(window);
    if (origin->busy_count == 1 && !opal_using_threads())
        ext_flush_errands(window, EXT_CONTAINER(origin->busy.next, ext_work, busy)->link->rank);
}

bool ext_flush_errands(const ext_window *window, int rank)
{
    ext_link *link = ext_link_probe(window, rank, 1);
    if (!link || !ext_link_is_open(link, window, EXT_FAST_ERRANDS))
        return false;
    ext_link_run_errands_aside(link);
    return ext_link_try_idle(link);
}
