/* Hands each arriving record to its handler, or parks it until its window is ready for it. */
#ifndef EXT_TARGET_DISPATCH_H
#define EXT_TARGET_DISPATCH_H

#include "window/window.h"

/* These two are the channels' ext_recipient. */
void ext_dispatch(ext_peer *from, const ext_message *message);
void *ext_dispatch_place(ext_peer *from, const ext_message *message);

/* Tries the records parked for a window again, after its creation, a fence or a new version. */
void ext_dispatch_resume(ext_id id);

/* Nothing announces that a lock in shared memory is free, so records that wait for one are tried in every round. */
bool ext_dispatch_awaits_locks(void);
void ext_dispatch_retry_locks(void);

/* Whether the origin has records parked until this rank creates the window, finishes a fence or reaches a version. */
bool ext_dispatch_holds_early(ext_id window, const ext_peer *origin);

/* The context's parts of this layer. */
void ext_dispatch_open(void);
void ext_dispatch_close(void);

#endif
