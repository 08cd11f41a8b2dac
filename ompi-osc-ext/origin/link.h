/* A link is what an origin holds about one target of one window. It is made at first touch and lives as long as the
 * window. Nothing here waits: each step says whether it could be taken, and is tried again later if not. */
#ifndef EXT_ORIGIN_LINK_H
#define EXT_ORIGIN_LINK_H

#include "window/window.h"

/* What a link's `fast` has added to the window's generation, to say which fast path is open. */
enum ext_fast_path {
    EXT_FAST_MAPPED,  /* an operation is just a load or store at `base` */
    EXT_FAST_RELOCK,  /* it will be again once the lock is taken */
    EXT_FAST_ERRANDS, /* a small operation is just an errand */
    EXT_FAST_MESSAGES /* a small one without a result is just a record */
};

typedef struct ext_link {
    /* What the fast paths read. */
    int rank;
    _Atomic(uint8_t) lock; /* enum ext_lock_state; only origin/lock.c changes it */
    uint8_t hold;          /* enum ext_hold: the kind of that lock */
    uint8_t posts;         /* received and not yet matched by MPI_Win_complete */
    atomic_bool busy;      /* it has work: something to complete or to report */
    _Atomic(uint64_t) fast;
    char *base; /* the memory as mapped here, or NULL */
    /* For a dynamic window, `address`, `size` and `base` are of the region that was found last. */
    ext_descriptor descriptor;
    ext_accumulate_locks *accumulate_locks;
    union { /* of a target on this host */
        ext_counter *counters;
        ext_lane *lane; /* if it has arrivals; NULL until the first notification */
    };

    const struct ext_work *work; /* see origin/work.h */
    ext_window *window;
    ext_peer *peer;
    ext_control *control; /* NULL for a target that only messages reach */
    ext_view *memory_view, *notifications_view;
    struct ext_keys *keys; /* origin/keys.c, as are `uses` and `version_used` */
    uint64_t fences;       /* that the target is known to have finished */
    uint64_t detaches;     /* of the region tree, when the region was found */
    ext_list in_epoch;
    unsigned uses : 10;   /* these two share a word, so they are read only under the guard */
    bool unlock_sent : 1; /* an UNLOCK has gone out, and no ASK after it */
    uint8_t version_used;
    bool placed;      /* `control` is settled */
    bool loaded;      /* MPI_Win_shared_query has given out its memory, which is another rank's */
    bool unlocking;   /* an MPIX_Win_iunlock of it is pending */
    uint16_t untaken; /* origin/notice.c: notifications that the target is not known to have taken */
} ext_link;

/* A window's links. This part follows the ext_window in its block. */
typedef struct {
    /* An open-addressed table by rank. Other threads may be reading it, so one that is outgrown stays until the end;
     * the slot after a table's last leads to the one before it. */
    _Atomic(_Atomic(ext_link *) *) links;
    _Atomic(uint32_t) mask;
    uint32_t count;
    _Atomic(uint32_t) busy_count;
    uint32_t unlocking; /* links that are */
    ext_list busy;      /* the work of the links that have any */
    ext_list in_epoch;  /* links that are locked, or are targets of MPI_Win_start */
    _Atomic(ext_link *) first_links[4];
    ext_link rooms[3]; /* for this rank and two neighbours; last, since creation leaves it untouched */
} ext_origin;

EXT_INLINE ext_origin *ext_origin_of(const ext_window *window)
{
    return (ext_origin *)(window + 1);
}

void ext_origin_init(ext_window *window);
void ext_origin_destroy(ext_window *window);

/* The context's parts of this layer. */
void ext_origins_open(void);
void ext_origins_close(void);

/* ---- The table; the first two need no guard ---- */

EXT_INLINE uint32_t ext_link_home(int rank)
{
    return (uint32_t)(rank + (rank >> 6) + (rank >> 12)); /* strides of a grid spread too */
}

/* Looks in the rank's first `probes` slots. */
EXT_INLINE ext_link *ext_link_probe(const ext_window *window, int rank, uint32_t probes)
{
    const uint32_t mask = ext_origin_of(window)->mask; /* first, since it is never too large for a later table */
    _Atomic(ext_link *) *links = ext_origin_of(window)->links;
    for (uint32_t i = 0; i < probes && (!i || i <= mask); i++) {
        ext_link *link = links[(ext_link_home(rank) + i) & mask];
        if (EXT_LIKELY(!link || link->rank == rank))
            return link;
    }
    return NULL;
}

/* NULL if the window has not touched the rank. */
EXT_INLINE ext_link *ext_link_find(const ext_window *window, int rank)
{
    return ext_link_probe(window, rank, UINT32_MAX);
}

ext_link *ext_link_add(ext_window *window, int rank);

static inline ext_link *ext_link_to(ext_window *window, int rank)
{
    ext_link *link = ext_link_find(window, rank);
    return link ? link : ext_link_add(window, rank);
}

void ext_links_visit(ext_window *window, void (*each)(ext_link *link, void *argument), void *argument);

static inline ext_record ext_link_record(const ext_link *link, enum ext_record_type type)
{
    return ext_window_record(link->window, type, link->rank);
}

/* ---- Fast paths ---- */

EXT_INLINE bool ext_link_is_open(const ext_link *link, const ext_window *window, enum ext_fast_path path)
{
    return link->fast == window->generation + path;
}

/* Until the window's next generation. */
EXT_INLINE void ext_link_open(ext_link *link, const ext_window *window, enum ext_fast_path path)
{
    if (EXT_LIKELY(!window->observed && !window->broken && !window->closing))
        atomic_store_explicit(&link->fast, window->generation + path, memory_order_release);
}

EXT_INLINE void ext_link_close(ext_link *link)
{
    atomic_store_explicit(&link->fast, 0, memory_order_relaxed);
}

/* ---- What the origin knows ---- */

/* Finds out whether the target is on this host and, if it is, its control block. */
bool ext_link_place(ext_link *link);

/* Whether a target on this host has freed the window. */
bool ext_link_gone(const ext_link *link);

/* For a link that waits. A target that has freed the window locally may have used the control block again, so this asks
 * its directory anew. */
void ext_link_check_presence(ext_link *link);

static inline bool ext_link_described(const ext_link *link)
{
    return link->descriptor.version >= link->window->own.version;
}

/* Gets the descriptor that goes with this rank's version: by reading it, or by asking for it. */
bool ext_link_describe(ext_link *link);

/* Whether the target may still have an earlier binding than this rank. */
bool ext_link_behind(ext_link *link);

/* Takes a descriptor that came in a message. */
void ext_link_learn(ext_link *link, const void *descriptor);

/* For a dynamic window on this host: the target's region tree, and whether the region found last is still attached. */
ext_region_tree *ext_link_region_tree(const ext_link *link);

static inline bool ext_link_region_stands(const ext_link *link)
{
    return atomic_load_explicit(&ext_link_region_tree(link)->detaches, memory_order_acquire) == link->detaches;
}

/* Whether the target has finished the fence that this rank's accesses must follow. */
static inline bool ext_link_past_fence(ext_link *link)
{
    const ext_window *window = link->window;
    if (!window->gated || link->fences >= window->fences)
        return true;
    if (link->control)
        link->fences = atomic_load_explicit(&link->control->fences, memory_order_acquire);
    return link->fences >= window->fences;
}

/* Whether the link is a target of MPI_Win_start that has yet to post. */
static inline bool ext_link_lacks_post(const ext_link *link)
{
    const ext_window *window = link->window;
    return window->access == EXT_IN_START && !link->posts && !window->no_check && ext_listed(&link->in_epoch) &&
           !window->broken;
}

/* Whether the application can load and store the target's memory, so that its epoch must not start lazily. */
static inline bool ext_link_loadable(const ext_link *link)
{
    return link->peer == ext.self || link->loaded || link->window->common;
}

/* Whether a pending request is ending the access to the link's target. `link` is NULL if there is none yet. */
static inline bool ext_link_closing(const ext_window *window, const ext_link *link)
{
    return EXT_UNLIKELY(window->closing) && (window->closing != EXT_BY_IUNLOCK || (link && link->unlocking));
}

/* ---- Asking a target that only messages reach ---- */

/* Appends an ASK; with the second, one about the area at an address. */
void ext_link_ask(ext_link *link, unsigned flags);
void ext_link_ask_about(ext_link *link, unsigned flags, uint64_t address);

/* Whether what is sent now would take effect on arrival. */
bool ext_link_confirmed(ext_link *link);
/* Sends an ASK whose answer confirms the link, unless an answer is under way. */
void ext_link_seek_confirmation(ext_link *link);

void ext_link_answered(ext_link *link, const ext_message *answer);

#endif
