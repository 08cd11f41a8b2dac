/* An origin's lock on one target of one window. Every change of its state is in lock.c, under one table. */
#ifndef EXT_ORIGIN_LOCK_H
#define EXT_ORIGIN_LOCK_H

#include "origin/link.h"

enum ext_lock_state {
    EXT_UNLOCKED,
    EXT_LOCK_DORMANT,  /* the program has asked for it, but nothing needs it yet; see EXT_SEEK_LATER */
    EXT_LOCK_WANTED,   /* progress tries to take it, or to send for it */
    EXT_LOCK_SENT,     /* a LOCK has gone to the target, where what follows waits behind it */
    EXT_LOCK_HELD,     /* granted */
    EXT_LOCK_ASSERTED, /* MPI_MODE_NOCHECK: nothing to take or release */
    EXT_LOCK_VOID,     /* the target has freed the window, or it is broken: nothing to take or release */
    EXT_LOCK_STATES
};

enum ext_lock_mode {
    EXT_SEEK_NOW,
    /* For a target that may not have rebound yet. An operation must not wait for that under a lock which the target
     * needs first; nor may a lock without operations wait for the rebind. So the lock, and all that are asked for
     * with it, lie dormant until an operation or a wait needs them. */
    EXT_SEEK_LATER,
    EXT_SEEK_NEVER, /* MPI_MODE_NOCHECK */
    /* Added to one of the first two by a call that may not wait: not before ext_lock_ungranted_of_thread is NULL. */
    EXT_SEEK_IN_TURN = 4
};

static inline bool ext_lock_is_unsought(const ext_link *link)
{
    return link->lock == EXT_LOCK_DORMANT || link->lock == EXT_LOCK_WANTED;
}

static inline bool ext_lock_is_ungranted(const ext_link *link)
{
    return ext_lock_is_unsought(link) || link->lock == EXT_LOCK_SENT;
}

/* Whether an epoch of MPI_Win_lock or MPI_Win_lock_all covers the rank. `link` is NULL if it has none. */
static inline bool ext_lock_covers(const ext_window *window, const ext_link *link)
{
    return window->access == EXT_IN_LOCK_ALL || (link && link->lock != EXT_UNLOCKED && !link->unlocking);
}

/* Starts to take the target's lock, once `after`, unless NULL, has its own. `mode` is an enum ext_lock_mode. */
void ext_lock_want(ext_link *link, bool exclusive, unsigned mode, const ext_link *after);

/* Under lock_all, the first touch of a target starts to take its lock: in all members, if through a combined handle. */
void ext_lock_join_all(ext_link *link);

/* Has progress seek a dormant lock, and those that come before it. */
void ext_lock_need(ext_link *link);

/* One step towards a lock that is dormant or wanted. True once it is neither. */
bool ext_lock_seek(ext_link *link, bool for_operation);

/* Has the lock sought and its grant asked for. True once that is known, even if the lock has been released since. */
bool ext_lock_pursue(ext_link *link);

/* Appends an ASK for a sent lock, unless one is under way. */
void ext_lock_seek_grant(ext_link *link);
/* After each ANSWER. */
void ext_lock_answered(ext_link *link);

/* Lets go, or appends the UNLOCK, and takes the link out of the epoch. The operations are complete or ahead of it. */
void ext_lock_release(ext_link *link);

/* For a window that is broken, or is left open at MPI_Finalize. */
void ext_lock_abandon(ext_link *link);

/* Programs avoid deadlock by locking in a fixed order, but MPI_Win_lock may return before the grant. So that call
 * notes a lock that is not yet granted, and the same thread's next lock waits until there is none. The note is part
 * of the lock, and goes with it whichever thread releases it. If an UNLOCK follows before the grant is known, it stays
 * until the answer. */
void ext_lock_note_ungranted(ext_link *link);
ext_link *ext_lock_ungranted_of_thread(void);

/* The link whose lock must be granted before this one's operations take effect: itself, one before it, or NULL. */
ext_link *ext_lock_awaited_by(ext_link *link);

/* Whether it is known to be granted, and its UNLOCK has not had its turn. */
bool ext_lock_is_held_at_target(const ext_link *link);

/* For an operation on a link that is in EXT_FAST_RELOCK: opens the path to its memory if its lock can be had now. */
void ext_lock_reopen(ext_link *link);

/* The fast paths of the only lock of a window, on a mapped target. Each does all of its call or nothing, and says
 * which. They need the guard only against other threads of the application. */
bool ext_lock_at_once(ext_window *window, bool exclusive, int rank, int assertion);
bool ext_unlock_at_once(ext_window *window, int rank);
/* The same for an epoch of lock_all whose targets are all on this host, and for the first touch of a link that is in
 * EXT_FAST_RELOCK. */
bool ext_lock_all_at_once(ext_window *window, int assertion);
bool ext_unlock_all_at_once(ext_window *window);
bool ext_lock_join_at_once(ext_link *link);

#endif
