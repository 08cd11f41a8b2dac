/* The memory of MPI_Alloc_mem. It comes from malloc and stays private until a window is made over it; then the pages
 * under that window move into the segment, where peers can map them. They stay there until the block is freed. With
 * osc_ext_alloc_mem=1, blocks come from the pool instead. */
#ifndef EXT_WINDOW_HEAP_H
#define EXT_WINDOW_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* NULL if there is no room. */
void *ext_heap_take(size_t size, size_t alignment);
void ext_heap_give(void *address);

/* Returns the reference of a range, which is moved if need be, or 0 if it is not the heap's or stays private. That is
 * what `may_move` false asks for. The pages of a window that stays private never move later, since peers and devices
 * write to them in ways that nothing can hold up. */
uint64_t ext_heap_expose(const void *address, size_t size, bool may_move);

/* Blocks that are out stay usable. */
void ext_heap_close(void);

#endif
