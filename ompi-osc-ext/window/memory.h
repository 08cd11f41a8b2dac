/* The memory that ext provides for a rank's part of a window, from its allocation until it goes back. */
#ifndef EXT_WINDOW_MEMORY_H
#define EXT_WINDOW_MEMORY_H

#include "window/window.h"

void ext_memory_open(void);
void ext_memory_close(void);

size_t ext_window_alignment(const ext_window *window);

/* For a rank that keeps too much for slower neighbours, before it allocates a shared window: one that has yet to make
 * the window before this one, or -1. `*checked` is 0 at first, and saves later calls from starting again. */
int ext_window_lagging_neighbour(const ext_window *window, int *checked);

/* These return an MPI error class. */
int ext_window_allocate(ext_window *window, size_t size);
int ext_window_check_counters(const ext_window *window, uint32_t count, const char *call);
int ext_window_set_counters(ext_window *window, uint32_t count);

/* For memory that the application gives a window: its reference if peers can map it, else 0. */
uint64_t ext_window_expose(const ext_window *window, const void *base, size_t size);

/* Before the application gets a pointer to another rank's part: if that is still there, it now stays until this rank
 * has freed the window. */
void ext_window_borrow(const ext_window *window, const ext_peer *owner);

/* When the application is done with such a pointer. Accepts NULL. */
void ext_window_return(void *base, size_t size);

/* If `peers_done` is false, memory that they may still load from is kept until they are. The window's family may be
 * gone afterwards. */
void ext_window_release_memory(ext_window *window, bool peers_done);

/* Gives back some of what was kept. */
void ext_memory_reclaim(void);

/* The same from progress, for as long as much is kept. */
void ext_memory_poll(void);

#endif
