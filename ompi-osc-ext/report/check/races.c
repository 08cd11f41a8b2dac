/* Operations reach a target in an order that agrees with what has happened before what. So only the earlier of two need
 * be asked whether it was complete before the later began. */
#include "report/check/races.h"

#include "report/check/letters.h"
#include "report/check/verdict.h"

#include <stdlib.h>

enum {
    MOST_MEETINGS = 16, /* that one access collects */
    MOST_SUSPECTS = 256 /* for one origin */
};

/* Two accesses that race, or may. It holds both. */
typedef struct {
    ext_list node;
    ext_touch *earlier, *later;
    ext_overlap bytes;
    bool in_step, is_race;
    uint64_t known; /* the tick of the earlier one's origin that the later had heard of */
} meeting;

/* An access while its parts are entered. */
typedef struct {
    ext_entering entering;
    const ext_window *window;
    ext_touch *access; /* NULL: none is */
    const ext_clock *clock;
    ext_list meetings;
    int meeting_count;
} arrival;

typedef struct {
    arrival arriving;
    bool has_note;
    ext_issue_note note;
    ext_clock *clock;
    ext_list undone[2]; /* its accesses in passive epochs, by whether they have a result */
    ext_list suspects;  /* meetings in which one of those is the earlier */
    int suspect_count;
} origin_state;

typedef struct {
    ext_ledger ledger;
    ext_map origins;
    arrival storing;
    ext_list unseen[EXT_VISIBILITIES];
    uint64_t exposures;
    struct {
        uint64_t fences,
            tick; /* the epoch that this rank's last blocking fence closed, and the first tick of that call */
    } closed;
    bool exposed;
    enum ext_protection protection;
    ext_clock *notified;    /* NULL, or of all notifications */
    ext_clock *released[2]; /* NULL, or by all holders of the lock, and by the exclusive ones */
} window_state;

struct ext_races {
    ext_map windows;
};

static window_state *find_state(const ext_window *window)
{
    return ext_map_pointer(&ext.check.races->windows, (uintptr_t)window);
}

static window_state *state_of(const ext_window *window)
{
    window_state *state = find_state(window);

    if (!state) {
        state = ext_zalloc(sizeof *state);
        for (int kind = 0; kind < EXT_VISIBILITIES; kind++)
            ext_list_init(&state->unseen[kind]);
        ext_map_set(&ext.check.races->windows, (uintptr_t)window, (uintptr_t)state);
    }
    return state;
}

static origin_state *origin_of(window_state *state, const ext_peer *peer)
{
    origin_state *origin = ext_map_pointer(&state->origins, peer->name);

    if (!origin) {
        origin = ext_zalloc(sizeof *origin);
        origin->clock = ext_clock_new();
        ext_list_init(&origin->undone[false]);
        ext_list_init(&origin->undone[true]);
        ext_list_init(&origin->suspects);
        ext_map_set(&state->origins, peer->name, (uintptr_t)origin);
    }
    return origin;
}

/* ---- Meetings ---- */

static void end_meeting(meeting *ended)
{
    ext_list_remove(&ended->node);
    ext_entry_drop(&ended->earlier->entry);
    ext_entry_drop(&ended->later->entry);
    free(ended);
}

static void note_meeting(arrival *arriving, ext_touch *earlier, ext_overlap bytes, bool in_step, bool is_race)
{
    EXT_LIST_FOREACH (node, &arriving->meetings) {
        meeting *known = EXT_CONTAINER(node, meeting, node);
        if (known->earlier == earlier) {
            ext_overlap_add(&known->bytes, bytes);
            known->is_race |= is_race;
            return;
        }
    }
    if (arriving->meeting_count == MOST_MEETINGS ||
        ext_finding_is_known(EXT_FOUND_RACE, ext_party_of(earlier), ext_party_of(arriving->access)))
        return;
    meeting *added = ext_alloc(sizeof *added);
    *added = (meeting){.earlier = earlier,
                       .later = arriving->access,
                       .bytes = bytes,
                       .in_step = in_step,
                       .is_race = is_race,
                       .known = ext_clock_tick_of(arriving->clock, earlier->origin)};
    earlier->entry.holds++;
    arriving->access->entry.holds++;
    ext_list_add(&arriving->meetings, &added->node);
    arriving->meeting_count++;
}

/* The reply to a fetch brings a later tick, and shows its origin the effect of the atomics before it. */
static bool meet(ext_entering *entering, ext_entry *entry, ext_overlap bytes, bool in_step)
{
    arrival *arriving = (arrival *)entering;
    ext_touch *earlier = (ext_touch *)entry;
    const ext_touch *later = arriving->access;
    const enum ext_order verdict = ext_judge(arriving->window, earlier, later, arriving->clock, in_step);

    if (verdict == EXT_UNTOLD && !(later->is_store && ext_own_clock()->count))
        ext_clock_admit_blindness();
    if (verdict >= EXT_SUSPECTED)
        note_meeting(arriving, earlier, bytes, in_step, verdict == EXT_RACE);
    if (later->action.kind == EXT_FETCH && ext_is_atomic(earlier->action) && !earlier->seen)
        earlier->seen = ext_own_tick() + 1;
    return ext_supersedes(later, earlier, verdict);
}

static void report(const ext_window *window, const meeting *race)
{
    ext_report_race(window, race->earlier, race->later, race->bytes, race->in_step);
}

static void judge_suspects(const ext_window *window, origin_state *origin)
{
    EXT_LIST_FOREACH (node, &origin->suspects) {
        meeting *suspect = EXT_CONTAINER(node, meeting, node);
        if (!suspect->earlier->issue.done)
            continue;
        if (suspect->known < suspect->earlier->issue.done)
            report(window, suspect);
        end_meeting(suspect);
        origin->suspect_count--;
    }
}

/* ---- Accesses ---- */

static void destroy_access(ext_entry *entry)
{
    ext_touch *access = (ext_touch *)entry;
    ext_list_remove(&access->undone);
    ext_list_remove(&access->unseen);
    free(access);
}

static ext_touch *begin_arrival(arrival *arriving, const ext_window *window, ext_peer *origin, const ext_clock *clock)
{
    window_state *state = state_of(window);
    ext_touch *access = ext_zalloc(sizeof *access);

    access->entry = (ext_entry){1, destroy_access};
    access->origin = origin;
    access->exposure = state->exposed ? state->exposures : 0;
    *arriving = (arrival){{&state->ledger, &access->entry, meet}, window, access, clock, .meeting_count = 0};
    ext_list_init(&arriving->meetings);
    return access;
}

/* The parts of two large operations may take turns. Then the one that ends last reports all the bytes. */
static void hand_over(const meeting *race, arrival *to)
{
    note_meeting(to, race->later, race->bytes, race->in_step, true);
}

static void end_arrival(arrival *arriving)
{
    if (!arriving->access)
        return;
    EXT_LIST_FOREACH (node, &arriving->meetings) {
        meeting *met = EXT_CONTAINER(node, meeting, node);
        origin_state *origin = origin_of(state_of(arriving->window), met->earlier->origin);
        if (met->is_race && origin->arriving.access == met->earlier)
            hand_over(met, &origin->arriving);
        else if (met->is_race)
            report(arriving->window, met);
        if (met->is_race || origin->suspect_count == MOST_SUSPECTS) {
            end_meeting(met);
            continue;
        }
        ext_list_remove(node);
        ext_list_add(&origin->suspects, node);
        origin->suspect_count++;
        judge_suspects(arriving->window, origin);
    }
    ext_entry_drop(&arriving->access->entry);
    arriving->access = NULL;
}

static void gather(ext_clock **sum, const void *clock, size_t size)
{
    if (!*sum)
        *sum = ext_clock_new();
    ext_clock_join(*sum, clock, size);
}

/* An origin that was slow to leave one fence has also believed what came with the signals of the next. But what this
 * rank did from that fence on cannot have come before an operation which the fence waits for. */
static void doubt_hearsay(const window_state *state, origin_state *origin)
{
    if (state->closed.tick && origin->note.epoch == EXT_IN_FENCE_EPOCH && origin->note.fences == state->closed.fences &&
        ext_clock_tick_of(origin->clock, ext.self) >= state->closed.tick)
        origin->clock->ticks[ext_peer_rank(ext.self)] = state->closed.tick - 1;
}

/* Whoever polls for the effect of a write learns what its origin knew, and may do so at any time. A notification tells
 * only when a counter is read. */
static void begin_operation(const ext_window *window, origin_state *origin, const ext_visit *visit)
{
    ext_touch *access = begin_arrival(&origin->arriving, window, visit->origin, origin->clock);
    const bool passive = origin->note.epoch == EXT_IN_PASSIVE_EPOCH;

    origin->has_note = false;
    doubt_hearsay(state_of(window), origin);
    access->issue = origin->note;
    access->action = visit->action;
    access->notifies = visit->notifies;
    if (passive && !access->issue.done)
        ext_list_add(&origin->undone[ext_has_result(visit->action)], &access->undone);
    if (passive && ext_operand_size(visit->action, 1) && (!visit->notifies || ext_is_atomic(visit->action)))
        ext_clock_learn(origin->clock, ext_clock_size(origin->clock));
    else if (visit->notifies)
        gather(&state_of(window)->notified, origin->clock, ext_clock_size(origin->clock));
}

void ext_races_visit(const ext_window *window, const ext_visit *visit)
{
    window_state *state = state_of(window);
    origin_state *origin = origin_of(state, visit->origin);
    const ext_element *element = &ext_elements[visit->action.element];

    if (!visit->position)
        end_arrival(&origin->arriving);
    if (!visit->position && origin->has_note)
        begin_operation(window, origin, visit);
    if (!origin->arriving.access)
        return;
    ext_ledger_enter(&origin->arriving.entering, visit->target, visit->position, visit->bytes,
                     ext_is_atomic(visit->action) && element->size == element->extent ? element->size : 1);
    if (visit->action.kind == EXT_FETCH) {
        ext_clock_advance();
        ext_clock_send(visit->origin, ext_own_clock());
    }
    if (visit->position + visit->bytes < visit->total)
        return;
    const enum ext_visibility kind = visit->notifies                ? EXT_NOTIFIED_OPERATIONS
                                     : ext_is_atomic(visit->action) ? EXT_ATOMIC_OPERATIONS
                                                                    : EXT_PLAIN_OPERATIONS;
    ext_list_add(&state->unseen[kind], &origin->arriving.access->unseen);
    end_arrival(&origin->arriving);
}

void ext_races_store(const ext_window *window, uint64_t since, uintptr_t granule, const ext_byte_set *bytes)
{
    static const ext_clock unknown;
    window_state *state = state_of(window);

    if (!state->storing.access) {
        ext_touch *access =
            begin_arrival(&state->storing, window, ext.self, ext_letters_unread() ? &unknown : ext_own_clock());
        access->is_store = true;
        access->issue = (ext_issue_note){.tick = ext_own_tick(),
                                         .done = since + 1,
                                         .fences = window->fences,
                                         .rank = window->rank,
                                         .epoch = EXT_IN_PASSIVE_EPOCH,
                                         .protection = state->protection};
    }
    ext_ledger_enter_granule(&state->storing.entering, granule, bytes, 0);
}

void ext_races_read_operand(const ext_window *window, const ext_issue_note *note, ext_span operand, uint64_t bytes)
{
    arrival reading;
    int64_t low, high;

    if (!bytes || !ext_layout_bounds(operand.layout, bytes, &low, &high) ||
        operand.address + (uint64_t)low >= window->own.address + window->own.size ||
        operand.address + (uint64_t)high <= window->own.address)
        return;
    ext_touch *access = begin_arrival(&reading, window, ext.self, ext_own_clock());
    access->issue = *note;
    access->action.kind = EXT_GET;
    access->is_operand = true;
    ext_ledger_enter(&reading.entering, operand, 0, bytes, 1);
    end_arrival(&reading);
}

void ext_races_end_stores(const ext_window *window)
{
    if (find_state(window))
        end_arrival(&find_state(window)->storing);
}

void ext_races_enter_fence(const ext_window *window)
{
    state_of(window)->closed.fences = window->fences;
    state_of(window)->closed.tick = ext_own_tick() + 1;
}

void ext_races_set_exposed(const ext_window *window, bool exposed)
{
    state_of(window)->exposed = exposed;
    state_of(window)->exposures += exposed;
}

void ext_races_set_protection(const ext_window *window, enum ext_protection protection)
{
    state_of(window)->protection = protection;
}

/* A program that has sent a message after an operation relies on that message, and not on polling. */
static bool was_announced(const ext_touch *access)
{
    return ext_clock_tick_of(ext_clock_of_messages(), access->origin) > access->issue.tick;
}

void ext_races_see(const ext_window *window, enum ext_visibility last)
{
    window_state *state = find_state(window);

    if (state && state->notified && last == EXT_NOTIFIED_OPERATIONS)
        ext_clock_learn(state->notified, ext_clock_size(state->notified));
    for (enum ext_visibility kind = 0; state && kind <= last; kind++) {
        const uint64_t tick = ext_list_empty(&state->unseen[kind]) ? 0 : ext_clock_advance();
        EXT_LIST_FOREACH (node, &state->unseen[kind]) {
            ext_touch *access = EXT_CONTAINER(node, ext_touch, unseen);
            if (!access->seen && (access->notifies || !was_announced(access)))
                access->seen = tick;
            ext_list_remove(node);
        }
    }
}

/* ---- Notes ---- */

static void take_done(const ext_window *window, origin_state *origin, const ext_done_note *done)
{
    for (int has_result = done->results_only != 0; has_result < 2; has_result++) {
        EXT_LIST_FOREACH (node, &origin->undone[has_result]) {
            ext_touch *access = EXT_CONTAINER(node, ext_touch, undone);
            if (access->issue.serial > done->last)
                break;
            access->issue.done = done->tick;
            ext_list_remove(node);
        }
    }
    judge_suspects(window, origin);
}

static void take_release(window_state *state, bool exclusive, const char *clock, size_t size)
{
    for (int i = 0; i <= exclusive; i++)
        gather(&state->released[i], clock, size);
}

void ext_races_take_note(const ext_window *window, ext_peer *from, const ext_message *note)
{
    const size_t size = note->head.data_size;
    origin_state *origin = origin_of(state_of(window), from);
    ext_release_note release;
    ext_done_note done;

    if (note->head.call == EXT_NOTE_ISSUE && size >= sizeof origin->note) {
        end_arrival(&origin->arriving);
        memcpy(&origin->note, note->data, sizeof origin->note);
        ext_clock_assign(origin->clock, note->data + sizeof origin->note, size - sizeof origin->note);
        origin->has_note = true;
    } else if (note->head.call == EXT_NOTE_DONE && size == sizeof done) {
        take_done(window, origin, memcpy(&done, note->data, sizeof done));
    } else if (note->head.call == EXT_NOTE_RELEASE && size >= sizeof release) {
        memcpy(&release, note->data, sizeof release);
        take_release(state_of(window), release.exclusive, note->data + sizeof release, size - sizeof release);
    }
}

void ext_races_grant(const ext_window *window, ext_peer *origin, bool exclusive)
{
    const ext_clock *released = state_of(window)->released[!exclusive];

    if (released && origin == ext.self)
        ext_clock_learn(released, ext_clock_size(released));
    else if (released)
        ext_clock_send(origin, released);
}

/* ---- The end ---- */

void ext_races_restart(const ext_window *window)
{
    if (find_state(window))
        ext_ledger_clear(&find_state(window)->ledger);
}

void ext_races_forget(const ext_window *window)
{
    window_state *state = find_state(window);

    if (!state)
        return;
    ext_ledger_clear(&state->ledger);
    EXT_MAP_FOREACH (slot, &state->origins)
        end_arrival(&((origin_state *)(uintptr_t)slot->value)->arriving);
    EXT_MAP_FOREACH (slot, &state->origins)
        EXT_LIST_FOREACH (node, &((origin_state *)(uintptr_t)slot->value)->suspects)
            end_meeting(EXT_CONTAINER(node, meeting, node));
    EXT_MAP_FOREACH (slot, &state->origins) {
        free(((origin_state *)(uintptr_t)slot->value)->clock);
        free((void *)(uintptr_t)slot->value);
    }
    ext_map_clear(&state->origins);
    ext_map_erase(&ext.check.races->windows, (uintptr_t)window);
    free(state->notified);
    free(state->released[0]);
    free(state->released[1]);
    free(state);
}

void ext_races_open(void)
{
    ext.check.races = ext_zalloc(sizeof *ext.check.races);
}

void ext_races_close(void)
{
    ext_map_clear(&ext.check.races->windows);
    free(ext.check.races);
}
