/* The ways in which an operation can reach its target. origin/route.c chooses among them. */
#ifndef EXT_ORIGIN_PATHS_H
#define EXT_ORIGIN_PATHS_H

#include "origin/call.h"
#include "origin/op.h"

/* ---- Without an operation (derived.c) ---- */

/* For a checked call with `bytes` > 0, on a link whose fast path to mapped memory is open. False if it declines. */
bool ext_perform_derived(const ext_link *link, const ext_call *call, ext_action action, uint64_t bytes);

/* ---- On this host (direct.c); `address` is that of the displacement ---- */

void ext_op_load_store(ext_op *op, uintptr_t address);

/* The same for an accumulate whose buffers are contiguous. */
void ext_accumulate_mapped(const ext_link *link, ext_action action, char *target, const char *operand, char *result,
                           size_t bytes);

/* Whether it is a put or get in blocks so large that cross-memory attach can be worth while. */
bool ext_op_is_bulk(const ext_op *op);

/* By errand or cross-memory attach, to an address of the target's. */
void ext_op_by_cma(ext_op *op, uintptr_t address);
void ext_link_add_errand(ext_link *link, ext_action action, uintptr_t address, const void *operand, void *result,
                         size_t bytes);
void ext_link_run_errands(ext_link *link);
/* The same for those so far, and without the guard meanwhile if there are other threads. */
void ext_link_run_errands_aside(ext_link *link);

/* ---- UCX's one-sided operations (rdma.c), for an operation that has its address and key ---- */

/* Whether it is a put or get in blocks that are few, or so large that a transfer for each beats packing them. */
bool ext_op_suits_rdma(const ext_op *op);
/* Starts as many of its blocks as may be under way at once. True once all are started, or if it has turned out that
 * UCX can't use the origin's buffer: then `key` is NULL, and the operation must start again another way. */
bool ext_op_rdma(ext_op *op);
void ext_link_flush_rdma(ext_link *link);

/* Whether its elements are those that the NIC domain covers. */
bool ext_op_suits_nic(const ext_op *op);
/* Starts as many of its elements as may be under way at once. True once all are started. */
bool ext_op_nic_atomics(ext_op *op);

/* ---- Messages (send.c), which can carry everything ---- */

/* Sends as much as flow control allows. True once all is sent. */
bool ext_op_send(ext_op *op);

/* The same for a checked operation without a result on a confirmed link, in one record or not at all. */
bool ext_link_send_small(ext_link *link, ext_action action, int64_t displacement, const void *operand, size_t bytes);

#endif
