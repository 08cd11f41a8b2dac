/* Whether two accesses to the same bytes of a window race. In doubt they don't. */
#ifndef EXT_REPORT_CHECK_VERDICT_H
#define EXT_REPORT_CHECK_VERDICT_H

#include "report/check/clock.h"
#include "report/check/findings.h"
#include "report/check/notes.h"

/* An operation as its target sees it, or stores of the target's own. */
typedef struct {
    ext_entry entry;
    ext_issue_note issue; /* `done` is filled in when a DONE comes */
    ext_peer *origin;
    ext_action action;
    bool is_store, notifies;
    bool is_operand;   /* it is the reading of an origin buffer of the target's own */
    uint64_t exposure; /* the number of the target's exposure epoch, or 0 */
    uint64_t seen;     /* the target's tick from which on it may have seen the operation's effect, or 0 */
    ext_list undone, unseen;
} ext_touch;

enum ext_order {
    EXT_ORDERED,
    EXT_HARMLESS,  /* both only read, both are atomic, or a lock keeps them apart */
    EXT_UNTOLD,    /* a blind clock can't tell */
    EXT_SUSPECTED, /* it depends on the earlier one's DONE, which has yet to come */
    EXT_RACE
};

/* `clock` is the later one's. `in_step`: their elements start at the same places. */
enum ext_order ext_judge(const ext_window *window, const ext_touch *earlier, const ext_touch *later,
                         const ext_clock *clock, bool in_step);

/* Whether each race with the earlier one that is yet to come is also a race with the later. */
bool ext_supersedes(const ext_touch *later, const ext_touch *earlier, enum ext_order verdict);

ext_party ext_party_of(const ext_touch *access);

void ext_report_race(const ext_window *window, const ext_touch *earlier, const ext_touch *later, ext_overlap bytes,
                     bool in_step);

#endif
