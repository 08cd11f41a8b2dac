/* The simulator's own memory, which lasts for one schedule. It also serves the model's scratch(). */
#ifndef SIM_ARENA_H
#define SIM_ARENA_H

#include "model/scratch.h"

/* Not cleared. */
void *arena_take(size_t size, size_t alignment);

#endif
