/* An operation that no fast path took, from its call until it is finished with the origin's buffers. */
#ifndef EXT_ORIGIN_OP_H
#define EXT_ORIGIN_OP_H

#include "base/thread.h"
#include "data/device.h"
#include "origin/event.h"
#include "origin/request.h"
#include "origin/work.h"
#include "window/range.h"

enum {
    EXT_BULK = 16 * 1024 /* contiguous data from this size on is not worth copying on the way */
};

enum ext_op_place { EXT_IN_QUEUE, EXT_IN_FETCHES };

typedef struct ext_op {
    struct ext_op *next[2]; /* by enum ext_op_place */
    ext_link *link;
    ext_action action;
    uint16_t holds;  /* the queue, the list of fetches and each transfer keep it alive */
    int32_t counter; /* or EXT_NO_COUNTER */
    int64_t displacement;
    ext_layout *layout;                /* at the target; NULL: contiguous from the displacement on */
    uint64_t bytes, started, received; /* in all; handed to a path that takes them in parts; of the result */
    uint64_t address;                  /* of the displacement at the target, for UCX's one-sided calls; with */
    ext_key *key;                      /* this, once they have taken it */
    uint32_t looks;                    /* these three are for origin/keys.c */
    bool counted, has_asked;
    bool on_device; /* operand or result may be, so only the two functions below touch them */
    bool in_call;   /* it is being started by its own call, and not from the queue */
    bool admitted;  /* see origin/notice.h */
    ext_span operand, result;
    bool checked;     /* against the target's descriptor, here */
    uint8_t fault;    /* enum ext_fault: why that check refused it */
    bool owns_error;  /* a fault after its call goes to its request, and not to the link; as */
    uint8_t error;    /* this class */
    bool has_request; /* even if `request` is not made yet */
    ext_request *request;
    uint8_t call;    /* enum ext_call_name */
    uint64_t serial; /* set by report/check/issue.c */
    ext_callback transfer;
    char small[EXT_LARGEST_ELEMENT]; /* an operand that had to be copied */
} ext_op;

void ext_ops_open(void);
void ext_ops_close(void);
size_t ext_ops_alive(void);

/* A put of nothing, with one hold and no counter. */
ext_op *ext_op_new(void);
void ext_op_drop(ext_op *op);

/* Counts the operation for the path that it takes. */
static inline void ext_op_takes(ext_op *op, enum ext_path path)
{
    ext_count_op(path, op->bytes);
    EXT_ON(op->link->window, start, op, path);
}

/* Starts a transfer that uses the operation's buffers: the link counts it until it is done. */
ext_callback *ext_op_begin_transfer(ext_op *op);

static inline void ext_op_read(const ext_op *op, ext_span operand, uint64_t position, void *packed, size_t bytes)
{
    if (EXT_UNLIKELY(op->on_device))
        ext_device_pack(operand, position, packed, bytes);
    else
        ext_pack(operand, position, packed, bytes);
}

static inline void ext_op_write(const ext_op *op, uint64_t position, const void *packed, size_t bytes)
{
    if (EXT_UNLIKELY(op->on_device))
        ext_device_unpack(op->result, position, packed, bytes);
    else
        ext_unpack(op->result, position, packed, bytes);
}

static inline ext_op *ext_ops_first(const ext_op_list *list, enum ext_op_place place)
{
    return list->last ? list->last->next[place] : NULL;
}

static inline void ext_ops_push(ext_op_list *list, enum ext_op_place place, ext_op *op)
{
    op->next[place] = list->last ? list->last->next[place] : op;
    if (list->last)
        list->last->next[place] = op;
    list->last = op;
    list->tally.begun++;
    op->holds++;
}

static inline void ext_ops_pop(ext_op_list *list, enum ext_op_place place)
{
    ext_op *first = list->last->next[place];
    list->last->next[place] = first->next[place];
    if (first == list->last)
        list->last = NULL;
    list->tally.ended++;
    EXT_ASSERT(!list->last == (list->tally.begun == list->tally.ended));
    ext_op_drop(first);
}

/* For a mapped target, whose span has the address here. Under accumulate_ops=same_op a read meets only other reads, and
 * so needs no lock. */
EXT_INLINE ext_exclusion ext_link_exclusion(const ext_link *link, ext_action action, ext_span target, uint64_t bytes)
{
    if (!ext_is_atomic(action))
        return (ext_exclusion){0};
    const bool only_reads = action.op == EXT_NO_OP && link->window->hints.of[EXT_HINT_SAME_OP];
    if (link->base)
        target.address += link->descriptor.address - (uintptr_t)link->base;
    return ext_exclusion_over(only_reads ? NULL : link->accumulate_locks, link->descriptor.domain != EXT_DOMAIN_LOCK,
                              target, bytes);
}

#endif
