/* The states of an origin's lock, and all that moves it between them. */
#include "origin/lock.h"

#include "base/system.h"
#include "base/wait.h"
#include "origin/event.h"
#include "origin/work.h"

enum lock_event {
    WANT,    /* the program asks for it, or something needs a dormant one */
    DEFER,   /* the program asks for it, and it is to be sought later */
    ASSERT,  /* the program asks for it with MPI_MODE_NOCHECK */
    SEND,    /* a LOCK is appended */
    GRANT,   /* the target's word is taken, or an ANSWER shows that the target has done so */
    LOSE,    /* the target has gone, or the window breaks */
    RELEASE, /* the program's unlock */
    EVENTS
};

#define TO(state) ((state) + 1) /* so that 0 is a move that must not happen */

static const uint8_t moves[EXT_LOCK_STATES][EVENTS] = {
    [EXT_UNLOCKED] = {[WANT] = TO(EXT_LOCK_WANTED),
                      [DEFER] = TO(EXT_LOCK_DORMANT),
                      [ASSERT] = TO(EXT_LOCK_ASSERTED),
                      [GRANT] = TO(EXT_LOCK_HELD),
                      [LOSE] = TO(EXT_LOCK_VOID)},
    [EXT_LOCK_DORMANT] = {[WANT] = TO(EXT_LOCK_WANTED), [LOSE] = TO(EXT_LOCK_VOID)},
    [EXT_LOCK_WANTED] = {[SEND] = TO(EXT_LOCK_SENT), [GRANT] = TO(EXT_LOCK_HELD), [LOSE] = TO(EXT_LOCK_VOID)},
    [EXT_LOCK_SENT] = {[GRANT] = TO(EXT_LOCK_HELD), [LOSE] = TO(EXT_LOCK_VOID), [RELEASE] = TO(EXT_UNLOCKED)},
    [EXT_LOCK_HELD] = {[LOSE] = TO(EXT_LOCK_VOID), [RELEASE] = TO(EXT_UNLOCKED)},
    [EXT_LOCK_ASSERTED] = {[LOSE] = TO(EXT_LOCK_VOID), [RELEASE] = TO(EXT_UNLOCKED)},
    [EXT_LOCK_VOID] = {[LOSE] = TO(EXT_LOCK_VOID), [RELEASE] = TO(EXT_UNLOCKED)},
};

/* For a link that is idle, and whose state the caller knows. */
EXT_INLINE void move_from(ext_link *link, enum ext_lock_state state, enum lock_event event)
{
    EXT_ASSERT(link->lock == state && moves[state][event]);
    atomic_store_explicit(&link->lock, (uint8_t)(moves[state][event] - 1), memory_order_release);
}

static void count_ungranted(int more)
{
    atomic_store_explicit(&ext.traffic->ungranted_count, ext.traffic->ungranted_count + more, memory_order_relaxed);
}

static void drop_note(ext_link *link)
{
    if (!ext_listed(&link->work->lock.ungranted))
        return;
    ext_list_remove(&ext_link_work(link)->lock.ungranted);
    count_ungranted(-1);
}

static void move(ext_link *link, enum lock_event event)
{
    move_from(link, link->lock, event);
    if (event == GRANT || event == LOSE)
        drop_note(link);
}

static enum ext_hold hold_for(bool exclusive)
{
    return exclusive ? EXT_HOLD_EXCLUSIVE : EXT_HOLD_SHARED;
}

static ext_record record_for(const ext_link *link, enum ext_record_type type)
{
    ext_record head = ext_link_record(link, type);
    head.flags = link->hold == EXT_HOLD_EXCLUSIVE ? EXT_EXCLUSIVE : 0;
    head.value = (uint32_t)link->window->rank;
    return head;
}

/* ---- Order among locks ---- */

static ext_link *predecessor(const ext_link *link)
{
    const ext_window *window = link->work->lock.after_key ? ext_window_find(link->work->lock.after_key) : NULL;
    return window && !window->broken ? ext_link_find(window, link->work->lock.after_rank) : NULL;
}

static bool predecessor_waits(const ext_link *link)
{
    ext_link *before = predecessor(link);
    if (!before)
        return false;
    ext_lock_need(before);
    if (before->lock != EXT_LOCK_SENT || !link->control)
        return before->lock == EXT_LOCK_WANTED;
    /* Only the target can keep a sent lock in order with the next, and it never hears of this one. */
    ext_lock_seek_grant(before);
    return true;
}

static bool is_in_doubt(const ext_link *link)
{
    return link->lock == EXT_LOCK_WANTED || link->work->lock.unanswered;
}

ext_link *ext_lock_awaited_by(ext_link *link)
{
    ext_link *first = NULL;
    for (; link && is_in_doubt(link); link = predecessor(link))
        first = link;
    return first;
}

bool ext_lock_is_held_at_target(const ext_link *link)
{
    return link->lock == EXT_LOCK_HELD || (link->lock == EXT_UNLOCKED && link->work->lock.releasing &&
                                           !link->work->lock.unanswered && ext_link_has(link, EXT_OUT_RECORDS));
}

void ext_lock_note_ungranted(ext_link *link)
{
    if (!ext_lock_is_ungranted(link) || ext_listed(&link->work->lock.ungranted))
        return;
    ext_link_work(link)->lock.thread = ext_thread_id();
    ext_list_add(&ext.traffic->ungranted, &ext_link_work(link)->lock.ungranted);
    count_ungranted(1);
}

static ext_link *ungranted_of(uint64_t thread)
{
    EXT_LIST_FOREACH (node, &ext.traffic->ungranted) {
        const ext_work *work = EXT_CONTAINER(node, ext_work, lock.ungranted);
        if (work->lock.thread == thread)
            return work->link;
    }
    return NULL;
}

ext_link *ext_lock_ungranted_of_thread(void)
{
    return ext.traffic->ungranted_count ? ungranted_of(ext_thread_id()) : NULL;
}

static bool awaits_turn(ext_link *link)
{
    ext_link *before = link->work->lock.in_turn ? ungranted_of(link->work->lock.thread) : NULL;

    if (before)
        ext_lock_pursue(before);
    else if (link->work->lock.in_turn)
        ext_link_work(link)->lock.in_turn = false;
    return before;
}

/* ---- Taking ---- */

void ext_lock_need(ext_link *link)
{
    for (; link && link->lock == EXT_LOCK_DORMANT; link = predecessor(link)) {
        move(link, WANT);
        ext_link_stall(link);
    }
}

static void send_lock(ext_link *link, bool for_operation)
{
    ext_work *work = ext_link_work(link);
    ext_record head = record_for(link, EXT_LOCK);
    const ext_lock_body body = {.gate = ext_window_gate(link->window), .after = work->lock.after_key};

    head.flags |= for_operation ? EXT_AWAITS_VERSION : 0;
    ext_channel_append(link->peer, &head, &body);
    work->lock.granted_by = work->sent.asks.begun + 1;
    work->lock.unanswered = work->sent.unconfirmed = true;
    move(link, SEND);
}

bool ext_lock_seek(ext_link *link, bool for_operation)
{
    EXT_ASSERT(ext_lock_is_unsought(link));
    if (!ext_link_place(link))
        return false;
    /* A target on another host holds the lock back until its rebind by itself, but not the locks before it. */
    if (for_operation && (link->control || link->work->lock.after_key) && ext_link_behind(link) &&
        !ext_link_describe(link))
        return false;
    ext_lock_need(link);
    if (awaits_turn(link) || predecessor_waits(link))
        return false;
    if (!link->control)
        send_lock(link, for_operation);
    else if (ext_link_gone(link))
        move(link, LOSE);
    else if (ext_link_past_fence(link) &&
             ext_rwlock_try(&link->control->lock, &link->hold, link->window->rank, &ext_link_work(link)->lock.attempt))
        move(link, GRANT);
    return link->lock != EXT_LOCK_WANTED;
}

static bool take_uncontended(ext_link *link)
{
    return ext_link_place(link) && link->control && !ext_link_gone(link) && ext_link_past_fence(link) &&
           ext_rwlock_try_now(&link->control->lock, link->hold, link->window->rank);
}

void ext_lock_want(ext_link *link, bool exclusive, unsigned mode, const ext_link *after)
{
    drop_note(link); /* of another thread, whose unlock is yet to be answered */
    ext_list_add(&ext_origin_of(link->window)->in_epoch, &link->in_epoch);
    link->hold = hold_for(exclusive);
    if (link->window->broken || mode == EXT_SEEK_NEVER) {
        move(link, link->window->broken ? LOSE : ASSERT); /* the unlock reports a broken window */
        return;
    }
    if (mode == EXT_SEEK_NOW && !after && take_uncontended(link)) {
        move(link, GRANT);
        return;
    }
    ext_work *work = ext_link_work(link);
    ext_work_renew(work);
    work->lock.attempt = (ext_attempt){0};
    work->lock.after_key = after ? ext_id_key(after->window->id) : 0;
    work->lock.after_rank = after ? after->rank : 0;
    work->lock.in_turn = mode & EXT_SEEK_IN_TURN;
    if (work->lock.in_turn)
        work->lock.thread = ext_thread_id();
    move(link, mode & EXT_SEEK_LATER ? DEFER : WANT);
    if (mode & EXT_SEEK_LATER)
        return;
    if (ext_lock_seek(link, false))
        ext_link_try_idle(link);
    else
        ext_link_stall(link);
}

/* NULL unless the member is in the lock_all of `combined`, and has the peer. */
static ext_link *joining_link(const ext_window *combined, int member, const ext_peer *peer)
{
    ext_window *window = combined->partners[member];
    const int rank = window->locked_with == combined ? ext_window_rank_of(window, peer->name) : -1;
    return rank < 0 ? NULL : ext_link_to(window, rank);
}

void ext_lock_join_all(ext_link *link)
{
    if (link->window->access != EXT_IN_LOCK_ALL || link->lock != EXT_UNLOCKED)
        return;
    const ext_window *combined = link->window->locked_with;
    enum ext_lock_mode mode = link->window->no_check  ? EXT_SEEK_NEVER
                              : ext_link_behind(link) ? EXT_SEEK_LATER
                                                      : EXT_SEEK_NOW;
    const ext_link *previous = NULL;

    if (!combined || mode == EXT_SEEK_NEVER) {
        ext_lock_want(link, false, mode, NULL);
        return;
    }
    for (int i = 0; i < combined->partner_count; i++) {
        ext_link *next = joining_link(combined, i, link->peer);
        if (next && ext_link_behind(next))
            mode = EXT_SEEK_LATER;
    }
    for (int i = 0; i < combined->partner_count; i++) {
        ext_link *next = joining_link(combined, i, link->peer);
        if (next && next->lock == EXT_UNLOCKED)
            ext_lock_want(next, false, mode, previous);
        previous = next ? next : previous;
    }
}

/* The answers for the members before it come in the same packet, and save each a round trip later. */
void ext_lock_seek_grant(ext_link *link)
{
    for (;
         link && link->lock == EXT_LOCK_SENT && !ext_reached(link->work->sent.asks.begun, link->work->lock.granted_by);
         link = predecessor(link))
        ext_link_ask(link, 0);
}

bool ext_lock_pursue(ext_link *link)
{
    ext_lock_need(link);
    ext_lock_seek_grant(link);
    return !is_in_doubt(link);
}

void ext_lock_answered(ext_link *link)
{
    if (!link->work->lock.unanswered || !ext_reached(link->work->sent.asks.ended, link->work->lock.granted_by))
        return;
    ext_link_work(link)->lock.unanswered = false;
    if (link->lock == EXT_LOCK_SENT)
        move(link, GRANT);
    else if (link->lock == EXT_UNLOCKED)
        drop_note(link);
}

/* ---- Letting go ---- */

void ext_lock_release(ext_link *link)
{
    ext_window *window = link->window;
    const bool relocks = ext_link_is_open(link, window, EXT_FAST_MAPPED) && !link->busy && !link->unlocking &&
                         link->lock != EXT_LOCK_VOID && !window->hints.of[EXT_HINT_NO_LOCKS];

    EXT_ASSERT(!ext_link_has(link, EXT_OUT_QUEUED | EXT_OUT_ERRANDS | EXT_OUT_UNFLUSHED));
    if (link->lock == EXT_LOCK_ASSERTED || link->lock == EXT_LOCK_VOID) {
        atomic_thread_fence(memory_order_seq_cst);
    } else if (link->control) {
        EXT_ASSERT(!ext_link_has(link, EXT_OUT_RECORDS));
        EXT_ON(window, sending, window, link->peer, EXT_UNLOCK);
        ext_rwlock_release(&link->control->lock, link->hold, window->rank);
    } else {
        EXT_ON(window, sending, window, link->peer, EXT_UNLOCK);
        const ext_record head = record_for(link, EXT_UNLOCK);
        ext_channel_append(link->peer, &head, NULL);
        link->unlock_sent = true;
        if (link->busy)
            ext_link_work(link)->lock.releasing = true;
    }
    move(link, RELEASE);
    ext_link_close(link);
    if (relocks)
        ext_link_open(link, window, EXT_FAST_RELOCK);
    ext_list_remove(&link->in_epoch);
    if (window->access == EXT_IN_LOCK && ext_list_empty(&ext_origin_of(window)->in_epoch))
        ext_window_set_access(window, EXT_NO_EPOCH);
}

void ext_lock_abandon(ext_link *link)
{
    if (link->lock != EXT_UNLOCKED)
        move(link, LOSE);
    if (link->work->lock.unanswered)
        ext_link_work(link)->lock.unanswered = false;
    drop_note(link);
}

/* ---- Fast paths ---- */

/* For an idle link to a target on this host. */
EXT_INLINE bool take_at_once(ext_window *window, ext_link *link, enum ext_hold hold)
{
    if (EXT_UNLIKELY(!ext_rwlock_try_now(&link->control->lock, hold, window->rank)))
        return false;
    link->hold = hold;
    move_from(link, EXT_UNLOCKED, GRANT);
    if (ext_link_is_open(link, window, EXT_FAST_RELOCK))
        atomic_store_explicit(&link->fast, link->fast - EXT_FAST_RELOCK, memory_order_release);
    ext_list_add(&ext_origin_of(window)->in_epoch, &link->in_epoch);
    return true;
}

EXT_INLINE void release_all_at_once(ext_window *window)
{
    ext_list *in_epoch = &ext_origin_of(window)->in_epoch;

    ext_window_set_access(window, EXT_NO_EPOCH);
    EXT_LIST_FOREACH (node, in_epoch) {
        ext_link *link = EXT_CONTAINER(node, ext_link, in_epoch);
        move_from(link, EXT_LOCK_HELD, RELEASE);
        const bool relocks = ext_link_is_open(link, window, EXT_FAST_MAPPED);
        atomic_store_explicit(&link->fast, relocks ? link->fast + EXT_FAST_RELOCK : 0, memory_order_relaxed);
        node->next = NULL;
        ext_rwlock_release(&link->control->lock, link->hold, window->rank);
    }
    ext_list_init(in_epoch);
}

bool ext_lock_join_at_once(ext_link *link)
{
    ext_window *window = link->window;
    return window->access == EXT_IN_LOCK_ALL && link->lock == EXT_UNLOCKED && !window->no_check &&
           !window->locked_with && take_at_once(window, link, EXT_HOLD_SHARED);
}

void ext_lock_reopen(ext_link *link)
{
    if (ext_lock_join_at_once(link))
        return;
    ext_lock_join_all(link);
    if (!link->busy && (link->lock == EXT_LOCK_HELD || link->lock == EXT_LOCK_ASSERTED))
        ext_link_open(link, link->window, EXT_FAST_MAPPED);
}

bool ext_lock_all_at_once(ext_window *window, int assertion)
{
    const uint32_t *hints = window->hints.of;

    if (EXT_UNLIKELY(window->access != EXT_NO_EPOCH || assertion || window->exposed || window->observed ||
                     window->broken || window->closing || window->gated || window->loads_others ||
                     hints[EXT_HINT_NO_LOCKS] || hints[EXT_HINT_EAGER_LOCKS] || ext_origin_of(window)->busy_count ||
                     ext.traffic->ungranted_count))
        return false;
    for (int rank = window->common ? 0 : window->rank, end = window->common ? window->ranks : rank + 1; rank < end;
         rank++) {
        ext_link *link = ext_link_probe(window, rank, 1);
        if (EXT_UNLIKELY(!link || !link->control || ext_link_gone(link) ||
                         !take_at_once(window, link, EXT_HOLD_SHARED))) {
            release_all_at_once(window);
            return false;
        }
    }
    window->no_check = false;
    ext_window_set_access(window, EXT_IN_LOCK_ALL);
    return true;
}

EXT_INLINE bool holds_word(const ext_link *link)
{
    return link->control && link->lock == EXT_LOCK_HELD;
}

bool ext_unlock_all_at_once(ext_window *window)
{
    if (EXT_UNLIKELY(window->access != EXT_IN_LOCK_ALL || window->no_check || window->locked_with || window->observed ||
                     window->broken || ext_origin_of(window)->busy_count))
        return false;
    EXT_LIST_FOREACH (node, &ext_origin_of(window)->in_epoch)
        if (EXT_UNLIKELY(!holds_word(EXT_CONTAINER(node, ext_link, in_epoch))))
            return false;
    if (EXT_UNLIKELY(!ext_tick_if_not_due()))
        return false;
    release_all_at_once(window);
    return true;
}

bool ext_lock_at_once(ext_window *window, bool exclusive, int rank, int assertion)
{
    ext_link *link = ext_link_probe(window, rank, 1);
    ext_list *in_epoch = &ext_origin_of(window)->in_epoch;

    if (EXT_UNLIKELY(!link || !ext_link_is_open(link, window, EXT_FAST_RELOCK) || window->access != EXT_NO_EPOCH ||
                     assertion || window->exposed || ext.traffic->ungranted_count ||
                     !ext_rwlock_try_now(&link->control->lock, hold_for(exclusive), window->rank)))
        return false;
    ext_window_set_access(window, EXT_IN_LOCK);
    link->hold = hold_for(exclusive);
    move_from(link, EXT_UNLOCKED, GRANT);
    atomic_store_explicit(&link->fast, link->fast - EXT_FAST_RELOCK, memory_order_release);
    link->in_epoch = (ext_list){in_epoch, in_epoch};
    *in_epoch = (ext_list){&link->in_epoch, &link->in_epoch};
    return true;
}

bool ext_unlock_at_once(ext_window *window, int rank)
{
    ext_link *link = ext_link_probe(window, rank, 1);
    ext_list *in_epoch = &ext_origin_of(window)->in_epoch;

    if (EXT_UNLIKELY(!link || !ext_link_is_open(link, window, EXT_FAST_MAPPED) || link->lock != EXT_LOCK_HELD ||
                     window->access != EXT_IN_LOCK || in_epoch->next != in_epoch->prev || link->busy ||
                     !ext_tick_if_not_due()))
        return false;
    ext_window_set_access(window, EXT_NO_EPOCH);
    move_from(link, EXT_LOCK_HELD, RELEASE);
    atomic_store_explicit(&link->fast, link->fast + EXT_FAST_RELOCK, memory_order_relaxed);
    link->in_epoch.next = NULL;
    ext_list_init(in_epoch);
    ext_rwlock_release(&link->control->lock, link->hold, window->rank);
    return true;
}
