/* One round of all the component's progress: receiving, parked records, sending, queued operations and requests. */
#ifndef EXT_TARGET_PROGRESS_H
#define EXT_TARGET_PROGRESS_H

#include <stdbool.h>

/* The guard is held. Returns a count of events. */
int ext_poll(void);
/* The same for a progress thread. */
int ext_poll_in_background(void);

/* For the application's calls: see ext_note_loss. */
void ext_end_if_lost(void);

/* Whether something is left that no arriving packet will announce, so that only another round can find it ready. */
bool ext_poll_again(void);

#endif
