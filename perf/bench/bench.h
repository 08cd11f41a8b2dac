/* What the cases of the two-rank benchmark share: how a case is declared, and the trial that runs it. */
#ifndef BENCH_H
#define BENCH_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { WORD = sizeof(uint64_t) };

enum flavour { ALLOCATE, CREATE, DYNAMIC, SHARED };

/* The state in which a case finds the trial's window. */
enum epoch { LOCK_ALL, FENCE, NO_EPOCH, NO_WINDOW };

/* What rank 1 does during a batch. Unless it is present, only cases in which it has no part can run. */
enum target { PRESENT, COMPUTING, SLEEPING };

/* A window with a displacement unit of 1. */
struct window {
    MPI_Win win;
    uint64_t *memory;
    MPI_Aint start; /* the displacement of the peer's memory */
};

/* One case with the arguments of the command line, from its set-up to its last batch. */
struct trial {
    int rank, peer;
    MPI_Group peer_group;
    int size;  /* bytes per operation */
    int count; /* operations, windows, regions or blocks per iteration; or threads */
    enum target target;
    enum flavour flavour;
    MPI_Info info;
    size_t bytes;   /* of each buffer */
    size_t exposed; /* `bytes`, or 0 where osc_ext_only_rank names the peer */
    struct window window;
    uint64_t *source;  /* holds the batch's pattern; an iteration adds one to its first word */
    uint64_t *scratch; /* starts as zeros */
    uint64_t batch;
    uint64_t iterations; /* of this batch */
    uint64_t total;      /* of all batches, this one included */
    bool wrong;
};

/* Both ranks call each hook. Only `run` is timed; it and `check` are required. */
struct bench_case {
    const char *name;
    enum epoch epoch;
    int stride;      /* buffers have room for this many times size x count; 0 means 1 */
    bool no_payload; /* the case does not use the buffers, so they are left small */
    bool own_values; /* the case fills the source itself */
    void (*set_up)(struct trial *t);
    void (*prepare)(struct trial *t); /* before each batch */
    void (*run)(struct trial *t);     /* t->iterations times */
    void (*check)(struct trial *t);   /* after each batch, once both ranks have run it */
    void (*tear_down)(struct trial *t);
};

/* Each list ends with a case that has no name. */
extern const struct bench_case creation_cases[], transfer_cases[], atomic_cases[], sync_cases[], datatype_cases[],
    memory_cases[], team_cases[], mpix_cases[];

/* cell.c: the case that a name with dots describes, or NULL. It lasts until the next call. */
const struct bench_case *find_cell(char *name, const struct trial *t);

/* trial.c: measures a case and prints its line. The caller sets size, count, target, flavour and info. */
bool trial_run(struct trial *t, const struct bench_case *c, const char *label);

/* absence.c: one batch while the target computes or sleeps. Returns the origin's seconds there, and 0 on the target. */
double run_in_absence(struct trial *t, const struct bench_case *c);

/* fixture.c */
void *zeroed(size_t bytes);
int window_open(const struct trial *t, struct window *w);
void window_close(const struct trial *t, struct window *w);
MPI_Aint peer_address(const struct trial *t, const void *mine);
uint64_t pattern(const struct trial *t, int rank, size_t word);
void expect(struct trial *t, bool condition);
/* Expects the peer's source as this batch left it, in every `stride`-th word of `got`. */
void expect_source(struct trial *t, const uint64_t *got, size_t stride);

/* sync.c: `count` windows with one put each, for the cases that fence them one by one or together. */
void members_open(struct trial *t);
const struct window *members(void);
void members_put(struct trial *t);
void members_check(struct trial *t);
void members_close(struct trial *t);

/* sync.c: the receiving side of every ping-pong. */
void expect_ball(struct trial *t, const uint64_t *got, uint64_t iteration);

/* Ends `text` at the first `separator`, and returns what follows it, if there is one. */
static inline char *cut(char *text, char separator)
{
    char *rest = strchr(text, separator);

    if (rest != NULL)
        *rest++ = '\0';
    return rest;
}

/* Steps over `prefix` if the text begins with it. */
static inline bool take(char **text, const char *prefix)
{
    const bool found = strncmp(*text, prefix, strlen(prefix)) == 0;

    if (found)
        *text += strlen(prefix);
    return found;
}

static inline size_t payload_words(const struct trial *t)
{
    return (size_t)t->size / WORD * (size_t)t->count;
}

/* Puts `size` bytes of the source, changed since the last call. */
static inline void put_next(struct trial *t, MPI_Aint disp, MPI_Win win)
{
    t->source[0]++;
    MPI_Put(t->source, t->size, MPI_BYTE, t->peer, disp, t->size, MPI_BYTE, win);
}

#endif
