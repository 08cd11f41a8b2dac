/* The life of operations. */
#include "origin/op.h"

#include "base/report.h"

#include <stdlib.h>

enum { MOST_SPARES = 1024 };

struct ext_ops {
    size_t alive;
    ext_op *spares;
    size_t spare_count;
};

void ext_ops_open(void)
{
    ext.ops = ext_zalloc(sizeof *ext.ops);
}

size_t ext_ops_alive(void)
{
    return ext.ops->alive;
}

ext_op *ext_op_new(void)
{
    ext_op *op = ext.ops->spares;
    if (op) {
        ext.ops->spares = op->next[0];
        ext.ops->spare_count--;
    } else {
        op = ext_alloc(sizeof *op);
    }
    /* Field by field: clearing the whole would be a string instruction, which is slow to start. */
    op->holds = 1;
    op->counter = EXT_NO_COUNTER;
    op->layout = NULL;
    op->action = (ext_action){.kind = EXT_PUT};
    op->displacement = 0;
    op->bytes = op->started = op->received = 0;
    op->operand = op->result = (ext_span){0};
    op->checked = op->has_request = op->in_call = op->counted = op->has_asked = op->on_device = op->admitted = false;
    op->key = NULL;
    op->fault = EXT_NO_FAULT;
    op->owns_error = false;
    op->error = MPI_SUCCESS;
    op->request = NULL;
    ext.ops->alive++;
    return op;
}

void ext_op_drop(ext_op *op)
{
    if (--op->holds)
        return;
    if (op->request)
        ext_request_conclude(op->request, op->owns_error && op->link->window->broken ? MPI_ERR_WIN : op->error);
    ext_layout_release(op->layout);
    ext_layout_release(op->operand.layout);
    ext_layout_release(op->result.layout);
    ext.ops->alive--;
    if (ext.ops->spare_count == MOST_SPARES) {
        free(op);
        return;
    }
    op->next[0] = ext.ops->spares;
    ext.ops->spares = op;
    ext.ops->spare_count++;
}

void ext_ops_close(void)
{
    for (; ext.ops->spares; ext.ops->spare_count--) {
        ext_op *next = ext.ops->spares->next[0];
        free(ext.ops->spares);
        ext.ops->spares = next;
    }
    free(ext.ops);
}

static void end_transfer(ext_callback *transfer)
{
    ext_op *op = EXT_CONTAINER(transfer, ext_op, transfer);
    ext_link_work(op->link)->transfers--;
    ext_op_drop(op);
}

ext_callback *ext_op_begin_transfer(ext_op *op)
{
    op->holds++;
    ext_link_work(op->link)->transfers++;
    op->transfer.done = end_transfer;
    return &op->transfer;
}
