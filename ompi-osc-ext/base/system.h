/* The clock, the calling thread and the scheduler. The simulator has its own. */
#ifndef EXT_BASE_SYSTEM_H
#define EXT_BASE_SYSTEM_H

#include <stdint.h>

uint64_t ext_now_ns(void);

/* Never 0, and never that of another thread, even one that has ended. */
uint64_t ext_thread_id(void);

/* Lets another thread or process have this core. */
void ext_yield(void);

/* Sleeps for less than a second. */
void ext_nap(uint64_t ns);

/* Asks that the calling thread, when it wakes, need not wait for the end of another's time slice. */
void ext_wake_promptly(void);

/* A pause between two looks at a word that another core will write. */
void ext_relax(void);

#endif
