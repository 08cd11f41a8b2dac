/* A generated program: one list of steps for all ranks, with the results that the model expects.
 *
 * The list is in an order in which the steps could run one after the other. Each rank runs its own steps, and all that
 * a step may wait for comes before it or belongs to the same collective call, so a program cannot deadlock. */
#ifndef MODEL_PROGRAM_H
#define MODEL_PROGRAM_H

#include <stdio.h>

#include "layout.h"

enum { MAX_RANKS = 8, MAX_WINDOWS = 16, MAX_COMMS = 24, MAX_MEMORY = 256 * 1024, NONE = -1 };

enum flavor { FLAVOR_CREATE, FLAVOR_ALLOCATE, FLAVOR_SHARED, FLAVOR_DYNAMIC, FLAVOR_COMBINED };

enum call { CALL_PUT, CALL_GET, CALL_ACCUMULATE, CALL_GET_ACCUMULATE, CALL_FETCH_AND_OP, CALL_COMPARE_AND_SWAP, CALLS };

extern const char *const call_names[CALLS]; /* as osc_ext_ops spells them */

/* Each with the fields of the step that it uses, beside `rank` and `window`. */
enum step_kind {
    STEP_LAG,       /* value: microseconds; variant: whether inside MPI */
    STEP_SEND,      /* peer */
    STEP_RECEIVE,   /* peer */
    STEP_SPLIT,     /* value: the new communicator */
    STEP_COMM_FREE, /* value: the communicator */

    STEP_CREATE,   /* size, unit, bytes, info; variant: whether from MPI_Alloc_mem */
    STEP_COMBINE,  /* set: the handles to pass; value: seed of their order */
    STEP_FREE,     /* bytes: what the user's own memory holds afterwards */
    STEP_RETIRE,   /* bytes: what the memory holds that the next rebind gives up */
    STEP_REBIND,   /* size, unit, bytes; variant as for STEP_CREATE */
    STEP_SET_INFO, /* info */
    STEP_ATTACH,   /* offset, size */
    STEP_DETACH,   /* offset */

    STEP_FENCE, /* these have: members, asserts; peer or set where the call takes a rank or a group */
    STEP_POST,
    STEP_START,
    STEP_COMPLETE,
    STEP_WAIT,
    STEP_TEST,
    STEP_LOCK_SHARED,
    STEP_LOCK_EXCLUSIVE,
    STEP_UNLOCK,
    STEP_LOCK_ALL,
    STEP_UNLOCK_ALL,
    STEP_FLUSH,
    STEP_FLUSH_ALL,
    STEP_FLUSH_LOCAL,
    STEP_FLUSH_LOCAL_ALL,
    STEP_SYNC,

    STEP_TRANSFER,  /* peer (NONE: MPI_PROC_NULL), offset, unit, counter, transfer */
    STEP_REQUESTS,  /* completes the window's requests; variant: whether by MPI_Test */
    STEP_LOAD,      /* peer, offset, size, bytes */
    STEP_STORE,     /* the same */
    STEP_INCREMENT, /* adds 1 to each word, not atomically: peer, offset, size, unit; value: microseconds that it
                       takes; variant: whether by load and store */
    STEP_SNAPSHOT,  /* all words must be above `bytes` by one amount, at most `value`; else as STEP_INCREMENT */

    STEP_SET_COUNTERS,   /* value */
    STEP_COUNT_COUNTERS, /* peer, value */
    STEP_FLUSH_NOTIFY,   /* peer, counter */
    STEP_COUNTER,        /* counter, value; variant: enum reading */
    STEP_ARRIVALS,       /* value: how many there are to take; variant: whether by polling */
    STEP_KINDS
};

/* The first two expect the value to be there already; READ_RESET and READ_DRAIN leave the counter at zero. */
enum reading { READ_VALUE, READ_RESET, READ_WAIT, READ_REQUEST, READ_POLL, READ_DRAIN };

struct transfer {
    enum call call;
    enum op op; /* OP_REPLACE for a put, OP_NO_OP for a get */
    bool request;
    bool frees_types; /* as soon as the call has returned */
    struct layout origin, target, result;
    const uint8_t *operand; /* packed, like the next two */
    const uint8_t *compare;
    const uint8_t *fetched;
    int race; /* not 0: it races with equal operations, so only the digest of all their results is known */
};

/* Ranks are those of MPI_COMM_WORLD throughout, and offsets and sizes are in bytes. */
struct step {
    struct step *next;
    int number;
    enum step_kind kind;
    int rank, window, peer;
    unsigned members; /* the windows that `window` stands for */
    unsigned set;
    int asserts;
    bool nonblocking; /* the call is made by its twin with a request */
    int offset, size, unit;
    int counter, value, variant;
    const uint8_t *bytes;
    const char *info; /* key=value, separated by spaces */
    const struct transfer *transfer;
};

struct comm {
    unsigned ranks;
    int rank_of[MAX_RANKS];
};

struct window {
    enum flavor flavor;
    int comm;
    bool separate;
};

/* All that a program depends on beside its seed. */
struct setting {
    int ranks;
    int host_of[MAX_RANKS]; /* the lowest rank on the same host */
    bool plain;             /* MPI-3.1 alone */
    bool threads;           /* changes how the program runs, and not the program */
    bool small;             /* few rounds on little memory, for running very many programs */
};

struct program {
    struct step *steps;
    struct comm comms[MAX_COMMS]; /* the first is MPI_COMM_WORLD */
    struct window windows[MAX_WINDOWS];
    uint64_t race_digest;
};

/* The program lives in scratch memory. */
const struct program *generate(const struct setting *setting, uint64_t seed);

void print_step(FILE *file, const struct program *program, const struct step *step);

#endif
