/* A link is what an origin holds about one target of one window. It is made at first touch and lives as long as the
 * window. Nothing here waits: each step says whether it could be taken, and is tried again later if not. */
#ifndef EXT_ORIGIN_LINK_H
#define EXT_ORIGIN_LINK_H

#include "window/window.h"

enum ext_lock_state {
    EXT_UNLOCKED,
    EXT_LOCK_WANTED,
    EXT_LOCK_SENT, /* to a target on another host, where what follows waits behind it */
    EXT_LOCK_HELD,
    EXT_LOCK_ASSERTED /* MPI_MODE_NOCHECK: nothing to take or release */
};

/* What a link has only while it is busy: from something that must be completed until the synchronisation that does. */
typedef struct ext_work {
    ext_list busy, stalled;
    ext_link *link;

    ext_attempt attempt;
    uint64_t after_key; /* with `after_rank`, the link whose lock comes before this one's, or 0 */
    int after_rank;
    bool dormant;        /* the wanted lock is not sought yet */
    uint32_t granted_by; /* the answer that shows a sent lock to be held */

    /* Operations: the last of a circular list each, and counts of those that have joined and left it. */
    struct ext_op *queue, *fetches;
    uint32_t queued, started, fetches_sent, fetches_done;
    uint32_t asked, answered;
    uint32_t fetching;    /* bytes of results under way */
    uint32_t speculative; /* bytes sent that the target may have had to park */
    uint32_t pending;     /* transfers that still use the origin's buffers, and UCX flushes */
    uint16_t borrowing;   /* gets whose result may be sent straight from the target's memory */
    uint16_t quiescing;   /* threads that wait for `pending` to reach 0 */
    uint8_t error;        /* the class that the next synchronisation returns */
    bool unconfirmed;     /* messages have gone out since the last ASK */
    bool unchecked;       /* among them operations that only the target can check */
    bool unflushed;       /* UCX puts have */
    bool has_errands;
} ext_work;

/* What a link's `epoch` has added to the window's, to say which fast path is open. */
enum ext_fast_path {
    EXT_FAST_MAPPED,  /* an operation is just a load or store at `base` */
    EXT_FAST_RELOCK,  /* it will be again once the lock is taken */
    EXT_FAST_ERRANDS, /* a small operation is just an errand */
    EXT_FAST_MESSAGES /* a small one without a result is just a record */
};

struct ext_link {
    /* What the fast paths read. */
    int rank;
    uint8_t lock; /* enum ext_lock_state */
    bool exclusive;
    uint8_t posts;      /* received and not yet matched by MPI_Win_complete */
    bool placed : 1;    /* `control` is settled */
    bool loaded : 1;    /* MPI_Win_shared_query has given out its memory, which is another rank's */
    bool key_known : 1; /* `key` is what the target has for this version, even if NULL */
    uint64_t epoch;
    char *base; /* the memory as mapped here, or NULL */
    /* For a dynamic window, `address`, `size` and `base` are of the region that was found last. */
    ext_descriptor descriptor;
    ext_spin *accumulate_lock;
    ext_counter *counters;
    const ext_work *work; /* &ext_no_work while idle; ext_link_work gives one that can be changed */

    ext_window *window;
    ext_peer *peer;
    ext_control *control; /* NULL for a target that only messages reach */
    ext_view *memory_view, *counters_view;
    ext_key *key;
    uint64_t fences;   /* that the target is known to have finished */
    uint64_t detaches; /* of the region tree, when the region was found */
    ext_list in_epoch;
};

extern const ext_work ext_no_work;

struct ext_traffic {
    ext_list stalled;     /* the work of links with queued operations or a wanted lock; progress tries them again */
    ext_work *spare_work; /* chained through `link` */
};

static inline uint32_t ext_link_home(const ext_window *window, int rank)
{
    return (uint32_t)(rank + (rank >> 6) + (rank >> 12)) & window->link_mask; /* strides of a grid spread too */
}

/* NULL if the window has not touched the rank. */
EXT_INLINE ext_link *ext_link_find(const ext_window *window, int rank)
{
    for (uint32_t at = ext_link_home(window, rank);; at = (at + 1) & window->link_mask) {
        ext_link *link = window->links[at];
        if (EXT_LIKELY(!link || link->rank == rank))
            return link;
    }
}

/* The same without a search, and so NULL for some links that exist. */
EXT_INLINE ext_link *ext_link_peek(const ext_window *window, int rank)
{
    ext_link *link = window->links[ext_link_home(window, rank)];
    return EXT_LIKELY(link && link->rank == rank) ? link : NULL;
}

ext_link *ext_link_add(ext_window *window, int rank);

static inline ext_link *ext_link_to(ext_window *window, int rank)
{
    ext_link *link = ext_link_find(window, rank);
    return link ? link : ext_link_add(window, rank);
}

void ext_links_visit(ext_window *window, void (*each)(ext_link *link));
void ext_links_destroy(ext_window *window);

static inline bool ext_link_busy(const ext_link *link)
{
    return link->work != &ext_no_work;
}

ext_work *ext_link_begin_work(ext_link *link);

/* Makes the link busy. */
static inline ext_work *ext_link_work(ext_link *link)
{
    return ext_link_busy(link) ? (ext_work *)link->work : ext_link_begin_work(link);
}

/* Makes it idle, and returns true, if it has nothing left to complete or report. */
bool ext_link_try_idle(ext_link *link);

void ext_links_open(void);
void ext_links_close(void);

static inline ext_record ext_link_record(const ext_link *link, enum ext_record_type type)
{
    return ext_window_record(link->window, type, link->rank);
}

/* ---- What the origin knows ---- */

/* Finds out whether the target is on this host and, if it is, its control block. */
bool ext_link_place(ext_link *link);

/* For a link that waits. A target that has freed the window locally may have used the control block again, so this asks
 * its directory anew. */
void ext_link_check_presence(ext_link *link);

static inline bool ext_link_described(const ext_link *link)
{
    return link->descriptor.version >= link->window->own.version;
}

/* Gets the descriptor that goes with this rank's version: by reading it, or by asking for it. */
bool ext_link_describe(ext_link *link);

/* For a dynamic window on this host: the target's region tree, and whether the region found last is still attached. */
ext_region_tree *ext_link_region_tree(const ext_link *link);

static inline bool ext_link_region_stands(const ext_link *link)
{
    return atomic_load_explicit(&ext_link_region_tree(link)->detaches, memory_order_acquire) == link->detaches;
}

/* Takes a descriptor that came in a message. */
void ext_link_learn(ext_link *link, const void *descriptor);

/* Whether the target has finished the fence that this rank's accesses must follow. */
static inline bool ext_link_passed(ext_link *link)
{
    const ext_window *window = link->window;
    if (!window->gated || link->fences >= window->fences)
        return true;
    if (link->control)
        link->fences = atomic_load_explicit(&link->control->fences, memory_order_acquire);
    return link->fences >= window->fences;
}

/* For a link that is open and has passed: until the epoch changes, lets operations be plain loads and stores. */
static inline void ext_link_allow_fast_paths(ext_link *link)
{
    const ext_window *window = link->window;
    if (link->base && !window->regions && link->descriptor.version == window->own.version &&
        link->descriptor.domain != EXT_DOMAIN_NIC)
        link->epoch = window->epoch;
}

/* Whether the target has posted, or does within the moment that queueing an operation would take. */
bool ext_link_posted_soon(const ext_link *link);

/* The first operation of an active epoch on a link that earlier epochs have mapped. False if it needs more. */
EXT_INLINE bool ext_link_reopen(ext_link *link)
{
    ext_window *window = link->window;
    const bool in_fence = window->access == EXT_AFTER_FENCE || window->access == EXT_IN_FENCE;

    if (ext_link_busy(link) || window->broken ||
        !(in_fence || (window->access == EXT_IN_START && ext_listed(&link->in_epoch) && ext_link_posted_soon(link))) ||
        !ext_link_passed(link))
        return false;
    ext_link_allow_fast_paths(link);
    if (link->epoch != window->epoch)
        return false;
    if (in_fence)
        window->access = EXT_IN_FENCE;
    return true;
}

/* Whether what is sent now would take effect on arrival. */
static inline bool ext_link_confirmed(ext_link *link)
{
    return ext_link_described(link) && link->lock != EXT_LOCK_SENT && ext_link_passed(link);
}

/* Whether UCX's put and get may come to reach the target. */
bool ext_link_wants_key(const ext_link *link);

/* Appends an ASK. */
void ext_link_ask(ext_link *link, unsigned flags);
/* Sends an ASK whose answer confirms the link, unless an answer is under way. */
void ext_link_seek_confirmation(ext_link *link);
void ext_link_answered(ext_link *link, const ext_message *answer);

/* ---- Locks ---- */

/* Whether the target may still have an earlier binding than this rank. An operation must not then wait under a lock
 * that the target needs before it rebinds; nor may a lock without operations wait for the rebind. So such a lock, and
 * all that are asked for with it, lie dormant until an operation or a wait needs them. */
bool ext_link_behind(ext_link *link);

enum ext_lock_mode { EXT_SEEK_NOW, EXT_SEEK_LATER, EXT_SEEK_NEVER /* MPI_MODE_NOCHECK */ };

/* Starts to take the target's lock, once `after`, unless NULL, has its own. */
void ext_link_want_lock(ext_link *link, bool exclusive, enum ext_lock_mode mode, const ext_link *after);

/* Has progress seek a dormant lock, and those that come before it. */
void ext_link_wake_lock(ext_link *link);

/* One step towards a wanted lock. True once it is held or sent for. */
bool ext_link_take_lock(ext_link *link, bool for_operation);

/* Under lock_all, the first touch of a target starts to take its lock: in all members, if through a combined handle. */
void ext_link_join_lock_all(ext_link *link);

/* Appends an ASK for a sent lock, unless one is under way. */
void ext_link_seek_grant(ext_link *link);

/* Whether operations may start, as far as the lock and MPI_Win_post go. */
bool ext_link_open(ext_link *link);

#endif
