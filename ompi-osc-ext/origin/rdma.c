/* Operations through UCX's put, get and atomics. */
#include "origin/paths.h"

#include "base/thread.h"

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
    ext_link_work(link)->unflushed = true;
    ext_ucx_put(link->peer->endpoint, link->key, address, (const void *)op->operand.address, op->bytes,
                ext_op_begin_transfer(op));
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

bool ext_op_suits_nic(const ext_op *op, uint64_t address)
{
    const ext_element *element = &ext_elements[op->action.element];

    /* Only where the elements lie may count: other operations name the same ones by other displacements and types. */
    return (element->size == 4 || element->size == 8) && element->size == element->extent &&
           ext_layout_aligned(op->layout, address, op->bytes, element->size);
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
    ext_ucx_atomic(op->link->peer->endpoint, op->link->key, call->address, code < 0 ? EXT_ATOMIC_CSWAP : code,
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
        ext_unpack(op->result, call->position, &call->result, size);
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
        ext_pack(op->operand, position, &call->operand, size);
    }
    ext_link_work(op->link)->atomics++;
    ext_op_begin_transfer(op);
    send_call(call);
    take_answer(call);
}

/* An operation's own elements are distinct, and so need no order among them. */
bool ext_op_nic_atomics(ext_op *op)
{
    enum { MOST_OVERLAPPED = 256 };
    const size_t size = ext_elements[op->action.element].size;
    ext_cursor target;

    if (op->started < op->bytes)
        ext_cursor_seek(&target, (ext_span){op->nic_address, op->layout}, op->started);
    for (; op->started < op->bytes; op->started += size) {
        if (op->link->work->atomics >= MOST_OVERLAPPED)
            return false;
        start_element(op, (uint64_t)ext_cursor_take(&target, size).offset, op->started);
    }
    return true;
}
