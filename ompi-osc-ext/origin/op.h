/* An operation that no fast path took, from its call until it is finished with the origin's buffers. */
#ifndef EXT_ORIGIN_OP_H
#define EXT_ORIGIN_OP_H

#include "origin/link.h"
#include "origin/request.h"
#include "window/range.h"

enum {
    EXT_BULK = 16 * 1024 /* contiguous data from this size on is not worth copying on the way */
};

enum ext_op_list { EXT_IN_QUEUE, EXT_IN_FETCHES };

typedef struct ext_op {
    struct ext_op *next[2]; /* by enum ext_op_list */
    ext_link *link;
    ext_action action;
    uint8_t holds;   /* the queue, the list of fetches and a transfer each keep it alive */
    int32_t counter; /* or EXT_NO_COUNTER */
    int64_t displacement;
    ext_layout *layout; /* at the target; NULL: contiguous from the displacement on */
    uint64_t bytes, sent, received;
    ext_span operand, result;
    bool checked;     /* against the target's descriptor, here */
    uint8_t fault;    /* enum ext_fault: why that check refused it */
    bool has_request; /* even if `request` is not made yet */
    ext_request *request;
    ext_callback transfer;
    char small[EXT_LARGEST_ELEMENT]; /* an operand that had to be copied */
} ext_op;

void ext_ops_open(void);
void ext_ops_close(void);
size_t ext_ops_alive(void);

/* With one hold, no counter and all else zero. */
ext_op *ext_op_new(void);
void ext_op_drop(ext_op *op);

/* Starts a transfer that uses the operation's buffers: the link counts it as pending until it is done. */
ext_callback *ext_op_begin_transfer(ext_op *op);

/* The lists are circular, and known by their last operation. */
static inline ext_op *ext_ops_first(const ext_op *last, enum ext_op_list list)
{
    return last->next[list];
}

static inline void ext_ops_push(ext_op **last, enum ext_op_list list, ext_op *op)
{
    op->next[list] = *last ? (*last)->next[list] : op;
    if (*last)
        (*last)->next[list] = op;
    *last = op;
    op->holds++;
}

static inline void ext_ops_pop(ext_op **last, enum ext_op_list list)
{
    ext_op *first = ext_ops_first(*last, list);
    (*last)->next[list] = first->next[list];
    if (first == *last)
        *last = NULL;
    ext_op_drop(first);
}

/* Keeps the first error for the synchronisation that completes the link's operations. */
void ext_link_fail(ext_link *link, int error);
/* Puts a fault into words, and returns its error class. `op` may be NULL. */
int ext_link_explain(const ext_link *link, enum ext_fault fault, const ext_op *op);

/* For a mapped target. Under accumulate_ops=same_op a read meets only other reads, and so needs no lock. */
static inline ext_exclusion ext_link_exclusion(const ext_link *link, ext_action action)
{
    const bool only_reads = action.op == EXT_NO_OP && link->window->hints.of[EXT_HINT_SAME_OP];
    return (ext_exclusion){only_reads ? NULL : link->accumulate_lock, link->descriptor.domain != EXT_DOMAIN_LOCK};
}

#endif
