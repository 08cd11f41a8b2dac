/* The list of pending calls, and the marks that they leave on their windows. */
#include "origin/pending.h"

#include "base/guard.h"
#include "base/spin.h"
#include "origin/debt.h"
#include "origin/request.h"
#include "window/set.h"

#include <stdlib.h>

enum { MOST_SPARES = 64 };

typedef struct ext_pending {
    union {
        ext_list node;
        struct ext_pending *next_spare;
    };
    ext_request *request;
    bool finished; /* its stages are; the request still waits for the debts, since MPI_Wait pays none */
    union {
        ext_completion completion;
        char room[EXT_LARGEST_COMPLETION];
    };
} ext_pending;

void ext_pendings_open(void)
{
    ext.pendings = ext_zalloc(sizeof *ext.pendings);
    ext_list_init(&ext.pendings->all);
}

void ext_pendings_close(void)
{
    for (ext_pending *spare = ext.pendings->spares, *next; spare; spare = next) {
        next = spare->next_spare;
        free(spare);
    }
    free(ext.pendings);
}

/* ---- Marks ---- */

static void mark_closing(ext_window *window, enum ext_closing closing)
{
    window->closing = (uint8_t)closing;
    if (closing)
        ext_window_close_fast_paths(window);
}

static void mark_unlocking(ext_link *link, bool pending)
{
    ext_origin *origin = ext_origin_of(link->window);

    link->unlocking = pending;
    origin->unlocking += pending ? 1 : -1;
    mark_closing(link->window, origin->unlocking ? EXT_BY_IUNLOCK : EXT_NOT_CLOSING);
}

static void mark(const ext_completion *completion, bool pending)
{
    ext_window *set = completion->sync.set;

    switch (completion->sync.name) {
    case EXT_SYNC_FENCE:
        if (set->flavor == EXT_FLAVOR_COMBINED) /* the barrier is the handle's own */
            mark_closing(set, pending ? EXT_BY_IFENCE : EXT_NOT_CLOSING);
        EXT_SET_FOREACH (member, set)
            mark_closing(member, pending ? EXT_BY_IFENCE : EXT_NOT_CLOSING);
        break;
    case EXT_SYNC_COMPLETE:
        EXT_SET_FOREACH (member, set)
            mark_closing(member, pending ? EXT_BY_ICOMPLETE : EXT_NOT_CLOSING);
        break;
    case EXT_SYNC_UNLOCK:
        for (size_t i = 0; i < completion->count; i++)
            mark_unlocking(completion->links[i], pending);
        break;
    case EXT_SYNC_WAIT:
        EXT_SET_FOREACH (member, set)
            member->ending_exposure = pending;
        return;
    default:
        return;
    }
    ext.pendings->closing += pending ? 1 : -1;
}

/* Whether a rank on this host may have to wait for a later step. Of two ranks, each sends only one signal, and
 * on mapped memory needs no more of the other once that has left. */
static bool may_hold_up_neighbour(const ext_completion *completion)
{
    const ext_window *set = completion->sync.set;
    const enum ext_sync_name name = completion->sync.name;
    const enum ext_awaited what = completion->obstacle.what;

    if (!set->family->neighbour_count && !set->family->spans_jobs)
        return false;
    if (name == EXT_SYNC_FENCE)
        return set->ranks > 2 || what != EXT_AWAITS_SIGNAL || ext_channels_sending() ||
               (set->flavor != MPI_WIN_FLAVOR_ALLOCATE && set->flavor != MPI_WIN_FLAVOR_SHARED);
    return name == EXT_SYNC_COMPLETE || name == EXT_SYNC_UNLOCK;
}

/* ---- A pending call's life ---- */

static ext_pending *take_spare(void)
{
    ext_pending *call = ext.pendings->spares;

    if (!call)
        return ext_alloc(sizeof *call);
    ext.pendings->spares = call->next_spare;
    ext.pendings->spare_count--;
    return call;
}

static void give_back(ext_pending *call)
{
    if (ext.pendings->spare_count == MOST_SPARES) {
        free(call);
        return;
    }
    call->next_spare = ext.pendings->spares;
    ext.pendings->spares = call;
    ext.pendings->spare_count++;
}

static void end(ext_pending *call)
{
    ext_list_remove(&call->node);
    ext_request_conclude(call->request, ext_completion_end(&call->completion));
    give_back(call);
}

/* On one host, a rank that is in step answers within the moment that making and completing a request would take. So
 * the call looks a few times more, unless an earlier request shows that the ranks are out of step. */
static bool finishes_soon(ext_completion *completion)
{
    enum { LOOKS = 32 };

    for (int looks = ext.networked || ext_any_pending() ? 0 : LOOKS; !ext_completion_step(completion); ext.poll())
        if (!looks--)
            return false;
    return true;
}

void ext_pend(ext_completion *completion, size_t size, ompi_request_t **request)
{
    const bool finished = finishes_soon(completion);

    EXT_ASSERT(size <= EXT_LARGEST_COMPLETION);
    if (finished && !completion->error && !ext_in_debt()) {
        ext_completion_end(completion);
        *request = &ompi_request_empty;
        return;
    }
    if (ext_channels_sending())
        ext_channels_send();

    ext_pending *call = take_spare();
    memcpy(call->room, completion, size);
    if (completion->links == completion->first_links)
        call->completion.links = call->completion.first_links;
    call->finished = finished;
    call->request = ext_request_new(completion->sync.set->handle);
    *request = &call->request->super;
    call->node.next = NULL;
    ext_list_add(&ext.pendings->all, &call->node);
    if (finished)
        return;
    mark(&call->completion, true);
    ext.pendings->held_up_neighbour |= may_hold_up_neighbour(completion);
}

static bool step(ext_pending *call)
{
    if (!call->finished) {
        if (!ext_completion_step(&call->completion))
            return false;
        call->finished = true;
        mark(&call->completion, false);
    }
    return !ext_in_debt();
}

/* Other threads get in only during a step, and all that they do to the list is to add to its end. */
int ext_pendings_step(void)
{
    struct ext_pendings *pendings = ext.pendings;
    int completed = 0;

    if (pendings->stepping)
        return 0;
    pendings->stepping = true;
    for (ext_list *node = pendings->all.next; node != &pendings->all;) {
        ext_pending *call = EXT_CONTAINER(node, ext_pending, node);
        const bool done = step(call);
        node = node->next;
        if (done)
            end(call);
        completed += done;
    }
    pendings->stepping = false;
    return completed;
}

void ext_pendings_visit(void (*each)(const ext_completion *completion, ext_request *request, void *argument),
                        void *argument)
{
    if (ext.pendings->stepping)
        return;
    EXT_LIST_FOREACH (node, &ext.pendings->all) {
        const ext_pending *call = EXT_CONTAINER(node, ext_pending, node);
        if (!call->finished)
            each(&call->completion, call->request, argument);
    }
}

static ext_pending *first_on(const ext_window *window)
{
    EXT_LIST_FOREACH (node, &ext.pendings->all) {
        ext_pending *call = EXT_CONTAINER(node, ext_pending, node);
        ext_window *set = call->completion.sync.set;
        if (set == window)
            return call;
        EXT_SET_FOREACH (member, set)
            if (member == window)
                return call;
    }
    return NULL;
}

const ext_sync *ext_pending_on(const ext_window *window)
{
    const ext_pending *call = first_on(window);
    return call ? &call->completion.sync : NULL;
}

void ext_pendings_abandon(const ext_window *window)
{
    for (unsigned turns = 0; ext.pendings->stepping; ext_enter()) {
        ext_leave();
        ext_spin_turn(&turns);
    }
    for (ext_pending *call; (call = first_on(window));) {
        if (!call->finished)
            mark(&call->completion, false);
        call->completion.error = MPI_SUCCESS;
        end(call);
    }
}
