/* Operations through UCX's put, get and atomics. */
#include "origin/paths.h"

#include "base/thread.h"

#include <stdlib.h>

enum { MOST_OVERLAPPED = 256, LEAST_BLOCK = 1024, FEW_BLOCKS = 4 };

static bool has_large_blocks(const ext_layout *layout, uint64_t bytes)
{
    return ext_layout_coarse(layout, LEAST_BLOCK) || (layout->blocks == 1 && layout->extent == (int64_t)layout->size) ||
           (layout->blocks && layout->blocks <= FEW_BLOCKS && bytes <= layout->size * (FEW_BLOCKS / layout->blocks));
}

bool ext_op_suits_rdma(const ext_op *op)
{
    return op->bytes && !ext_is_atomic(op->action) && op->counter == EXT_NO_COUNTER && !op->on_device &&
           has_large_blocks(op->layout, op->bytes) && has_large_blocks(op->operand.layout, op->bytes) &&
           has_large_blocks(op->result.layout, op->bytes);
}

static size_t next_length(ext_cursor cursor, size_t limit)
{
    return ext_cursor_take(&cursor, limit).length;
}

/* A put or get that starts again moves the same bytes again, which does no harm. */
bool ext_op_rdma(ext_op *op)
{
    ext_link *link = op->link;
    const bool put = op->action.kind == EXT_PUT;
    ext_cursor here, there;

    ext_cursor_seek(&here, put ? op->operand : op->result, op->started);
    ext_cursor_seek(&there, (ext_span){op->address, op->layout}, op->started);
    for (size_t size; op->started < op->bytes; op->started += size) {
        if (op->holds > MOST_OVERLAPPED)
            return false;
        size = next_length(there, next_length(here, op->bytes - op->started));
        void *buffer = (void *)ext_cursor_take(&here, size).offset;
        const uint64_t address = (uint64_t)ext_cursor_take(&there, size).offset;
        if (!ext_ucx_can_use(buffer, size)) {
            op->key = NULL;
            op->started = 0;
            return true;
        }
        ext_link_work(link)->unflushed |= put;
        if (put)
            ext_ucx_put(link->peer->endpoint, op->key, address, buffer, size, ext_op_begin_transfer(op));
        else
            ext_ucx_get(link->peer->endpoint, op->key, address, buffer, size, ext_op_begin_transfer(op));
    }
    ext_op_takes(op, EXT_UCX_RMA);
    return true;
}

void ext_link_flush_rdma(ext_link *link)
{
    if (!link->work->unflushed)
        return;
    ext_op *flush = ext_op_new();
    flush->link = link;
    ext_link_work(link)->unflushed = false;
    ext_ucx_flush(link->peer->endpoint, ext_op_begin_transfer(flush));
    ext_op_drop(flush);
}

/* ---- Atomics ---- */

/* A word of 4 or 8 bytes, at the start whatever the byte order. */
typedef struct {
    _Alignas(8) char bytes[8];
} word;

/* The work on one element. An op that the device lacks is a compare-and-swap, repeated until it hits. */
typedef struct {
    ext_callback callback;
    ext_op *op;
    uint64_t address, position;
    word operand, expected, result;
    bool starting, answered;
} atomic_call;

bool ext_op_suits_nic(const ext_op *op)
{
    const ext_element *element = &ext_elements[op->action.element];

    /* Only where the elements lie may count: other operations name the same ones by other displacements and types. */
    return (element->size == 4 || element->size == 8) && element->size == element->extent &&
           ext_layout_aligned(op->layout, op->address, op->bytes, element->size);
}

/* The device's operation for an op, or -1. A read is the addition of 0. UCX's fetching and, or and xor are left alone:
 * in Debian 12's build those that the processor carries out ignore their operand. */
static int native_code(ext_action action)
{
    switch (action.op) {
    case EXT_SUM:
        return ext_elements[action.element].is_integer ? EXT_ATOMIC_ADD : -1;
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

static void send_call(atomic_call *call)
{
    const ext_op *op = call->op;
    const ext_element *element = &ext_elements[op->action.element];
    const int code = native_code(op->action);

    if (code < 0) {
        call->expected = call->result; /* the best guess: what the last try found */
        ext_reduce(op->action.op, element, &call->result, &call->operand, element->size);
    }
    call->answered = false;
    call->starting = true;
    ext_ucx_atomic(op->link->peer->endpoint, op->key, call->address, code < 0 ? EXT_ATOMIC_CSWAP : code,
                   code < 0 ? &call->expected : &call->operand, &call->result, element->size, &call->callback);
    call->starting = false;
}

static void take_answer(atomic_call *call)
{
    ext_op *op = call->op;
    const size_t size = ext_elements[op->action.element].size;

    while (call->answered && native_code(op->action) < 0 && memcmp(&call->result, &call->expected, size) != 0)
        send_call(call);
    if (!call->answered)
        return;
    if (op->action.kind == EXT_FETCH)
        ext_op_write(op, call->position, &call->result, size);
    free(call);
    ext_link_work(op->link)->atomics--;
    op->transfer.done(&op->transfer);
}

static void answered(ext_callback *callback)
{
    atomic_call *call = EXT_CONTAINER(callback, atomic_call, callback);
    call->answered = true;
    if (!call->starting)
        take_answer(call);
}

static void start_element(ext_op *op, uint64_t address, uint64_t position)
{
    const size_t size = ext_elements[op->action.element].size;
    atomic_call *call = ext_alloc(sizeof *call);

    *call = (atomic_call){.callback.done = answered, .op = op, .address = address, .position = position};
    if (op->action.op == EXT_CSWAP) {
        memcpy(&call->result, op->small, size);
        memcpy(&call->operand, op->small + size, size);
    } else if (op->action.op != EXT_NO_OP) {
        ext_op_read(op, op->operand, position, &call->operand, size);
    }
    ext_link_work(op->link)->atomics++;
    ext_op_begin_transfer(op);
    send_call(call);
    take_answer(call);
}

/* An operation's own elements are distinct, and so need no order among them. */
bool ext_op_nic_atomics(ext_op *op)
{
    const size_t size = ext_elements[op->action.element].size;
    ext_cursor target;

    if (op->started < op->bytes)
        ext_cursor_seek(&target, (ext_span){op->address, op->layout}, op->started);
    for (; op->started < op->bytes; op->started += size) {
        if (op->link->work->atomics >= MOST_OVERLAPPED)
            return false;
        start_element(op, (uint64_t)ext_cursor_take(&target, size).offset, op->started);
    }
    return true;
}
