/* Starts operations in the order of their calls, each on the best path, or keeps them until that is possible. */
#ifndef EXT_ORIGIN_ROUTE_H
#define EXT_ORIGIN_ROUTE_H

#include "origin/link.h"

struct ext_op;

/* Starts or queues an operation on its link. Returns an MPI error class if it was refused at once. It may let go of
 * the guard for a copy. */
int ext_op_submit(struct ext_op *op);

/* Opens the mapped fast path for the first operation of an active epoch, on a link that earlier epochs have mapped.
 * False if that needs more. */
bool ext_link_reopen(ext_link *link);

/* Takes a link as far as it can go now: its lock, then its queue. */
void ext_link_advance(ext_link *link);

/* Whether any link has something that progress must try again; and that try. */
bool ext_links_stalled(void);
void ext_links_advance(void);

/* Drops the operations and locks of a window that is broken, or was left open at MPI_Finalize. */
void ext_links_abandon(ext_window *window);

/* Keeps the first error for the synchronisation that completes the link's operations. */
void ext_link_fail(ext_link *link, int error);

/* Handlers of the target's replies. */
void ext_link_take_result(ext_link *link, const ext_message *result);
/* Where the data of a RESULT is bound for, if UCX can put it there; else NULL. */
void *ext_link_place_result(const ext_link *link, const ext_message *result);
void ext_link_take_fault(ext_link *link, const ext_message *fault);

#endif
