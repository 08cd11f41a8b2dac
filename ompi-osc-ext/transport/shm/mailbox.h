/* What errand.c and flight.c, which make errands, share with mailbox.c, which gets them run. Nothing else includes it.
 */
#ifndef EXT_TRANSPORT_SHM_MAILBOX_H
#define EXT_TRANSPORT_SHM_MAILBOX_H

#include "base/report.h"
#include "base/thread.h"
#include "transport/shm/cma.h"
#include "transport/shm/errand.h"

enum {
    MOST_NODES = 255,
    MOST_PLACES = 3072,
    MOST_BYTES = 24 * 1024,
    MOST_FETCHED = 16 * 1024, /* with both operand and result */
    MOST_JOINED = 64,         /* errands in one system call */
    FIRST_LINE = 64 - 8       /* the bytes that share the polled cache line */
};

/* Followed by its target, its operand and room for its result, each padded to 8. The target is an address or, if there
 * are nodes, a root with runs and lists, and their places. One word's errand fits one line. */
typedef struct {
    ext_action action;
    uint8_t node_count;
    uint16_t place_count, bytes;
} errand;

struct ext_errand_result {
    void *to;
    uint32_t at, bytes;
};

/* An operation, and the packed bytes of it that are left. */
typedef struct {
    ext_action action;
    ext_span target, operand, result;
    uint64_t position, end;
} remainder_of_op;

/* An errand that has been added. Its result passes through `result` if it is to be scattered. */
typedef struct {
    uint64_t position;
    size_t bytes;
    const char *result;
} portion;

/* What a thread's batches share. Pages of it that are never used take no memory. */
struct ext_errand_space {
    ext_errands spare; /* the memory of a large batch that has run, or the small one of the batch that took it */
    ext_node nodes[MOST_NODES];
    int32_t places[MOST_PLACES];
    struct iovec here[MOST_JOINED], there[MOST_JOINED];
    _Alignas(max_align_t) char values[MOST_BYTES]; /* a target's, while they are combined here */
};

_Static_assert(sizeof(errand) + MOST_NODES * sizeof(ext_node) + MOST_PLACES * sizeof(int32_t) + 2 * MOST_FETCHED <=
                   EXT_MAILBOX_SIZE,
               "the largest errand fits a mailbox");

static inline struct ext_errand_space *space(void)
{
    ext_thread *me = ext_me();
    if (EXT_UNLIKELY(!me->errand_space)) {
        me->errand_space = ext_alloc(sizeof *me->errand_space);
        me->errand_space->spare = (ext_errands){0};
    }
    return me->errand_space;
}

typedef struct {
    char *target, *operand, *result, *end;
} errand_parts;

EXT_INLINE size_t target_size(const errand *head)
{
    return head->node_count ? head->node_count * sizeof(ext_node) + ext_round_up(head->place_count * sizeof(int32_t), 8)
                            : sizeof(uintptr_t);
}

EXT_INLINE size_t operand_size(const errand *head)
{
    return ext_round_up(ext_operand_size(head->action, head->bytes), 8);
}

EXT_INLINE size_t result_size(const errand *head)
{
    return ext_has_result(head->action) ? ext_round_up(head->bytes, 8) : 0;
}

EXT_INLINE errand_parts parts_of(const errand *head, char *at)
{
    errand_parts parts = {.target = at + sizeof *head};
    parts.operand = parts.target + target_size(head);
    parts.result = parts.operand + operand_size(head);
    parts.end = parts.result + result_size(head);
    return parts;
}

/* Adds one errand for the start of what is left of an operation, of at most `most` bytes. */
portion ext_errands_add_portion(ext_errands *batch, ext_segment *owner, remainder_of_op *op, size_t most);

/* Runs an operation as flights. If `may_stay`, the last of them may still be on offer on return. Where others have
 * the mailboxes, a rest of the operation is left. */
void ext_flights_stream(ext_errands *batch, ext_segment *owner, remainder_of_op *op, bool may_stay);

/* On return the batch's flights, and whatever another thread has taken from it, have taken effect. */
void ext_flights_land(ext_errands *batch, ext_segment *owner);

/* Takes the first free mailbox from number `first` on. NULL if others have them all. */
ext_mailbox *ext_mailbox_take(ext_header *header, int first);
void ext_mailbox_give(ext_mailbox *box);
/* Whether the target has yet to take up an offer. */
bool ext_mailbox_is_offered(ext_mailbox *box);

/* The two halves of a run. The first returns `box` if the batch is on offer there, and else NULL. The second takes what
 * it returned. After that the batch has taken effect and is empty. */
ext_mailbox *ext_mailbox_offer(const ext_errands *batch, ext_header *owner, ext_mailbox *box);
void ext_mailbox_finish(ext_errands *batch, ext_segment *owner, ext_mailbox *box);

/* Copies a block by cross-memory attach. A target that is polling does half of a large one, from its side. */
void ext_mailbox_share_copy(ext_segment *owner, uintptr_t remote, char *local, size_t bytes, bool put);

#endif
