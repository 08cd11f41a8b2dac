/* Barriers over a window's group. window/rounds.h says who signals whom. */
#ifndef EXT_TARGET_BARRIER_H
#define EXT_TARGET_BARRIER_H

#include "origin/completion.h"
#include "target/target.h"
#include "window/rounds.h"

/* What a creation that communicates collects. */
struct ext_gathering {
    uint64_t values[2][32][2]; /* by parity and round */
    bool announced;
    ext_descriptor announcement;
};

enum ext_barrier_cargo {
    EXT_NO_CARGO,
    EXT_DESCRIPTOR_FIRST, /* the first round's signal has the descriptor, if it is new */
    EXT_DESCRIPTOR_ALL,   /* every round's has */
    EXT_SUFFIX_SUM,       /* values[0] becomes its sum over the ranks from this one on; needs `gathering` */
    EXT_OR_OF_VALUES      /* both become their or over all ranks; needs `gathering` */
};

/* A completion with a barrier among its stages. The barrier is over its set. */
typedef struct {
    ext_completion completion;
    enum ext_barrier_call call;
    enum ext_barrier_cargo cargo;
    unsigned votes;   /* this rank's, of up to six bits; in the end, the or of all ranks' */
    uint64_t *values; /* two, for the cargoes that have them */

    /* The barrier's own. */
    uint8_t round;
    bool begun;          /* this round */
    uint16_t steps;      /* that it has been waiting for */
    ext_peer *signalled; /* in it, or NULL */
    uint32_t packets;    /* to it, with the signal */
} ext_barrier;

static inline void ext_barrier_start(ext_barrier *barrier, ext_sync sync, const ext_stage *stages,
                                     enum ext_barrier_call call, enum ext_barrier_cargo cargo)
{
    ext_completion_start(&barrier->completion, sync, stages);
    barrier->call = call;
    barrier->cargo = cargo;
    barrier->votes = barrier->round = 0;
    barrier->begun = false;
}

/* The stage. It ends at once if the window is broken. */
bool ext_stage_barrier(ext_completion *completion);

/* Awaits a barrier by itself, and returns the or of the votes. */
unsigned ext_pass_barrier(ext_window *window, enum ext_sync_name name, enum ext_barrier_call call, unsigned votes,
                          enum ext_barrier_cargo cargo, uint64_t values[2]);

/* The call of the barriers in the window's creation, or 0 if it has none. */
enum ext_barrier_call ext_creation_barrier(const ext_window *window);

/* Whether another rank has entered a barrier that this one has not. */
static inline bool ext_barrier_is_awaited(const ext_window *window)
{
    const ext_target *target = ext_target_of(window);
    return target->signals[target->odd].call;
}

/* Breaks the window if this rank has passed a fence without the barrier that others have entered for it. */
void ext_barrier_check_not_passed(ext_window *window);

/* Whether this rank signals that one in some round, so that earlier records reach it before its barrier ends. */
static inline bool ext_barrier_signals(const ext_window *window, int rank)
{
    return ext_rounds_signal(ext_rounds_of(window), window, rank);
}

/* Hands the descriptor of rank `root` down a binomial tree, and waits for that; needs `gathering`. */
void ext_announce(ext_window *window, int root);

/* Appends a record, with this rank's descriptor as its data unless the peer can read that itself. */
void ext_append_described(const ext_window *window, ext_peer *peer, ext_record head);

/* Handlers. */
void ext_barrier_signalled(ext_window *window, const ext_message *signal);
void ext_announced(ext_window *window, const ext_message *announcement);

#endif
