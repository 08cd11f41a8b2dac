/* Errands are small or scattered accesses to memory of a process on this host that we can't map. They collect in a
 * batch, which is offered in that process's mailbox. If it is polling, it runs them, which is faster than a system
 * call. If it is not, the offer is withdrawn and they are run from here by cross-memory attach. */
#ifndef EXT_TRANSPORT_SHM_ERRAND_H
#define EXT_TRANSPORT_SHM_ERRAND_H

#include "data/apply.h"
#include "transport/shm/segment.h"

/* The batch for one process. Zeroed, it is empty. Its memory grows with what is pending. */
typedef struct {
    char *bytes;
    size_t size, room;
    struct ext_errand_result *results;
    size_t result_count;
    uint64_t blocks;      /* a measure of what cross-memory attach would cost */
    atomic_bool is_taken; /* the errands before these are being run by a thread that does not hold the guard */
    uint32_t batches_taken;
} ext_errands;

/* Adds the packed bytes from `position` to `end` of an operation, whose range is checked, and runs the batch whenever
 * it is full. The operand is copied at once. The result is written by ext_errands_run at the latest. */
void ext_errands_add(ext_errands *batch, ext_segment *owner, ext_action action, ext_span target, ext_span operand,
                     ext_span result, uint64_t position, uint64_t end);

/* The same for a block of up to a page, with contiguous buffers. */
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

/* A large put or get by cross-memory attach. A target that is polling does half of it, from its side. */
void ext_errands_share_copy(ext_segment *owner, uintptr_t remote, char *local, size_t bytes, bool put);

void ext_errands_destroy(ext_errands *batch);
/* Frees what all batches share. */
void ext_errands_close(void);

bool ext_errands_offered(void);

/* Runs what others offer this process, and returns the number of batches. */
int ext_errands_serve(void);

#endif
