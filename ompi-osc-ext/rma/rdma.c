/* Operations through UCX's put, get and atomics. */
#include "rma/paths.h"

#include "base/report.h"
#include "base/settings.h"

#include <stdlib.h>

void ext_op_rdma(ext_op *op, uint64_t address)
{
    ext_link *link = op->link;

    ext_count_op(EXT_UCX_RMA, op->bytes);
    if (op->action.kind == EXT_GET) {
        ext_ucx_get(link->peer->endpoint, link->key, address, (void *)op->result.address, op->bytes,
                    ext_op_begin_transfer(op));
        return;
    }
    link->unflushed = true;
    ext_ucx_put(link->peer->endpoint, link->key, address, (const void *)op->operand.address, op->bytes,
                ext_op_begin_transfer(op));
}

void ext_link_flush_rdma(ext_link *link)
{
    if (!link->unflushed)
        return;
    ext_op *flush = ext_op_new();
    flush->link = link;
    link->unflushed = false;
    ext_ucx_flush(link->peer->endpoint, ext_op_begin_transfer(flush));
    ext_op_drop(flush);
}

/* ---- Atomics ---- */

/* A word of 4 or 8 bytes, at the start whatever the byte order. */
typedef struct {
    _Alignas(8) char bytes[8];
} word;

typedef struct {
    ext_completion completion;
    bool done;
    word operand, result;
    ext_op *op; /* for one that is not waited for */
    uint64_t position;
} atomic_call;

bool ext_op_suits_nic(const ext_op *op, uint64_t address)
{
    const ext_element *element = &ext_elements[op->action.element];
    return (element->size == 4 || element->size == 8) && element->size == element->extent &&
           !((address | (op->layout ? op->layout->alignment : 0)) & (element->size - 1));
}

static void note_done(ext_completion *completion)
{
    EXT_CONTAINER(completion, atomic_call, completion)->done = true;
}

static void finish_overlapped(ext_completion *completion)
{
    atomic_call *call = EXT_CONTAINER(completion, atomic_call, completion);
    ext_op *op = call->op;
    if (op->action.kind == EXT_FETCH)
        ext_unpack(op->result, call->position, &call->result, ext_elements[op->action.element].size);
    free(call);
    if (--op->received == 0)
        op->transfer.done(&op->transfer);
}

static void start_call(const ext_op *op, uint64_t address, enum ext_atomic code, atomic_call *call)
{
    ext_ucx_atomic(op->link->peer->endpoint, op->link->key, address, code, &call->operand, &call->result,
                   ext_elements[op->action.element].size, &call->completion);
}

/* UCX does not order atomics, so waiting is what keeps MPI's order. The device answers without the target's help.
 * Only receiving goes on meanwhile: the caller is in the middle of the link's queue. */
static word call_and_wait(const ext_op *op, uint64_t address, enum ext_atomic code, word operand, word result)
{
    atomic_call call = {.completion.done = note_done, .operand = operand, .result = result};
    start_call(op, address, code, &call);
    for (unsigned turns = 0; !call.done;)
        if (!ext_channels_receive())
            ext_spin_turn(&turns);
    return call.result;
}

/* The device's operation for an op, or -1. A read is the addition of 0. UCX's fetching and, or and xor are left alone:
 * in Debian 12's build those that the processor carries out ignore their operand. */
static int native_code(ext_action action)
{
    switch (action.op) {
    case EXT_SUM:
        return ext_elements[action.element].number == EXT_INTEGER ? EXT_ATOMIC_ADD : -1;
    case EXT_NO_OP:
        return EXT_ATOMIC_ADD;
    case EXT_REPLACE:
        return EXT_ATOMIC_SWAP;
    case EXT_CSWAP:
        return EXT_ATOMIC_CSWAP;
    default:
        return -1;
    }
}

static word swap_until_done(const ext_op *op, uint64_t address, word operand)
{
    const ext_element *element = &ext_elements[op->action.element];
    for (word expected = {{0}};;) {
        word next = expected;
        ext_reduce(op->action.op, element, &next, &operand, element->size);
        const word found = call_and_wait(op, address, EXT_ATOMIC_CSWAP, expected, next);
        if (memcmp(&found, &expected, element->size) == 0)
            return found;
        expected = found;
    }
}

static void apply_element(ext_op *op, uint64_t address, uint64_t position, bool overlap)
{
    enum { MOST_OVERLAPPED = 1024 };
    const size_t size = ext_elements[op->action.element].size;
    const int code = native_code(op->action);
    word operand = {{0}}, result = {{0}};

    if (op->action.op == EXT_CSWAP) {
        memcpy(&result, op->small, size);
        memcpy(&operand, op->small + size, size);
    } else if (op->action.op != EXT_NO_OP) {
        ext_pack(op->operand, position, &operand, size);
    }
    if (overlap && op->received + op->link->pending < MOST_OVERLAPPED) {
        atomic_call *call = ext_alloc(sizeof *call);
        *call = (atomic_call){{finish_overlapped}, false, operand, result, op, position};
        op->received++;
        start_call(op, address, code, call);
        return;
    }
    result = code < 0 ? swap_until_done(op, address, operand) : call_and_wait(op, address, code, operand, result);
    if (op->action.kind == EXT_FETCH)
        ext_unpack(op->result, position, &result, size);
}

/* Here op->received counts the calls under way, and one more until all have started. */
void ext_op_nic_atomics(ext_op *op, uint64_t address)
{
    const size_t size = ext_elements[op->action.element].size;
    const bool overlap =
        !op->link->window->hints.of[EXT_HINT_ORDERING] && op->counter == EXT_NO_COUNTER && native_code(op->action) >= 0;
    ext_completion *transfer = ext_op_begin_transfer(op);
    ext_cursor target;

    ext_count_op(EXT_UCX_ATOMIC, op->bytes);
    op->received = 1;
    ext_cursor_seek(&target, (ext_span){address, op->layout}, 0);
    for (uint64_t position = 0; position < op->bytes; position += size)
        apply_element(op, (uint64_t)ext_cursor_take(&target, size).offset, position, overlap);
    if (--op->received == 0)
        transfer->done(transfer);
}
