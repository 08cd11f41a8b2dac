/* The memory that ext provides for a rank's part of a window, from its allocation until it goes back. */
#ifndef EXT_WINDOW_MEMORY_H
#define EXT_WINDOW_MEMORY_H

#include "window/window.h"

void ext_memory_open(void);
void ext_memory_close(void);

size_t ext_window_alignment(const ext_window *window);

/* These return an MPI error class. */
int ext_window_allocate(ext_window *window, size_t size);
int ext_window_set_counters(ext_window *window, uint32_t count);

/* If `peers_done` is false, memory that they may still load from is kept until they are. */
void ext_window_release_memory(ext_window *window, bool peers_done);

/* Gives back some of what was kept. */
void ext_memory_reclaim(void);

#endif
