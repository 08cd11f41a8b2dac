/* The hooks through which the separate model, the summary and the log follow what a window does. There is one for each
 * kind of event: an operation, a synchronisation call, a wait. Only a window that is `observed` has them. That one
 * switch also keeps its fast paths closed, so they need no hook and other windows pay nothing. */
#ifndef EXT_ORIGIN_EVENT_H
#define EXT_ORIGIN_EVENT_H

#include "window/window.h"

struct ext_call;
struct ext_completion;
struct ext_link;

/* The calls that synchronise, or may wait. */
enum ext_sync_name {
    EXT_SYNC_FENCE,
    EXT_SYNC_POST,
    EXT_SYNC_START,
    EXT_SYNC_COMPLETE,
    EXT_SYNC_WAIT,
    EXT_SYNC_TEST,
    EXT_SYNC_LOCK,
    EXT_SYNC_UNLOCK,
    EXT_SYNC_LOCK_ALL,
    EXT_SYNC_UNLOCK_ALL,
    EXT_SYNC_FLUSH,
    EXT_SYNC_FLUSH_LOCAL,
    EXT_SYNC_FLUSH_ALL,
    EXT_SYNC_FLUSH_LOCAL_ALL,
    EXT_SYNC_MEMORY, /* MPI_Win_sync */
    EXT_SYNC_FLUSH_NOTIFY,
    EXT_SYNC_READ_COUNTER,
    EXT_SYNC_AWAIT_COUNTER,
    EXT_SYNC_THRESHOLD,
    EXT_SYNC_NEXT_ARRIVAL,
    EXT_SYNC_COUNT_COUNTERS,
    EXT_SYNC_SET_COUNTERS,
    EXT_SYNC_SET_INFO,
    EXT_SYNC_QUERY,
    EXT_SYNC_CREATE,
    EXT_SYNC_COMBINE,
    EXT_SYNC_FREE,
    EXT_SYNC_OPERATION, /* one that waits for earlier ones */
    EXT_SYNC_RETURN,    /* any call, which sends what it owes before it returns */
    EXT_SYNC_NAMES
};

/* As the user knows it, such as "MPI_Win_fence". */
const char *ext_sync_text(enum ext_sync_name name);

enum { EXT_ALL_RANKS = -1 };

/* Such a call, as the application made it. */
typedef struct {
    enum ext_sync_name name;
    ext_window *set; /* a window, a combined handle, or NULL */
    int rank;        /* in `set`, or EXT_ALL_RANKS */
    int assertion;
    bool exclusive;
    bool nonblocking; /* it is the twin with a request */
    ompi_group_t *group;
} ext_sync;

/* The same as ext_sync_text, but tells the twins apart. */
const char *ext_sync_call(ext_sync sync) __attribute__((pure));

enum ext_moment {
    /* The call is accepted, and no other rank can tell yet. Where it closes an epoch, other than by MPI_Win_complete,
     * the results of that epoch's operations are in their buffers. */
    EXT_ENTERING,
    EXT_WAITING, /* of a wait only: now and then while it lasts */
    EXT_LEAVING  /* the call has had all of its effect */
};

/* Any function may be NULL. They are called with the guard held. */
typedef struct {
    bool all_windows; /* makes every window observed */
    /* After an operation has been accepted. */
    void (*operation)(const struct ext_link *link, const struct ext_call *call);
    /* For each member of the call's set that has the call's rank, which is `rank` there. */
    void (*sync)(ext_window *window, int rank, const ext_sync *sync, enum ext_moment moment);
    /* A wait that lasts has the moments EXT_WAITING and EXT_LEAVING even if its window is not observed. */
    void (*wait)(const struct ext_completion *completion, enum ext_moment moment, uint64_t waited_ns);
} ext_observer;

void ext_observers_open(void);
void ext_observers_close(void);

/* Before the first window. */
void ext_observe(const ext_observer *observer);
bool ext_observes_all_windows(void);

void ext_report_operation(const struct ext_link *link, const struct ext_call *call);
void ext_report_sync(const ext_sync *sync, enum ext_moment moment);
void ext_report_wait(const struct ext_completion *completion, enum ext_moment moment, uint64_t waited_ns);

static inline bool ext_sync_observed(const ext_sync *sync)
{
    return EXT_UNLIKELY(sync->set && sync->set->observed);
}

static inline void ext_on_sync(const ext_sync *sync, enum ext_moment moment)
{
    if (ext_sync_observed(sync))
        ext_report_sync(sync, moment);
}

#endif
