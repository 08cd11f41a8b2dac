/* The life of operations, and their errors. */
#include "origin/op.h"

#include "base/report.h"

#include <inttypes.h>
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
    op->bytes = op->sent = op->received = 0;
    op->operand = op->result = (ext_span){0};
    op->checked = op->has_request = false;
    op->fault = EXT_NO_FAULT;
    op->request = NULL;
    ext.ops->alive++;
    return op;
}

void ext_op_drop(ext_op *op)
{
    if (--op->holds)
        return;
    if (op->request)
        ext_request_complete(op->request);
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
    ext_link_work(op->link)->pending--;
    ext_op_drop(op);
}

ext_callback *ext_op_begin_transfer(ext_op *op)
{
    op->holds++;
    ext_link_work(op->link)->pending++;
    op->transfer.done = end_transfer;
    return &op->transfer;
}

void ext_link_fail(ext_link *link, int error)
{
    if (!link->work->error)
        ext_link_work(link)->error = (uint8_t)error;
}

int ext_link_explain(const ext_link *link, enum ext_fault fault, const ext_op *op)
{
    if (fault == EXT_FAULT_SIZE)
        return EXT_ERROR(MPI_ERR_SIZE, "despite same_size, rank %d gave the window another size", link->rank);
    if (fault == EXT_FAULT_UNIT)
        return EXT_ERROR(MPI_ERR_DISP, "despite same_disp_unit, rank %d gave the window another unit", link->rank);
    if (fault == EXT_FAULT_COUNTER)
        ext_warn("a notification names a counter that target rank %d does not have", link->rank);
    else if (fault == EXT_FAULT_STALE)
        ext_warn("target rank %d has rebound or freed the window before an access to its old memory", link->rank);
    else if (link->window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        ext_warn("an access to target rank %d touches memory that is not attached", link->rank);
    else if (op)
        ext_warn("an access of %" PRIu64 " bytes at displacement %" PRId64 " is outside the window of target rank %d",
                 op->bytes, op->displacement, link->rank);
    else
        ext_warn("an access is outside the window of target rank %d", link->rank);
    /* NOLINTNEXTLINE(bugprone-branch-clone): the two classes are one before MPI 5.1 */
    return fault == EXT_FAULT_COUNTER ? EXT_ERR_COUNTER : MPI_ERR_RMA_RANGE;
}
