/* Ends two waits that other implementations don't have, where they can be shown to last for ever: that of
 * MPI_Win_set_info or MPIX_Win_set_num_notify for the other ranks, and that of an operation for its target's rebind. */
#ifndef EXT_TARGET_DEADLOCK_H
#define EXT_TARGET_DEADLOCK_H

#include "transport/peer.h"

void ext_deadlocks_open(void);
void ext_deadlocks_close(void);

/* The handler. */
void ext_take_probe(ext_peer *from, const ext_message *probe);

#endif
