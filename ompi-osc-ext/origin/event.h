/* The hooks through which the separate model and the reports follow what a window does. There is one for each kind of
 * event. Only a window that is `observed` has them. That one switch also keeps its fast paths closed, so they need no
 * hook and other windows pay nothing. */
#ifndef EXT_ORIGIN_EVENT_H
#define EXT_ORIGIN_EVENT_H

#include "window/window.h"

struct ext_call;
struct ext_completion;
struct ext_op;
struct ext_request;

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
    bool resets;      /* the counter */
    int counter;
    union {
        ompi_group_t *group;
        /* That the counter is to reach. At EXT_LEAVING of other calls: the value read, or an arrival's source or -1. */
        int64_t value;
    };
} ext_sync;

/* The same as ext_sync_text, but tells the twins apart. */
const char *ext_sync_call(ext_sync sync) __attribute__((pure));

enum ext_moment {
    /* The call is accepted, and no other rank can tell yet. Where it closes an epoch, other than by MPI_Win_complete,
     * the results of that epoch's operations are in their buffers. */
    EXT_ENTERING,
    EXT_WAITING, /* of a wait only: now and then while it lasts, and when its obstacle has changed */
    EXT_LEAVING  /* the call has had all of its effect */
};

/* A part of an operation, as the target's own process applies it. */
typedef struct {
    ext_peer *origin;
    ext_action action;
    ext_span target;
    uint64_t position, bytes, total; /* packed: where the part starts, its size, and that of the operation */
    bool notifies;
} ext_visit;

enum ext_request_event { EXT_REQUEST_MADE, EXT_REQUEST_COMPLETE, EXT_REQUEST_FREED };

/* Any function may be NULL. They are called with the guard held. */
typedef struct {
    bool all_windows; /* makes every window observed */
    /* When a window or a combined handle has been made, and before it goes. */
    void (*life)(ext_window *window, enum ext_moment moment);
    /* Memory has become this rank's part or one of its regions; or, with a size of 0, has ceased to be. */
    void (*memory)(ext_window *window, uintptr_t start, size_t size);
    /* Before an operation's call is checked. Only this hook, and that of the end of a blocking call on a plain window,
     * may let go of the guard. */
    void (*call)(void);
    /* Round the submission of an operation, which may refuse it. A bare notification's call has no datatypes. */
    void (*operation)(struct ext_op *op, const struct ext_call *call, enum ext_moment moment);
    /* The operation takes a path, in its call or later. If that is by message, its first record follows. */
    void (*start)(struct ext_op *op, enum ext_path path);
    /* Round the writing of a part of a result, and round a visit. Only under osc_ext_check, which leaves no path but
     * messages and a rank's own memory, do these two see all. */
    void (*result)(const struct ext_op *op, uint64_t position, uint64_t bytes, enum ext_moment moment);
    void (*visit)(ext_window *window, const ext_visit *visit, enum ext_moment moment);
    void (*request)(struct ext_request *request, enum ext_request_event event);
    /* Before a SIGNAL, POST, COMPLETE or UNLOCK is appended, or a lock on this host is released in place of that. */
    void (*sending)(ext_window *window, ext_peer *to, enum ext_record_type type);
    /* A record has taken effect. A WORD has no window, and comes even if none is observed. */
    void (*record)(ext_window *window, ext_peer *from, const ext_message *message);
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

/* Calls a hook of each observer that has it. */
#define EXT_REPORT(hook, ...)                                                                                          \
    for (const ext_observer *const *observer = ext_observers(); *observer; observer++)                                 \
        if ((*observer)->hook)                                                                                         \
    (*observer)->hook(__VA_ARGS__)

/* The same if the window is observed. */
#define EXT_ON(window, hook, ...)                                                                                      \
    do {                                                                                                               \
        if (EXT_UNLIKELY((window)->observed))                                                                          \
            EXT_REPORT(hook, __VA_ARGS__);                                                                             \
    } while (0)

/* Up to a NULL. */
const ext_observer *const *ext_observers(void) __attribute__((cold));

/* Appends a WORD, and returns where its data goes. */
static inline void *ext_append_word(ext_peer *peer, enum ext_word word, size_t size)
{
    return ext_channel_append(peer, &(ext_record){.type = EXT_WORD, .call = word, .data_size = (uint32_t)size}, NULL);
}

static inline bool ext_is_word(const ext_message *message, enum ext_word word)
{
    return message->head.type == EXT_WORD && message->head.call == word;
}

void ext_report_sync(const ext_sync *sync, enum ext_moment moment);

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
