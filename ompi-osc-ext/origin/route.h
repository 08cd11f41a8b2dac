/* Starts operations in the order of their calls, each on the best path, or keeps them until that is possible. */
#ifndef EXT_ORIGIN_ROUTE_H
#define EXT_ORIGIN_ROUTE_H

#include "origin/op.h"

/* Starts or queues an operation on op->link. Returns an MPI error class if it was refused at once. */
int ext_op_submit(ext_op *op);

/* Takes a link as far as it can go now: its lock, then its queue. */
void ext_link_advance(ext_link *link);

/* Tries all stalled links. Returns whether any is left. */
bool ext_links_advance(void);

/* Drops a link's operations, for a window that is broken or was left open at MPI_Finalize. */
void ext_link_abandon(ext_link *link);

#endif
