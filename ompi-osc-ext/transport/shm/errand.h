/* Errands are small or scattered accesses to memory of a process on this host that we can't map. They collect in a
 * batch, which is offered in that process's mailbox. If it is polling, it runs them, which is faster than a system
 * call. If it is not, the offer is withdrawn and they are run from here by cross-memory attach. */
#ifndef EXT_TRANSPORT_SHM_ERRAND_H
#define EXT_TRANSPORT_SHM_ERRAND_H

#include "data/apply.h"
#include "transport/shm/segment.h"

enum {
    EXT_LEAST_FLOWN = 4 * 1024,      /* from here on an errand is offered at once, if its target polls */
    EXT_LEAST_UNBATCHED = 16 * 1024, /* from here on a put or get gains nothing by sharing a system call */
    EXT_LEAST_AT_ONCE = 64 * 1024    /* and from here on nothing by overlapping with the next */
};

/* The batch for one process. Zeroed, it is empty. Its memory grows with what is pending. */
typedef struct {
    char *bytes;
    size_t size, room;
    struct ext_errand_result *results;
    size_t result_count;
    struct ext_flights *flights; /* the long errands that are on offer already, which come before the batch; or NULL */
    uint64_t blocks;             /* a measure of what cross-memory attach would cost */
    atomic_bool is_taken;        /* the errands before these are being run by a thread that does not hold the guard */
    uint16_t timed_size;         /* of its latest put or get that might have gone by cross-memory attach, or 0 */
    uint32_t batches_taken;
} ext_errands;

static inline bool ext_errands_are_done(const ext_errands *batch)
{
    return !batch->size && !batch->flights;
}

/* Whether the process has polled since an offer to it was last withdrawn. */
bool ext_errands_are_served(ext_segment *owner);

/* Adds the packed bytes from `position` to `end` of an operation, whose range is checked, and runs the batch whenever
 * it is full. The operand is copied at once. The result is written by ext_errands_run at the latest. */
void ext_errands_add(ext_errands *batch, ext_segment *owner, ext_action action, ext_span target, ext_span operand,
                     ext_span result, uint64_t position, uint64_t end);

/* The same for one block, with contiguous buffers. */
void ext_errands_add_block(ext_errands *batch, ext_segment *owner, ext_action action, uintptr_t address,
                           const void *operand, void *result, size_t bytes);

/* On return the batch has taken effect. Never waits for a process that is outside MPI. */
void ext_errands_run(ext_errands *batch, ext_segment *owner);

/* So that a thread can run a batch without the guard. It moves the errands to `taken`, unless another thread is still
 * at the ones before; runs them, without the guard; and hands the memory back. */
bool ext_errands_take(ext_errands *batch, ext_errands *taken);
void ext_errands_run_taken(ext_errands *batch, ext_errands *taken, ext_segment *owner);
void ext_errands_give_back(ext_errands *batch, ext_errands *taken);
/* Waits for that other thread, which needs no guard to finish. */
void ext_errands_await_taken(const ext_errands *batch);

/* A put or get of at least EXT_LEAST_CHOSEN bytes with a contiguous buffer, at once and by the quicker way. */
void ext_errands_copy(ext_segment *owner, ext_action action, ext_span target, ext_span local, size_t bytes);

void ext_errands_destroy(ext_errands *batch);
/* Frees what all batches share. */
void ext_errands_close(void);

bool ext_errands_offered(void);

/* Runs what others offer this process, and returns the number of batches. */
int ext_errands_serve(void);

#endif
