/* Stepping and awaiting completions. */
#include "origin/completion.h"

#include "base/wait.h"
#include "origin/stages.h"
#include "origin/work.h"

#include <stdlib.h>

enum { PULSE_NS = 20 * 1000 * 1000 }; /* between the hooks of a wait that lasts */

static void grow(ext_completion *completion)
{
    const bool inside = completion->links == completion->first_links;

    completion->capacity *= 4;
    completion->links = ext_realloc(inside ? NULL : completion->links, completion->capacity * sizeof(ext_link *));
    if (inside)
        memcpy(completion->links, completion->first_links, sizeof completion->first_links);
}

void ext_completion_add(ext_completion *completion, ext_link *link)
{
    if (EXT_UNLIKELY(completion->count == completion->capacity))
        grow(completion);
    completion->links[completion->count++] = link;
}

_Static_assert(sizeof(ext_link_mark) <= sizeof(ext_link *), "the marks follow the links in their list");

void ext_completion_mark_links(ext_completion *completion)
{
    if (2 * completion->count > completion->capacity)
        grow(completion);
    for (size_t i = 0; i < completion->count; i++) {
        const ext_work *work = completion->links[i]->work;
        const ext_link_mark mark = {work->serial, work->queue.tally.begun};
        memcpy(&completion->links[completion->count + i], &mark, sizeof mark);
    }
}

ext_link_mark ext_completion_link_mark(const ext_completion *completion)
{
    ext_link_mark mark;
    memcpy(&mark, &completion->links[completion->count + completion->at], sizeof mark);
    return mark;
}

bool ext_completion_link_renewed(const ext_completion *completion)
{
    return completion->links[completion->at]->work->serial != ext_completion_link_mark(completion).serial;
}

void ext_completion_add_busy(ext_completion *completion, ext_window *window)
{
    EXT_LIST_FOREACH (node, &ext_origin_of(window)->busy)
        ext_completion_add(completion, EXT_CONTAINER(node, ext_work, busy)->link);
}

void ext_completion_add_in_epoch(ext_completion *completion, ext_window *window)
{
    EXT_LIST_FOREACH (node, &ext_origin_of(window)->in_epoch)
        ext_completion_add(completion, EXT_CONTAINER(node, ext_link, in_epoch));
}

static void add_if_loaded(ext_link *link, void *completion)
{
    if (link->loaded)
        ext_completion_add(completion, link);
}

void ext_completion_add_loadable(ext_completion *completion, ext_window *window)
{
    if (window->common) {
        for (int rank = 0; rank < window->ranks; rank++)
            ext_completion_add(completion, ext_link_to(window, rank));
        return;
    }
    ext_completion_add(completion, ext_link_to(window, window->rank));
    if (window->loads_others)
        ext_links_visit(window, add_if_loaded, completion);
}

void ext_completion_drop_unlocking(ext_completion *completion)
{
    size_t kept = 0;
    for (size_t i = 0; i < completion->count; i++)
        if (!completion->links[i]->unlocking)
            completion->links[kept++] = completion->links[i];
    completion->count = kept;
}

bool ext_completion_take_ready(ext_completion *completion, bool (*is_ready)(ext_completion *completion, ext_link *link),
                               void (*take)(ext_link *const *links, size_t count))
{
    ext_link **links = completion->links + completion->at;
    const size_t count = completion->count - completion->at;
    size_t ready = 0;

    for (size_t i = 0; i < count; i++)
        links[i]->peer->unready |= !is_ready(completion, links[i]);
    for (size_t i = 0; i < count; i++) {
        ext_link *link = links[i];
        if (!link->peer->unready) {
            links[i] = links[ready];
            links[ready++] = link;
        }
    }
    for (size_t i = ready; i < count; i++)
        links[i]->peer->unready = false;
    if (ready)
        take(links, ready);
    completion->at = ready == count ? 0 : completion->at + ready;
    return ready == count;
}

static bool report_entering(ext_completion *completion)
{
    ext_report_sync(&completion->sync, EXT_ENTERING);
    return true;
}

void ext_completion_enter_closing(ext_completion *completion)
{
    static const ext_stage results_first[] = {EXT_STAGES_TO_FREE_BUFFERS, {.once = report_entering}, EXT_END_OF_STAGES};

    if (!ext_sync_observed(&completion->sync))
        return;
    completion->sequel = completion->stage;
    completion->stage = results_first;
}

EXT_INLINE bool take_for_each(ext_completion *completion, const ext_stage *stage)
{
    for (; completion->at < completion->count; completion->at++, completion->phase = 0)
        if (!(EXT_UNLIKELY(completion->skips_renewed) && ext_stage_is_moot(completion)) &&
            !stage->each(completion, completion->links[completion->at]))
            return false;
    completion->at = 0;
    return true;
}

bool ext_completion_step(ext_completion *completion)
{
    for (const ext_stage *stage = completion->stage;; stage++) {
        if (stage->each) {
            if (!completion->count || take_for_each(completion, stage))
                continue;
        } else if (stage->once) {
            if (stage->once(completion)) {
                completion->phase = 0;
                continue;
            }
        } else if (EXT_UNLIKELY(completion->sequel)) {
            completion->stage = completion->sequel;
            completion->sequel = NULL;
            return ext_completion_step(completion);
        }
        completion->stage = stage;
        return !stage->each && !stage->once;
    }
}

int ext_completion_end(ext_completion *completion)
{
    if (completion->links != completion->first_links)
        free(completion->links);
    return completion->error;
}

const char *ext_awaited_text(enum ext_awaited what)
{
    static const char *const texts[] = {[EXT_AWAITS_NOTHING] = "waiting",
                                        [EXT_AWAITS_OPERATIONS] = "waiting for operations",
                                        [EXT_AWAITS_LOCK] = "waiting for a lock",
                                        [EXT_AWAITS_POST] = "waiting for a post",
                                        [EXT_AWAITS_GATE] = "waiting for a creation, fence or version",
                                        [EXT_AWAITS_SIGNAL] = "waiting for a signal",
                                        [EXT_AWAITS_COMPLETES] = "waiting for completes",
                                        [EXT_AWAITS_COUNTER] = "waiting for a counter",
                                        [EXT_AWAITS_ARRIVAL] = "waiting for an arrival",
                                        [EXT_AWAITS_TRANSPORT] = "waiting for the transport"};
    return texts[what];
}

static void wait_for(ext_completion *completion)
{
    bool reported = ext_sync_observed(&completion->sync);
    uint64_t next_pulse = PULSE_NS;
    int awaited = completion->obstacle.rank;
    ext_waiter waiter = {0};

    if (reported)
        EXT_REPORT(wait, completion, EXT_ENTERING, 0);
    if (reported || ext.networked)
        ext_wait_account(&waiter);
    for (ext_wait_turn(&waiter); !ext_completion_step(completion); ext_wait_turn(&waiter)) {
        if (EXT_LIKELY(waiter.waited < next_pulse && (!reported || completion->obstacle.rank == awaited)))
            continue;
        awaited = completion->obstacle.rank;
        ext_wait_account(&waiter);
        EXT_REPORT(wait, completion, EXT_WAITING, waiter.waited);
        next_pulse = waiter.waited + PULSE_NS;
        reported = true;
    }
    if (waiter.clock)
        ext_wait_account(&waiter);
    if (EXT_UNLIKELY(reported))
        EXT_REPORT(wait, completion, EXT_LEAVING, waiter.waited);
}

int ext_await(ext_completion *completion)
{
    if (!ext_completion_step(completion))
        wait_for(completion);
    return ext_completion_end(completion);
}

int ext_await_link(enum ext_sync_name name, ext_link *link, bool (*each)(ext_completion *completion, ext_link *link))
{
    const ext_stage stages[] = {{.each = each}, EXT_END_OF_STAGES};
    ext_completion completion;

    ext_completion_start(&completion, (ext_sync){.name = name, .set = link->window, .rank = link->rank}, stages);
    ext_completion_add(&completion, link);
    return ext_await(&completion);
}

ext_obstacle ext_link_obstacle(ext_link *link)
{
    const ext_link *locked = ext_lock_awaited_by(link);
    if (locked)
        return (ext_obstacle){EXT_AWAITS_LOCK, locked->rank, locked->window};
    return (ext_obstacle){ext_link_lacks_post(link) ? EXT_AWAITS_POST : EXT_AWAITS_OPERATIONS, link->rank,
                          link->window};
}

ext_obstacle ext_completion_obstacle(const ext_completion *completion)
{
    const ext_obstacle found = completion->obstacle;
    if (found.what != EXT_AWAITS_OPERATIONS && found.what != EXT_AWAITS_LOCK)
        return found;
    const ext_obstacle closer = ext_link_obstacle(ext_link_find(found.window, found.rank));
    return closer.what == EXT_AWAITS_OPERATIONS ? found : closer;
}
