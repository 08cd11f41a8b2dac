/* A window at one rank: an entry in a table, with nothing in it for the ranks that it has not touched. */
#ifndef EXT_WINDOW_WINDOW_H
#define EXT_WINDOW_WINDOW_H

#include "base/report.h"
#include "transport/channel.h"
#include "window/counter.h"
#include "window/directory.h"
#include "window/family.h"
#include "window/hints.h"
#include "window/inbox.h"
#include "window/mirror.h"
#include "window/regions.h"

/* The flavour of a combined handle, beside MPI's four. */
enum { EXT_FLAVOR_COMBINED = 0 };

enum ext_access {
    EXT_NO_EPOCH,
    EXT_AFTER_FENCE, /* an operation would open a fence epoch */
    EXT_IN_FENCE,
    EXT_IN_START,
    EXT_IN_LOCK,
    EXT_IN_LOCK_ALL
};

/* The nonblocking call that is ending the access epoch, or some of its locks. See origin/pending.h. */
enum ext_closing { EXT_NOT_CLOSING, EXT_BY_IFENCE, EXT_BY_ICOMPLETE, EXT_BY_IUNLOCK };

/* See window/registry.h. */
struct ext_registry {
    ext_registration *part; /* if that is not the pool's */
    bool part_refused;
    ext_map regions; /* registrations, by their start */
    ext_block beacon;
};

typedef struct ext_window {
    /* The handle's table of attributes. It leads from the handle to here, and the core frees the window with it. */
    opal_hash_table_t attributes;

    /* What the fast paths read. */
    _Atomic(uint64_t) generation; /* goes up whenever links must be checked anew before a fast path */
    _Atomic(uint8_t) access;      /* enum ext_access */
    uint8_t flavor;
    bool observed;       /* it has the hooks of origin/event.h, and no fast paths */
    uint8_t broken;      /* enum ext_breakage; see target/breakage.h */
    uint8_t closing;     /* enum ext_closing; no fast path opens meanwhile */
    bool gated;          /* a target may not have finished the last fence, and must before it is accessed */
    atomic_bool exposed; /* between post and wait */

    /* These share a byte, so they are read only under the guard. */
    bool atomics : 1;         /* the hints allow hardware atomics */
    bool no_check : 1;        /* the open lock_all or start has MPI_MODE_NOCHECK */
    bool ending_exposure : 1; /* an MPIX_Win_iwait is pending */
    bool loads_others : 1;    /* MPI_Win_shared_query has given out another rank's memory */
    bool ever_locked : 1;     /* for the summary: by this rank or, once the barrier of its free is over, by any */

    ext_hints hints;
    int rank, ranks;
    int fortran_index; /* while a refused MPI_Win_free has hidden it from the core, else 0 */

    ompi_win_t *handle;
    ext_family *family;
    ext_id id;

    /* This rank's part. */
    ext_descriptor own;
    ext_block control, memory, counters;
    ext_inbox *inbox; /* with osc_ext_arrivals */
    ext_regions *regions;
    struct ext_registry *registry; /* NULL until something is registered */
    ext_mirror *mirrors;
    char *common; /* the start of a contiguous shared window, whose descriptors have offsets from it */
    ext_view *common_view;

    /* Synchronisation. */
    uint64_t fences;                /* finished here */
    struct ext_window *locked_with; /* the combined handle through which the open lock_all came */

    /* Of a combined handle, its members in the order of their keys; of a member, the handles that it is in. */
    struct ext_window **partners;
    int partner_count;
    int empty_locks; /* of a combined handle: open locks of ranks that are in none of its members */
} ext_window;

static inline ext_window *ext_window_of(const ompi_win_t *handle)
{
    return (ext_window *)handle->w_keyhash;
}

enum { EXT_GENERATION_STEP = 4 }; /* leaves room for enum ext_fast_path */

static inline void ext_window_close_fast_paths(ext_window *window)
{
    atomic_store_explicit(&window->generation, window->generation + EXT_GENERATION_STEP, memory_order_release);
}

static inline void ext_window_set_access(ext_window *window, enum ext_access access)
{
    atomic_store_explicit(&window->access, (uint8_t)access, memory_order_release);
}

static inline ext_control *ext_window_control(const ext_window *window)
{
    return window->control.address;
}

/* Tells origins that this rank has finished another fence. */
static inline void ext_window_count_fence(ext_window *window)
{
    atomic_store_explicit(&ext_window_control(window)->fences, ++window->fences, memory_order_release);
    if (EXT_UNLIKELY(window->registry) && window->registry->beacon.address)
        atomic_store_explicit(&((ext_beacon *)window->registry->beacon.address)->fences, window->fences,
                              memory_order_release);
}

/* Brings the counters up to date, so it is called anew for each look. */
static inline ext_counter *ext_window_counter(const ext_window *window, uint32_t index)
{
    if (window->inbox)
        ext_inbox_collect(window->inbox);
    return (ext_counter *)window->counters.address + index;
}

static inline bool ext_window_passive(const ext_window *window)
{
    return window->access >= EXT_IN_LOCK;
}

static inline ext_name ext_window_name(const ext_window *window, int rank)
{
    return ext_group_name(window->handle->w_group, rank);
}

/* -1 for a process that is not in the window's group. */
static inline int ext_window_rank_of(const ext_window *window, ext_name name)
{
    return ext_family_rank(window->family, window->handle->w_group, name);
}

/* What a target must have reached before this rank's next operation takes effect. */
static inline ext_gate ext_window_gate(const ext_window *window)
{
    return (ext_gate){.fences = (uint32_t)window->fences - !window->gated, .version = (uint32_t)window->own.version};
}

static inline bool ext_window_has_reached(const ext_window *window, ext_gate gate)
{
    return ext_reached((uint32_t)window->fences, gate.fences) &&
           ext_reached((uint32_t)window->own.version, gate.version);
}

static inline ext_record ext_window_record(const ext_window *window, enum ext_record_type type, int rank)
{
    return (ext_record){.type = type, .rank = rank, .window = window->id};
}

/* A window with the next id of its family and no memory, which nobody can find yet. It starts a block of `size` bytes,
 * whose rest is for the layers above to fill. */
ext_window *ext_window_new(size_t size, ompi_win_t *handle, ext_family *family, int flavor, const ext_hints *hints);

/* The end of a sentence that starts "the window is unusable, because". */
const char *ext_breakage_text(enum ext_breakage cause);

/* MPI_ERR_WIN for a broken window. */
static inline int ext_check_usable(const ext_window *window, const char *call)
{
    if (EXT_UNLIKELY(window->broken))
        return EXT_ERROR(MPI_ERR_WIN, "%s: the window is unusable, because %s", call,
                         ext_breakage_text(window->broken));
    return MPI_SUCCESS;
}

/* MPI_ERR_RMA_SYNC, for a call that must wait for the request which is closing the window's epoch. */
static inline int ext_refuse_while_closing(const ext_window *window, const char *call)
{
    static const char *const calls[] = {
        [EXT_BY_IFENCE] = "ifence", [EXT_BY_ICOMPLETE] = "icomplete", [EXT_BY_IUNLOCK] = "iunlock"};
    return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: an MPIX_Win_%s is not complete", call, calls[window->closing]);
}

/* Enters the window in the table and the directory. Returns an MPI error class. */
int ext_window_enter(ext_window *window);

/* Publishes `own` as the next version of this rank's descriptor, with the atomicity domain that suits it. */
void ext_window_describe(ext_window *window);

/* NULL for a window that is freed or not yet created. */
ext_window *ext_window_find(uint64_t key);
bool ext_window_was_created(ext_id id);
void ext_windows_visit(void (*each)(ext_window *window, void *argument), void *argument);

/* Undoes all but the structure itself, after its links are gone. If `peers_done` is false, memory that they may still
 * load from is kept until they are. */
void ext_window_destroy(ext_window *window, bool peers_done);

/* The context's parts of this layer. */
void ext_windows_open(void);
void ext_windows_close(void);

#endif
