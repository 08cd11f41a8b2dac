/* One rank's state while it runs a program, shared by the run_*.c files. */
#ifndef MODEL_RUN_H
#define MODEL_RUN_H

#include "program.h"

enum { GUARD = 64, CANARY = 0xa5, CACHED_TYPES = 12 };

/* A dynamic window's memory is a slab at a place that every rank knows, so that no addresses need to be sent. */
enum { SLAB = MAX_MEMORY + 2 * GUARD };

/* Memory between two guards of CANARY bytes. */
struct buffer {
    struct buffer *next; /* once it is retired */
    uint8_t *bytes;
    size_t size;
    const struct step *step; /* that made it */
    bool from_mpi;
};

struct cached_type {
    struct layout layout;
    MPI_Datatype type;
    int count;
};

struct run {
    const struct program *program;
    int rank;
    bool plain;
    bool threads; /* a second thread issues some operations */
    struct helper *helper;
    uint8_t *slabs;
    const MPI_Aint *slabs_of;  /* each rank's address of them */
    MPI_Comm comms[MAX_COMMS]; /* the caller sets the first, which has all ranks */
    MPI_Win wins[MAX_WINDOWS];
    uint8_t *bases[MAX_WINDOWS];
    struct buffer *memory[MAX_WINDOWS]; /* of created and dynamic windows */
    struct buffer *retired;
    struct pending *pending;
    struct twin *twins;
    const struct step *arrived[MAX_WINDOWS][MAX_RANKS]; /* the last operation of each origin that has */
    struct cached_type types[CACHED_TYPES];
    int type_count;
    uint64_t race_digest;
};

/* run.c. Runs the rank's steps; collective. */
void run_program(struct run *run);
int rank_in_window(const struct run *run, const struct step *step);
MPI_Aint displacement(const struct run *run, const struct step *step, int shift);

/* run_buffers.c. `place` is where the first guard starts, or NULL for scratch memory. */
struct buffer *buffer_new(const struct step *step, size_t size, uint8_t *place);
/* Checks the guards and the contents, then overwrites them: MPI must neither read nor write the buffer again. */
void buffer_retire(struct run *run, struct buffer *buffer, const char *what, const uint8_t *expected);
void buffers_release(struct run *run);

/* run_windows.c */
void run_window_step(struct run *run, const struct step *step);

/* run_transfers.c */
void start_transfer(struct run *run, const struct step *step);
/* Checks the operations on these windows to this peer (NONE: to any), which are now complete at the origin. */
void settle_transfers(struct run *run, unsigned windows, int peer);
void settle_requests(struct run *run, const struct step *step);
void free_types(struct run *run);
/* Takes over the operations that `other` has pending. */
void adopt_transfers(struct run *run, struct run *other);

/* run_requests.c */
void start_twin(struct run *run, const struct step *step);
/* Completes the requests that must be complete before the step `next`; all, if that is NULL. */
void settle_twins(struct run *run, const struct step *next);

/* run_threads.c. Each of the rank's steps is offered before it runs. The second thread works until the rank's next step
 * that is no operation. */
bool helper_takes(struct run *run, const struct step *step);
void join_helper(struct run *run);

#endif
