/* A completion is the unfinished part of a call: a list of stages, and how far it has got. Its step never waits, and
 * all that it needs to go on is in the object. So it can be left and resumed, and others can read what it waits for.
 *
 * A call checks its arguments, starts a completion, lists the links that it works on, and awaits it. A stage for each
 * link is taken on all of them before the next stage, so that waits overlap and each peer gets one packet. */
#ifndef EXT_ORIGIN_COMPLETION_H
#define EXT_ORIGIN_COMPLETION_H

#include "origin/event.h"
#include "origin/link.h"

typedef struct ext_completion ext_completion;

/* One function is set, or in the last of a list neither. It returns true when done, or else is called again later. */
typedef struct {
    bool (*each)(ext_completion *completion, ext_link *link);
    bool (*once)(ext_completion *completion);
} ext_stage;

#define EXT_END_OF_STAGES                                                                                              \
    {                                                                                                                  \
        0                                                                                                              \
    }

enum ext_awaited {
    EXT_AWAITS_NOTHING,
    EXT_AWAITS_OPERATIONS, /* that they start at `rank`, or take effect */
    EXT_AWAITS_LOCK,       /* on `rank` */
    EXT_AWAITS_POST,       /* from `rank` */
    EXT_AWAITS_GATE,       /* that `rank` creates the window, finishes a fence or reaches this rank's version */
    EXT_AWAITS_SIGNAL,     /* from `rank`, in a barrier or a broadcast */
    EXT_AWAITS_COMPLETES,  /* from the origins of a post */
    EXT_AWAITS_COUNTER,    /* whose index is `rank` */
    EXT_AWAITS_ARRIVAL,    /* from any rank */
    EXT_AWAITS_TRANSPORT   /* that packets leave, that a peer is found, or that UCX finishes */
};

/* Such as "waiting for a lock". */
const char *ext_awaited_text(enum ext_awaited what);

/* Why a stage is not done. */
typedef struct {
    enum ext_awaited what;
    int rank;
    ext_window *window;
} ext_obstacle;

struct ext_completion {
    ext_sync sync;
    int error; /* the first */

    /* The rest is private to this folder. */
    const ext_stage *stage, *sequel;
    size_t at;          /* the link that the stage is at */
    uint8_t phase;      /* 0 when a stage is first called for a link; then the stage's own, as are: */
    bool skips_renewed; /* a link whose work is no longer the one in its ext_link_mark takes no more stages */
    uint32_t marks[2];  /* counts that it waits for, so that other threads' operations can't keep it going */
    ext_obstacle obstacle;
    ext_link **links; /* its own list, because other threads run while it waits */
    size_t count, capacity;
    ext_link *first_links[8];
};

static inline void ext_completion_start(ext_completion *completion, ext_sync sync, const ext_stage *stages)
{
    completion->sync = sync;
    completion->error = MPI_SUCCESS;
    completion->stage = stages;
    completion->sequel = NULL;
    completion->skips_renewed = false;
    completion->at = completion->count = completion->phase = 0;
    completion->links = completion->first_links;
    completion->capacity = EXT_LENGTH(completion->first_links);
}

void ext_completion_add(ext_completion *completion, ext_link *link);
void ext_completion_add_busy(ext_completion *completion, ext_window *window);
void ext_completion_add_in_epoch(ext_completion *completion, ext_window *window);
/* Those to the ranks whose memory the application can load and store: for a contiguous shared window, all. */
void ext_completion_add_loadable(ext_completion *completion, ext_window *window);

static inline void ext_completion_drop_links(ext_completion *completion)
{
    completion->count = 0;
}

/* Before the first step. */
void ext_completion_drop_unlocking(ext_completion *completion);

/* A link's work as it was at the call, for the nonblocking calls that others on the same link may follow. */
typedef struct {
    uint32_t serial, queued;
} ext_link_mark;

/* Once the links are listed. */
void ext_completion_mark_links(ext_completion *completion);

/* Of the link that the stage is at. */
ext_link_mark ext_completion_link_mark(const ext_completion *completion);

/* Whether that link has been idle since, or has come to seek another lock. */
bool ext_completion_link_renewed(const ext_completion *completion);

static inline void ext_completion_fail(ext_completion *completion, int error)
{
    if (!completion->error)
        completion->error = error;
}

/* Before the first step: takes other stages if `holds` is true of every link. */
EXT_INLINE void ext_completion_shorten(ext_completion *completion, bool (*holds)(const ext_link *link),
                                       const ext_stage *stages)
{
    for (size_t i = 0; i < completion->count; i++)
        if (!holds(completion->links[i]))
            return;
    completion->stage = stages;
}

/* For a stage that takes the links in the order in which they get ready: hands `take` those that `is_ready`, and that
 * it has not had yet. A peer's links go together. True once it has had all. */
bool ext_completion_take_ready(ext_completion *completion, bool (*is_ready)(ext_completion *completion, ext_link *link),
                               void (*take)(ext_link *const *links, size_t count));

/* For a call that closes an epoch, once its links are listed: the hook for its EXT_ENTERING, after the results. */
void ext_completion_enter_closing(ext_completion *completion);

/* Takes the stages that can be taken now. True once all are done. */
bool ext_completion_step(ext_completion *completion);

/* Frees what it holds, and returns its error class. */
int ext_completion_end(ext_completion *completion);

/* The one way to wait: steps and drives progress in turns, and then ends the completion. */
int ext_await(ext_completion *completion);

/* The same for one stage on one link. */
int ext_await_link(enum ext_sync_name name, ext_link *link, bool (*each)(ext_completion *completion, ext_link *link));

/* What a stage returns when it is not done. */
static inline bool ext_blocked(ext_completion *completion, enum ext_awaited what, ext_window *window, int rank)
{
    completion->obstacle = (ext_obstacle){what, rank, window};
    return false;
}

static inline bool ext_blocked_on(ext_completion *completion, enum ext_awaited what, const ext_link *link)
{
    return ext_blocked(completion, what, link->window, link->rank);
}

/* What the last step was blocked by. Operations that wait for a lock or a post count as that. */
ext_obstacle ext_completion_obstacle(const ext_completion *completion);
/* What the link's operations wait for. */
ext_obstacle ext_link_obstacle(ext_link *link);

#endif
