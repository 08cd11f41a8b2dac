/* The life of operations, and their errors. */
#include "rma/op.h"

#include "base/report.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_SPARES = 1024 };

size_t ext_op_count;
static ext_op *spares;
static size_t spare_count;

ext_op *ext_op_new(void)
{
    ext_op *op = spares;
    if (op) {
        spares = op->next[0];
        spare_count--;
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
    ext_op_count++;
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
    ext_op_count--;
    if (spare_count == MOST_SPARES) {
        free(op);
        return;
    }
    op->next[0] = spares;
    spares = op;
    spare_count++;
}

void ext_ops_stop(void)
{
    for (; spares; spare_count--) {
        ext_op *next = spares->next[0];
        free(spares);
        spares = next;
    }
}

static void end_transfer(ext_completion *transfer)
{
    ext_op *op = EXT_CONTAINER(transfer, ext_op, transfer);
    ext_link_work(op->link)->pending--;
    ext_op_drop(op);
}

ext_completion *ext_op_begin_transfer(ext_op *op)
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

enum ext_fault ext_check_range(const ext_descriptor *part, int64_t displacement, const ext_layout *layout,
                               uint64_t bytes, uint64_t *offset)
{
    int64_t low, high;
    uint64_t first, last;

    *offset = 0;
    if (!bytes)
        return EXT_NO_FAULT;
    if (__builtin_mul_overflow(displacement, part->disp_unit, offset) ||
        !ext_layout_bounds(layout, bytes, &low, &high) || __builtin_add_overflow(*offset, low, &first) ||
        __builtin_add_overflow(*offset, high, &last) || last > part->size)
        return EXT_FAULT_RANGE;
    return EXT_NO_FAULT;
}
