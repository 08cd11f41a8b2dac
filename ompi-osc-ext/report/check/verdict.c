/* The rules of the standard's unified model. */
#include "report/check/verdict.h"

static bool writes(const ext_touch *access)
{
    return access->action.kind != EXT_GET && !(ext_is_atomic(access->action) && access->action.op == EXT_NO_OP);
}

/* Types with the same arithmetic, such as MPI_LONG and MPI_INT64_T, count as one. */
static bool same_element(ext_action a, ext_action b)
{
    const ext_element *first = &ext_elements[a.element], *second = &ext_elements[b.element];
    return first->size == second->size && first->kernels == second->kernels;
}

/* Why two atomic operations are not atomic against each other, or NULL. Programs mix MPI_REPLACE and compare-and-swap
 * with arithmetic to reset a word, and every implementation lets them. One origin's are ordered. */
static const char *atomic_mismatch(const ext_window *window, const ext_touch *a, const ext_touch *b, bool in_step)
{
    const unsigned first = a->action.op, second = b->action.op;

    if (!same_element(a->action, b->action))
        return "their predefined datatypes differ";
    if (!in_step)
        return "their elements start at different bytes";
    if (first == second || (a->origin == b->origin && window->hints.of[EXT_HINT_ORDERING]))
        return NULL;
    if (window->hints.of[EXT_HINT_SAME_OP])
        return "their ops differ, and accumulate_ops is same_op";
    return first <= EXT_MINLOC && second <= EXT_MINLOC ? "their ops differ" : NULL;
}

static bool are_atomic(const ext_touch *a, const ext_touch *b)
{
    return ext_is_atomic(a->action) && ext_is_atomic(b->action);
}

static bool exclude(const ext_touch *a, const ext_touch *b)
{
    return a->issue.protection && b->issue.protection &&
           (a->issue.protection == EXT_UNDER_EXCLUSIVE || b->issue.protection == EXT_UNDER_EXCLUSIVE);
}

/* A store belongs to whatever epoch the operation is in. */
static bool in_other_epochs(const ext_touch *a, const ext_touch *b)
{
    const ext_touch *operation = a->is_store ? b : a;

    if (a->issue.fences != b->issue.fences || (!a->is_store && !b->is_store && a->issue.epoch != b->issue.epoch))
        return true;
    return operation->issue.epoch == EXT_IN_ACCESS_EPOCH && a->exposure != b->exposure;
}

/* A target that has polled for an operation's effect needs no word from its origin. Polling for a put is good only for
 * the target's own stores. */
static bool was_seen(const ext_touch *earlier, const ext_touch *later, const ext_clock *clock)
{
    return earlier->seen && (earlier->notifies || ext_is_atomic(earlier->action) || later->is_store) &&
           (!clock->count || ext_clock_tick_of(clock, ext.self) >= earlier->seen);
}

static enum ext_order judge_order(const ext_touch *earlier, const ext_touch *later, const ext_clock *clock)
{
    const uint64_t done = earlier->issue.done, known = ext_clock_tick_of(clock, earlier->origin);

    if (in_other_epochs(earlier, later) || was_seen(earlier, later, clock))
        return EXT_ORDERED;
    if (!earlier->is_store && earlier->issue.epoch != EXT_IN_PASSIVE_EPOCH)
        return EXT_RACE;
    if (earlier->origin == later->origin)
        return earlier->is_store || (done && done <= later->issue.tick) ? EXT_ORDERED : EXT_RACE;
    if (done && known >= done)
        return EXT_ORDERED;
    if (exclude(earlier, later))
        return EXT_HARMLESS;
    if (!clock->count)
        return EXT_UNTOLD;
    return !done && known > earlier->issue.tick ? EXT_SUSPECTED : EXT_RACE;
}

enum ext_order ext_judge(const ext_window *window, const ext_touch *earlier, const ext_touch *later,
                         const ext_clock *clock, bool in_step)
{
    /* The origin's own use of its buffers is for buffers.c. A notification may have shown that the buffer was read. */
    if ((earlier->is_operand || later->is_operand) &&
        (earlier->origin == later->origin || earlier->notifies || later->notifies))
        return EXT_HARMLESS;
    const enum ext_order order = judge_order(earlier, later, clock);

    if (order != EXT_ORDERED && ((!writes(earlier) && !writes(later)) ||
                                 (are_atomic(earlier, later) && !atomic_mismatch(window, earlier, later, in_step))))
        return EXT_HARMLESS;
    return order;
}

bool ext_supersedes(const ext_touch *later, const ext_touch *earlier, enum ext_order verdict)
{
    if (!earlier->is_store && !later->is_store && in_other_epochs(earlier, later))
        return true;
    if (later->action.kind == EXT_PUT && verdict != EXT_HARMLESS)
        return true;
    return later->origin == earlier->origin && !memcmp(&later->action, &earlier->action, sizeof later->action);
}

ext_party ext_party_of(const ext_touch *access)
{
    const ext_issue_note *issue = &access->issue;
    return (ext_party){access->is_store ? "a store"
                                        : ext_operation_text(issue->call, issue->has_request, access->notifies),
                       issue->site, issue->rank};
}

static const char *reason_for(const ext_touch *earlier, const ext_touch *later)
{
    const ext_touch *operation = earlier->is_store ? later : earlier;

    if (operation->issue.epoch == EXT_IN_FENCE_EPOCH)
        return "no fence lies between them";
    if (operation->issue.epoch == EXT_IN_ACCESS_EPOCH)
        return "they are in the same exposure epoch";
    if (earlier->origin == later->origin)
        return "no flush or unlock lies between them";
    return "the first was not complete, by a flush or an unlock, before any message or barrier that leads to the "
           "second";
}

void ext_report_race(const ext_window *window, const ext_touch *earlier, const ext_touch *later, ext_overlap bytes,
                     bool in_step)
{
    ext_text text;
    FILE *out = ext_finding_begin(&text, EXT_FOUND_RACE, ext_party_of(earlier), ext_party_of(later));

    if (!out)
        return;
    fputs("race on ", out);
    ext_write_bytes(out, bytes, window->regions ? 0 : window->own.address);
    fprintf(out, " of rank %d in ", window->rank);
    ext_write_window(out, window);
    fputs(earlier->is_operand ? ": the origin buffer of " : ": ", out);
    ext_write_party(out, ext_party_of(earlier));
    fputs(later->is_operand ? " conflicts with the origin buffer of " : " conflicts with ", out);
    ext_write_party(out, ext_party_of(later));
    if (are_atomic(earlier, later))
        fprintf(out, "; they are not atomic against each other, since %s",
                atomic_mismatch(window, earlier, later, in_step));
    fprintf(out, "\n    Nothing orders the two: %s.",
            earlier->is_store && later->issue.epoch == EXT_IN_PASSIVE_EPOCH
                ? "no message, barrier or lock leads from the store to the operation"
                : reason_for(earlier, later));
    ext_text_print(&text);
}
