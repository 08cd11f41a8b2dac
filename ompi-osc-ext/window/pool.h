/* Memory that peers can reach. Small blocks are carved from slabs, so that a small window costs no system call and no
 * registration; a large block is a chunk of its own. What is given back goes to the system, but for a few spares. */
#ifndef EXT_WINDOW_POOL_H
#define EXT_WINDOW_POOL_H

#include "transport/ucx/ucx.h"

enum { EXT_SPARE_BYTES = 8 << 20 }; /* what spares hold at most, but see ext_spares_allowance */

enum ext_source {
    EXT_FROM_SEGMENT,
    EXT_FROM_SEGMENT_UNTOUCHED, /* a large block has no pages yet, so each lands beside the rank that first uses it */
    EXT_FROM_UCX
};

typedef struct {
    void *address; /* NULL: no block */
    size_t size;   /* at least what was asked for */
} ext_block;

void ext_pool_open(void);
/* Blocks that are out by then stay mapped if ext_pool_bequeath has named them. */
void ext_pool_close(void);

/* Aligned to 64 bytes or `alignment`, a power of two. Returns 0 or an errno. */
int ext_pool_take(enum ext_source source, size_t size, size_t alignment, bool zeroed, ext_block *block);
/* A zeroed block of the segment. Returns an MPI error class, and says that `purpose` failed. */
int ext_pool_take_for(const char *purpose, size_t size, ext_block *block);
/* Accepts no block, and does not need the size. */
void ext_pool_give(ext_block *block);
/* The same for a block of a size that won't be needed again, and so makes no spare. */
void ext_pool_discard(ext_block *block);
/* Leaves a block of the segment to the application beyond the end of MPI. */
void ext_pool_bequeath(const void *address);

/* A range of the segment for the caller to map. Returns 0 or an errno. */
int ext_pool_take_range(size_t size, uint64_t *reference);
void ext_pool_give_range(uint64_t reference, size_t size);

/* The reference of a range, if it lies in a chunk of the segment, else 0. */
uint64_t ext_pool_reference(const void *address, size_t size);

/* The registration of the chunk that holds a range, or NULL. One is made only if `make`. */
const ext_registration *ext_pool_registration(const void *address, size_t size, bool make);

#endif
