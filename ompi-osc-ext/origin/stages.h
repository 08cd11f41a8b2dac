/* The stages that take a link's operations to their end. Flush, unlock, complete and fence are lists of them. Each
 * ends at once on a broken window. */
#ifndef EXT_ORIGIN_STAGES_H
#define EXT_ORIGIN_STAGES_H

#include "origin/completion.h"

/* ---- Stages that wait ---- */

/* The operations so far have started. */
bool ext_stage_started(ext_completion *completion, ext_link *link);

/* The same for a call that operations may follow: the first stage notes, on all links at once, what the second awaits.
 */
bool ext_stage_note_queues(ext_completion *completion);
bool ext_stage_noted_started(ext_completion *completion, ext_link *link);

/* Whether such a call has nothing more to do on the link that it is at, since another has completed its operations. */
bool ext_stage_is_moot(const ext_completion *completion);

/* The lock, if the epoch has one, is taken or sent for; or it is granted. */
bool ext_stage_lock_sought(ext_completion *completion, ext_link *link);
bool ext_stage_lock_granted(ext_completion *completion, ext_link *link);

/* All is over that a record sent now would not follow: UCX's one-sided transfers, and borrowed results. So are
 * results so many that the target could not send them before it leaves its closing call. */
bool ext_stage_in_order(ext_completion *completion, ext_link *link);

/* The origin's buffers are free; and each ASK is answered too. */
bool ext_stage_buffers_free(ext_completion *completion, ext_link *link);
bool ext_stage_answered(ext_completion *completion, ext_link *link);

/* The records so far have left this process. */
bool ext_stage_drained(ext_completion *completion, ext_link *link);

/* See origin/link.h. */
bool ext_stage_placed(ext_completion *completion, ext_link *link);
bool ext_stage_described(ext_completion *completion, ext_link *link);
bool ext_stage_past_fence(ext_completion *completion, ext_link *link);
bool ext_stage_posted(ext_completion *completion, ext_link *link);

/* ---- Stages that are done at once ---- */

/* Has a dormant lock sought. It comes after the operations have started, since they may have waited for a rebind
 * that the lock would have kept back. */
bool ext_stage_need_lock(ext_completion *completion, ext_link *link);

/* Sets off what completes the operations at the origin; or at the target too, with an ASK if records need one. */
bool ext_stage_push_locally(ext_completion *completion, ext_link *link);
bool ext_stage_push(ext_completion *completion, ext_link *link);

/* Sends the peer's packets. */
bool ext_stage_send(ext_completion *completion, ext_link *link);

/* Takes the link's error, and makes it idle if it can. */
bool ext_stage_retire(ext_completion *completion, ext_link *link);
/* The same after ext_stage_note_queues, which leaves the errors of later operations. */
bool ext_stage_noted_retire(ext_completion *completion, ext_link *link);
/* The same after an active epoch, whose closing record has stood in for the ASK. */
bool ext_stage_retire_epoch(ext_completion *completion, ext_link *link);

/* clang-format off */
#define EXT_STAGES_TO_FREE_BUFFERS \
    {.each = ext_stage_started}, {.each = ext_stage_push_locally}, {.each = ext_stage_buffers_free}

#define EXT_STAGES_TO_START_UNDER_LOCK \
    {.each = ext_stage_started}, {.each = ext_stage_need_lock}, {.each = ext_stage_lock_sought}

#define EXT_STAGES_TO_FLUSH_STARTED \
    {.each = ext_stage_need_lock}, {.each = ext_stage_lock_sought}, {.each = ext_stage_push}, \
    {.each = ext_stage_send}, {.each = ext_stage_answered}

#define EXT_STAGES_TO_FLUSH {.each = ext_stage_started}, EXT_STAGES_TO_FLUSH_STARTED, {.each = ext_stage_retire}
/* clang-format on */

/* ---- For the stages of the calls themselves ---- */

enum ext_asking {
    EXT_ASK_NEVER,
    EXT_ASK_IF_UNVERIFIED, /* a closing record will follow, so only a refusal is worth waiting for */
    EXT_ASK_IF_UNCONFIRMED
};

/* Runs the errands, flushes UCX's puts, and perhaps appends an ASK. */
void ext_link_push(ext_link *link, enum ext_asking asking);

/* Whether ext_stage_in_order would be done, on a link that no other thread adds to. */
bool ext_link_in_order(const ext_link *link);

bool ext_link_has_queue(const ext_link *link);
bool ext_link_has_records_under_way(const ext_link *link);
bool ext_link_uses_buffers(const ext_link *link);

/* Whether any link of the window has operations that have not started; or transfers, about which UCX will call back. */
bool ext_window_has_queue(const ext_window *window);
bool ext_window_has_transfers(const ext_window *window);

/* The fast path of a flush of a link whose only work is errands. False if it has done less than all. */
bool ext_flush_errands(const ext_window *window, int rank);
/* The same before a call about all targets, if only one is busy. */
void ext_flush_lone_errands(const ext_window *window);

#endif
