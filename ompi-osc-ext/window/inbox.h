/* The arrivals that lie at one rank of a window with osc_ext_arrivals. Such a rank adds to its counters itself, as each
 * arrival enters the inbox, so the application never sees the one without the other. The guard is held. */
#ifndef EXT_WINDOW_INBOX_H
#define EXT_WINDOW_INBOX_H

#include "transport/peer.h"
#include "window/lanes.h"
#include "window/pool.h"

struct ext_window;
typedef struct ext_inbox ext_inbox;

/* Gives the window an inbox, and says so in its descriptor. Returns an MPI error class. */
int ext_inbox_create(struct ext_window *window);
/* Accepts NULL. Returns the block of the lanes, to which origins on this host may still write. */
ext_block ext_inbox_destroy(ext_inbox *inbox);

ext_lanes *ext_inbox_lanes(const ext_inbox *inbox);

/* Brings in all that the lanes hold. */
void ext_inbox_collect(ext_inbox *inbox);

/* For a notified operation that came by message, and has taken effect or, if `notice` is NULL, been refused. */
void ext_inbox_receive(ext_inbox *inbox, ext_peer *origin, const ext_notice *notice);

/* Takes the oldest arrival of the origin whose turn it is, and returns that origin's rank, or -1 if there is none. */
int ext_inbox_take(ext_inbox *inbox, ext_notice *notice);

#endif
