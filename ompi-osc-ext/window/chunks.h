/* The bookkeeping that the pool and the heap have in common. A chunk is a run of whole pages that holds one large block
 * or, as a "slab", small blocks of one size. A chunk that holds nothing may be kept as a spare, for any use. */
#ifndef EXT_WINDOW_CHUNKS_H
#define EXT_WINDOW_CHUNKS_H

#include "base/list.h"

#include <stdint.h>

enum { EXT_LARGEST_SMALL = 128 * 1024, EXT_SMALL_SIZES = 88 };

typedef struct {
    char *address;
    size_t size;
    ext_list node;       /* among the slabs with room, or the spares */
    uint32_t block_size; /* 0 unless it is a slab */
    uint32_t blocks_out;
    bool closed;    /* a slab that gives out no more blocks */
    size_t carved;  /* bytes of a slab that have been given out at some time */
    void *recycled; /* each free block among those starts with a pointer to the next */
    size_t held;    /* bytes of a spare that may have pages */
} ext_chunk;

typedef struct ext_chunks {
    void *tree;          /* all chunks, by address */
    ext_chunk *recent;   /* the one that was found last, or NULL */
    uintptr_t low, high; /* enclose all that there have been */
    ext_list slabs[EXT_SMALL_SIZES];
    ext_list spares; /* the oldest first */
    size_t spare_count, spare_bytes, most_spare_bytes;
    size_t refused;                    /* the size of the last chunk that was too much to keep, or 0 */
    void (*destroy)(ext_chunk *chunk); /* called when a chunk has been removed */
} ext_chunks;

void ext_chunks_init(ext_chunks *chunks, size_t most_spare_bytes, void (*destroy)(ext_chunk *chunk));
void ext_chunks_add(ext_chunks *chunks, ext_chunk *chunk);
void ext_chunks_remove(ext_chunks *chunks, ext_chunk *chunk);
/* Any one, or NULL. */
ext_chunk *ext_chunks_any(const ext_chunks *chunks);
/* The chunk that holds all of a range, or NULL. */
ext_chunk *ext_chunk_holding(ext_chunks *chunks, const void *address, size_t size);

/* The size of the small block for a request: at most an eighth or 16 bytes more, and as well aligned. */
size_t ext_small_size(size_t size);
/* Makes a slab of an empty chunk. */
void ext_slab_open(ext_chunks *chunks, ext_chunk *chunk, size_t block_size);
void ext_slab_close(ext_chunk *slab);
/* NULL if no slab has room. */
void *ext_slabs_take(ext_chunks *chunks, size_t block_size);
/* Takes back a block of any size, and returns whether its chunk is now empty. */
bool ext_chunk_give(ext_chunks *chunks, ext_chunk *chunk, void *block);

/* The most that the spares may hold. Once a chunk of up to 32 MiB that was too much to keep is asked for again, this
 * grows by its size, until the next is too much. It does so for one set of chunks at a time. */
size_t ext_spares_allowance(const ext_chunks *chunks);
/* Keeps an empty chunk at the cost of older spares, or removes it if `held` is too much. */
void ext_spares_keep(ext_chunks *chunks, ext_chunk *chunk, size_t held);
/* A spare of this size or up to a quarter more, or NULL. */
ext_chunk *ext_spares_take(ext_chunks *chunks, size_t size, size_t alignment);
/* Returns whether there were any. */
bool ext_spares_remove(ext_chunks *chunks);

#endif
