/* What a link has only while it is busy: from something that must be completed until the synchronisation that does.
 * It is private to this folder. */
#ifndef EXT_ORIGIN_WORK_H
#define EXT_ORIGIN_WORK_H

#include "origin/lock.h"

/* Counts things that end in the order in which they began. */
typedef struct {
    uint32_t begun, ended;
} ext_tally;

/* Whether the first `mark` have ended. Another thread may have made the link idle since the mark was taken, which
 * restarts the counts; then nothing is left, now or soon. */
static inline bool ext_tally_past(ext_tally tally, uint32_t mark)
{
    return tally.ended == tally.begun || ext_reached(tally.ended, mark);
}

/* Operations in the order of their calls: a circular list, known by its last. */
typedef struct {
    struct ext_op *last;
    ext_tally tally;
} ext_op_list;

typedef struct ext_work {
    ext_link *link;
    ext_list busy;    /* in its window's list */
    ext_list stalled; /* listed while progress should try the link's lock and queue again */
    uint32_t serial;  /* new when the link gets busy or seeks a lock, so that a pending call can tell; never 0 */
    uint32_t failed;  /* the number in the queue of the operation that set `error`, or 0 if that is not known */
    uint8_t error;    /* the class that the next synchronisation returns */

    struct { /* origin/lock.c */
        ext_attempt attempt;
        ext_list ungranted; /* listed from an MPI_Win_lock that returns early until the grant is known */
        uint64_t thread;    /* that made that call, or the one that `in_turn` is about */
        uint64_t after_key; /* with `after_rank`, the link whose lock comes before this one's, or 0 */
        int after_rank;
        bool in_turn;        /* see EXT_SEEK_IN_TURN */
        bool releasing;      /* an UNLOCK has gone out behind records that are still under way */
        bool unanswered;     /* a LOCK has gone out, and */
        uint32_t granted_by; /* this answer will show that it was granted */
    } lock;

    ext_op_list queue; /* origin/route.c: not yet started */

    struct { /* origin/send.c */
        ext_op_list fetches;
        ext_tally asks;
        uint32_t fetching;    /* bytes of results under way */
        uint32_t speculative; /* bytes sent that the target may have had to park */
        uint32_t borrowing;   /* gets whose result may be sent straight from the target's memory */
        uint16_t questions;   /* origin/keys.c: ASKs about areas that are under way */
        bool sated;           /* `fetching` has been at its limit, and is not yet down to half */
        bool unconfirmed;     /* records that nothing answers have gone out since the last ASK */
        bool unverified;      /* among them operations whose range only the target can check */
    } sent;

    uint32_t transfers; /* that still use the origin's buffers, and UCX's flushes; they end in any order */
    uint32_t atomics;   /* those of them that are UCX's atomics */
    uint32_t draining;  /* completions that wait for `transfers` to reach 0, and so hold new ones back */
    bool unflushed;     /* UCX's puts have gone out since its last flush */
    bool used;          /* origin/keys.c has counted the operations since the last completion as a use */
    bool has_errands;
    bool copying; /* a thread is copying for the first queued operation without the guard; it counts as a transfer */
} ext_work;

struct ext_traffic {
    ext_list stalled, ungranted; /* of work; see there */
    atomic_uint ungranted_count; /* for the fast path of a lock */
    ext_work *spare;             /* chained through `link` */
    uint32_t serial;             /* the last that was given to work */
    unsigned rounds;             /* over the stalled links */
    unsigned copies;             /* of that kind; see `copying` */
};

/* What an idle link's `work` points to. */
extern const ext_work ext_no_work;

ext_work *ext_link_begin_work(ext_link *link);

/* The work, to be changed. Makes the link busy. */
static inline ext_work *ext_link_work(ext_link *link)
{
    return link->work != &ext_no_work ? (ext_work *)link->work : ext_link_begin_work(link);
}

static inline void ext_work_renew(ext_work *work)
{
    work->serial = (ext.traffic->serial += 2) | 1;
}

/* What a link can have outstanding. */
enum ext_outstanding {
    EXT_OUT_LOCK = 1,          /* a lock that is neither taken nor sent for */
    EXT_OUT_QUEUED = 2,        /* operations that have not started */
    EXT_OUT_ERRANDS = 4,       /* operations that wait in a batch */
    EXT_OUT_TRANSFERS = 8,     /* see `transfers` */
    EXT_OUT_UNFLUSHED = 16,    /* see `unflushed` */
    EXT_OUT_RESULTS = 32,      /* RESULTs to come */
    EXT_OUT_ANSWERS = 64,      /* ANSWERs to come */
    EXT_OUT_UNCONFIRMED = 128, /* see `unconfirmed` */

    EXT_OUT_RECORDS = EXT_OUT_RESULTS | EXT_OUT_ANSWERS | EXT_OUT_UNCONFIRMED, /* not known to have taken effect */
    EXT_OUT_BUFFERS = EXT_OUT_TRANSFERS | EXT_OUT_RESULTS,                     /* the origin's are still in use */
    EXT_OUT_ANYTHING = 255
};

/* The one way to ask whether anything is outstanding. `kinds` is a constant, so the other tests cost nothing. */
EXT_INLINE bool ext_link_has(const ext_link *link, enum ext_outstanding kinds)
{
    const ext_work *work = link->work;
    return (kinds & EXT_OUT_QUEUED && work->queue.last) || (kinds & EXT_OUT_ERRANDS && work->has_errands) ||
           (kinds & EXT_OUT_TRANSFERS && work->transfers) || (kinds & EXT_OUT_UNFLUSHED && work->unflushed) ||
           (kinds & EXT_OUT_RESULTS && work->sent.fetches.last) ||
           (kinds & EXT_OUT_ANSWERS && work->sent.asks.begun != work->sent.asks.ended) ||
           (kinds & EXT_OUT_UNCONFIRMED && work->sent.unconfirmed) ||
           (kinds & EXT_OUT_LOCK && ext_lock_is_unsought(link));
}

/* Makes the link idle, and returns true, if it has nothing left to complete or report. */
bool ext_link_try_idle(ext_link *link);

/* Drops the work, whatever it holds. */
void ext_link_end_work(ext_link *link);

/* Has progress try the link's lock and queue. */
static inline void ext_link_stall(ext_link *link)
{
    ext_list_add(&ext.traffic->stalled, &ext_link_work(link)->stalled);
}

void ext_traffic_open(void);
void ext_traffic_close(void);

#endif
