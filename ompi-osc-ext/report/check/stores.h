/* The program's own stores to its windows. Nothing calls us when it stores, so a copy of the memory is kept, and is
 * compared with it: where an operation is about to touch it, and as a whole whenever the process sends or learns a
 * clock. A store that leaves a byte as it was is not found, and neither is a load. */
#ifndef EXT_REPORT_CHECK_STORES_H
#define EXT_REPORT_CHECK_STORES_H

#include "origin/event.h"

void ext_stores_open(void);
void ext_stores_close(void);

/* As the hook `memory`. Memory past the limits is not watched. */
void ext_stores_watch(const ext_window *window, uintptr_t start, size_t size);
void ext_stores_forget(const ext_window *window);

/* Looks at a window, or with NULL at all, unless that has taken too much of the run. */
void ext_stores_look(const ext_window *window);
/* The same where stores before and after differ in their epoch or lock. Those that it misses are not reported later. */
void ext_stores_divide(const ext_window *window);
/* Reports none of those since the last look. */
void ext_stores_disregard(const ext_window *window);

/* Before an operation's clock is taken: gives it a tick that comes after the stores so far, which it may publish. */
void ext_stores_precede(void);

/* Whether any of these bytes are watched. */
bool ext_stores_watches(uintptr_t start, size_t size);

/* Round a visit. */
void ext_stores_visit(const ext_window *window, const ext_visit *visit, enum ext_moment moment);

#endif
