/* A note is made at the call, since that is when the clock counts, and waits here until its operation starts. */
#include "report/check/issue.h"

#include "origin/lock.h"
#include "report/check/clock.h"
#include "report/check/races.h"

#include <stdlib.h>

typedef struct {
    ext_list node;
    ext_issue_note note;
    const ext_clock *clock; /* held */
    bool has_result;
} unsent;

typedef struct {
    ext_list node;   /* in its window's list */
    ext_list undone; /* listed while it has operations that no DONE covers */
    ext_link *link;
    ext_list notes;
    bool results_undone;
} route;

typedef struct {
    ext_list routes, undone;
} window_routes;

struct ext_issued {
    uint64_t serial;
    ext_map routes, windows;
};

void ext_issues_open(void)
{
    ext.check.issue = ext_zalloc(sizeof *ext.check.issue);
}

void ext_issues_close(void)
{
    ext_map_clear(&ext.check.issue->routes);
    ext_map_clear(&ext.check.issue->windows);
    free(ext.check.issue);
}

static route *find_route(const ext_link *link)
{
    return link ? ext_map_pointer(&ext.check.issue->routes, (uintptr_t)link) : NULL;
}

static window_routes *find_routes(const ext_window *window)
{
    return ext_map_pointer(&ext.check.issue->windows, (uintptr_t)window);
}

static route *add_route(ext_link *link)
{
    window_routes *all = find_routes(link->window);
    route *added = ext_zalloc(sizeof *added);

    if (!all) {
        all = ext_alloc(sizeof *all);
        ext_list_init(&all->routes);
        ext_list_init(&all->undone);
        ext_map_set(&ext.check.issue->windows, (uintptr_t)link->window, (uintptr_t)all);
    }
    added->link = link;
    ext_list_init(&added->notes);
    ext_list_add(&all->routes, &added->node);
    ext_map_set(&ext.check.issue->routes, (uintptr_t)link, (uintptr_t)added);
    return added;
}

/* `clock` may be NULL. */
static void send_note(ext_link *link, enum ext_word word, const void *note, size_t size, const ext_clock *clock)
{
    char own[sizeof(ext_issue_note) + EXT_LARGEST_CLOCK];
    ext_record head = ext_link_record(link, EXT_NOTE);

    if (link->window->broken)
        return;
    head.call = word;
    head.data_size = (uint32_t)(size + (clock ? ext_clock_size(clock) : 0));
    char *data = link->peer == ext.self ? own : ext_channel_append(link->peer, &head, NULL);
    memcpy(data, note, size);
    if (clock)
        memcpy(data + size, clock, ext_clock_size(clock));
    if (link->peer == ext.self)
        ext_races_take_note(link->window, ext.self, &(ext_message){.head = head, .data = own});
}

static void drop(unsent *note)
{
    ext_list_remove(&note->node);
    ext_clock_drop(note->clock);
    free(note);
}

enum ext_protection ext_protection_of(const ext_window *window, const ext_link *link)
{
    if (window->access == EXT_IN_LOCK_ALL)
        return window->no_check ? EXT_UNPROTECTED : EXT_UNDER_SHARED;
    if (!link || link->lock == EXT_UNLOCKED || link->lock == EXT_LOCK_ASSERTED)
        return EXT_UNPROTECTED;
    return link->hold == EXT_HOLD_EXCLUSIVE ? EXT_UNDER_EXCLUSIVE : EXT_UNDER_SHARED;
}

void ext_issue(ext_op *op, ext_site site)
{
    ext_link *link = op->link;
    const ext_window *window = link->window;
    route *way = find_route(link) ? find_route(link) : add_route(link);
    unsent *made = ext_zalloc(sizeof *made);

    if (!ext_link_has(link, EXT_OUT_QUEUED))
        EXT_LIST_FOREACH (node, &way->notes) /* of operations that never started */
            drop(EXT_CONTAINER(node, unsent, node));
    op->serial = ++ext.check.issue->serial;
    made->clock = ext_clock_hold();
    made->has_result = ext_has_result(op->action);
    made->note = (ext_issue_note){.serial = op->serial,
                                  .site = site,
                                  .tick = ext_own_tick(),
                                  .fences = window->fences,
                                  .rank = window->rank,
                                  .epoch = ext_window_passive(window)       ? EXT_IN_PASSIVE_EPOCH
                                           : window->access == EXT_IN_START ? EXT_IN_ACCESS_EPOCH
                                                                            : EXT_IN_FENCE_EPOCH,
                                  .protection = ext_protection_of(window, link),
                                  .call = op->call,
                                  .has_request = op->has_request};
    ext_list_add(&way->notes, &made->node);
    if (!ext_window_passive(window)) {
        if (op->counter == EXT_NO_COUNTER && op->action.op != EXT_CSWAP)
            ext_races_read_operand(window, &made->note, op->operand, ext_operand_size(op->action, op->bytes));
        return;
    }
    ext_list_add(&find_routes(window)->undone, &way->undone);
    way->results_undone |= made->has_result;
}

void ext_issue_start(const ext_op *op)
{
    ext_link *link = op->link;

    EXT_LIST_FOREACH (node, &find_route(link)->notes) {
        unsent *first = EXT_CONTAINER(node, unsent, node);
        if (first->note.serial > op->serial)
            return;
        if (first->note.serial == op->serial) {
            if (link->peer != ext.self)
                ext_site_share(link->peer, first->note.site);
            send_note(link, EXT_NOTE_ISSUE, &first->note, sizeof first->note, first->clock);
        }
        drop(first);
    }
}

/* The window's free must not overtake it, just as with an UNLOCK. */
static void send_done(ext_link *link, const ext_done_note *done)
{
    send_note(link, EXT_NOTE_DONE, done, sizeof *done, NULL);
    link->unlock_sent |= link->peer != ext.self;
}

static void complete_route(route *way, bool results_only)
{
    if (!way || !ext_listed(&way->undone) || (results_only && !way->results_undone))
        return;
    const ext_done_note done = {ext.check.issue->serial, ext_clock_advance(), results_only};
    EXT_LIST_FOREACH (node, &way->notes) {
        unsent *queued = EXT_CONTAINER(node, unsent, node);
        if (!queued->note.done && (queued->has_result || !results_only))
            queued->note.done = done.tick;
    }
    send_done(way->link, &done);
    way->results_undone = false;
    if (!results_only)
        ext_list_remove(&way->undone);
}

void ext_issues_complete(ext_window *window, int rank, bool results_only)
{
    window_routes *all = find_routes(window);

    if (rank != EXT_ALL_RANKS)
        complete_route(find_route(ext_link_find(window, rank)), results_only);
    else if (all)
        EXT_LIST_FOREACH (node, &all->undone)
            complete_route(EXT_CONTAINER(node, route, undone), results_only);
}

void ext_issue_complete(const ext_request *request)
{
    const route *way = find_route(request->link);

    if (way && way->results_undone && request->call != EXT_CALL_PUT && request->call != EXT_CALL_ACCUMULATE)
        send_done(way->link, &(ext_done_note){request->serial, ext_clock_advance(), true});
}

void ext_issue_release(ext_link *link)
{
    const ext_release_note release = {link->hold == EXT_HOLD_EXCLUSIVE};

    if (link->control && link->peer != ext.self)
        return;
    ext_clock_advance();
    send_note(link, EXT_NOTE_RELEASE, &release, sizeof release, ext_own_clock());
}

void ext_issues_forget(const ext_window *window)
{
    window_routes *all = find_routes(window);

    if (!all)
        return;
    EXT_LIST_FOREACH (node, &all->routes) {
        route *way = EXT_CONTAINER(node, route, node);
        EXT_LIST_FOREACH (note, &way->notes)
            drop(EXT_CONTAINER(note, unsent, node));
        ext_map_erase(&ext.check.issue->routes, (uintptr_t)way->link);
        free(way);
    }
    ext_map_erase(&ext.check.issue->windows, (uintptr_t)window);
    free(all);
}
