/* Progress: hands each arriving record to its handler, or parks it until its window is ready for it. */
#ifndef EXT_TARGET_DISPATCH_H
#define EXT_TARGET_DISPATCH_H

#include "window/window.h"

void ext_dispatch(ext_peer *from, const ext_message *message);

/* Tries the records parked for a window again, after its creation, a fence or a new version. */
void ext_dispatch_resume(ext_id id);

/* One round of all the component's progress, with the lock held. Returns a count of events. */
int ext_poll(void);

/* Whether the last round left something that only another round can find ready. */
bool ext_poll_again(void);

void ext_dispatch_open(void);
void ext_dispatch_close(void);

#endif
