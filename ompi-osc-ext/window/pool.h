/* Memory that peers can reach. Small blocks are carved from shared chunks and recycled, so that a small window costs
 * no system call and no registration; a large block is a chunk of its own. */
#ifndef EXT_WINDOW_POOL_H
#define EXT_WINDOW_POOL_H

#include "transport/ucx/ucx.h"

enum ext_source {
    EXT_FROM_SEGMENT,
    EXT_FROM_SEGMENT_IF_PLENTY, /* fails rather than use up the second half of /dev/shm */
    EXT_FROM_UCX
};

typedef struct {
    void *address; /* NULL: no block */
    size_t size;   /* at least what was asked for */
} ext_block;

/* Aligned to 64 bytes or `alignment`, a power of two. Returns 0 or an errno. */
int ext_pool_take(enum ext_source source, size_t size, size_t alignment, bool zeroed, ext_block *block);
/* A zeroed block of the segment. Returns an MPI error class, and says that `purpose` failed. */
int ext_pool_take_for(const char *purpose, size_t size, ext_block *block);
/* Accepts no block. */
void ext_pool_give(ext_block *block);

/* The reference of a range, if it lies in a chunk of the segment, else 0. */
uint64_t ext_pool_reference(const void *address, size_t size);

/* The registration of the chunk that holds a range, or NULL. One is made only if `make`. */
const ext_registration *ext_pool_registration(const void *address, size_t size, bool make);

void ext_pool_open(void);
void ext_pool_close(void);

#endif
