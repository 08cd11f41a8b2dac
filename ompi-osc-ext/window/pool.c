/* Power-of-two size classes over chunks. */
#include "window/pool.h"

#include "base/compat.h"
#include "base/report.h"
#include "transport/shm/segment.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SMALLEST_SHIFT = 6,
    LARGEST_SHIFT = 17,
    SLAB = 1 << LARGEST_SHIFT, /* a small chunk gets memory, and is given to one size class, in steps of this */
    PAGE = 4096,               /* the alignment that small blocks can promise */
    SPARE_CHUNKS = 8,
    SPARE_BYTES = 64 << 20
};

typedef struct {
    char *address;
    size_t size;
    uint64_t reference; /* 0 for UCX's memory */
    ext_registration *registration;
    bool large;
} chunk;

typedef struct {
    void *recycled[LARGEST_SHIFT + 1]; /* each free block starts with a pointer to the next */
    char *fresh[LARGEST_SHIFT + 1];    /* never used, up to the end of its slab */
    size_t fresh_size[LARGEST_SHIFT + 1];
    chunk *open; /* the newest small chunk */
    size_t open_used;
} small_blocks;

struct ext_pool {
    chunk **chunks; /* in order of address */
    size_t chunk_count;
    small_blocks from_segment, from_ucx;
    chunk *spares[SPARE_CHUNKS]; /* large chunks that are free, the oldest first */
    size_t spare_count, spare_bytes;
};

void ext_pool_open(void)
{
    ext.pool = ext_zalloc(sizeof *ext.pool);
}

static size_t chunks_up_to(const void *address)
{
    size_t low = 0;
    for (size_t high = ext.pool->chunk_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if ((uintptr_t)ext.pool->chunks[middle]->address <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static chunk *chunk_holding(const void *address, size_t size)
{
    const size_t before = chunks_up_to(address);
    if (!before)
        return NULL;
    chunk *found = ext.pool->chunks[before - 1];
    const size_t offset = (uintptr_t)address - (uintptr_t)found->address;
    return offset < found->size && size <= found->size - offset ? found : NULL;
}

static int add_chunk(enum ext_source source, size_t size, bool large, chunk **added)
{
    chunk made = {.size = size, .large = large};
    if (source == EXT_FROM_UCX) {
        made.registration = ext_ucx_register(NULL, size);
        if (!made.registration)
            return ENOMEM;
        made.address = made.registration->address;
    } else {
        const int error = ext_segment_extend(size, &made.reference, &made.address);
        if (error)
            return error;
        made.reference |= large ? EXT_LARGE : 0;
    }
    const size_t at = chunks_up_to(made.address);
    ext.pool->chunks = ext_realloc(ext.pool->chunks, ++ext.pool->chunk_count * sizeof(chunk *));
    memmove(ext.pool->chunks + at + 1, ext.pool->chunks + at, (ext.pool->chunk_count - 1 - at) * sizeof(chunk *));
    *added = ext.pool->chunks[at] = memcpy(ext_alloc(sizeof made), &made, sizeof made);
    return 0;
}

static void remove_chunk(chunk *removed)
{
    const size_t after = chunks_up_to(removed->address);
    memmove(ext.pool->chunks + after - 1, ext.pool->chunks + after,
            (ext.pool->chunk_count-- - after) * sizeof(chunk *));
    ext_ucx_deregister(removed->registration);
    if (removed->reference)
        ext_segment_discard(removed->reference, removed->address, removed->size);
    free(removed);
}

static chunk *take_spare(size_t index)
{
    chunk *taken = ext.pool->spares[index];
    memmove(ext.pool->spares + index, ext.pool->spares + index + 1,
            (--ext.pool->spare_count - index) * sizeof(chunk *));
    ext.pool->spare_bytes -= taken->size;
    return taken;
}

static int commit(enum ext_source source, const chunk *in, size_t offset, size_t size)
{
    if (source == EXT_FROM_UCX)
        return 0;
    if (source == EXT_FROM_SEGMENT_IF_PLENTY && !ext_segment_has_plenty(size))
        return ENOSPC;
    if (ext_segment_commit(in->reference + offset, size) == 0)
        return 0;
    while (ext.pool->spare_count)
        remove_chunk(take_spare(0));
    return ext_segment_commit(in->reference + offset, size);
}

static int add_slab(enum ext_source source, small_blocks *blocks, unsigned shift)
{
    if (!blocks->open || blocks->open_used == EXT_GRANULE) {
        const int error = add_chunk(source, EXT_GRANULE, false, &blocks->open);
        if (error)
            return error;
        blocks->open_used = 0;
    }
    const int error = commit(source, blocks->open, blocks->open_used, SLAB);
    if (error)
        return error;
    blocks->fresh[shift] = blocks->open->address + blocks->open_used;
    blocks->fresh_size[shift] = SLAB;
    blocks->open_used += SLAB;
    return 0;
}

static int take_small(enum ext_source source, size_t size, ext_block *block)
{
    small_blocks *blocks = source == EXT_FROM_UCX ? &ext.pool->from_ucx : &ext.pool->from_segment;
    const unsigned shift = 64 - (unsigned)__builtin_clzll(ext_max(size, 1 << SMALLEST_SHIFT) - 1);

    block->size = (size_t)1 << shift;
    if (blocks->recycled[shift]) {
        block->address = blocks->recycled[shift];
        blocks->recycled[shift] = *(void **)block->address;
        return 0;
    }
    const int error = blocks->fresh_size[shift] ? 0 : add_slab(source, blocks, shift);
    if (error)
        return error;
    block->address = blocks->fresh[shift];
    blocks->fresh[shift] += block->size;
    blocks->fresh_size[shift] -= block->size;
    return 0;
}

/* Sets `*used` if the block may hold old data. */
static int take_large(enum ext_source source, size_t size, size_t alignment, ext_block *block, bool *used)
{
    const size_t needed = ext_round_up(size + (alignment > PAGE ? alignment : 0), (size_t)getpagesize());
    chunk *taken = NULL;

    for (size_t i = ext.pool->spare_count; !taken && i--;)
        if (ext.pool->spares[i]->size >= needed && ext.pool->spares[i]->size <= needed + needed / 4 &&
            (source == EXT_FROM_UCX) == !ext.pool->spares[i]->reference)
            taken = take_spare(i);
    *used = taken != NULL;
    if (!taken) {
        int error = add_chunk(source, needed, true, &taken);
        if (!error && (error = commit(source, taken, 0, needed)))
            remove_chunk(taken);
        if (error)
            return error;
    }
    *block = (ext_block){(void *)ext_round_up((uintptr_t)taken->address, alignment), size};
    return 0;
}

int ext_pool_take(enum ext_source source, size_t size, size_t alignment, bool zeroed, ext_block *block)
{
    bool used = true;
    *block = (ext_block){0};
    /* Neither UCX nor a memory file would refuse before the machine ran out. */
    if (size > SLAB && size / (size_t)getpagesize() > (size_t)sysconf(_SC_PHYS_PAGES))
        return ENOMEM;
    const int error = size <= SLAB && alignment <= PAGE ? take_small(source, ext_max(size, alignment), block)
                                                        : take_large(source, size, alignment, block, &used);
    if (!error && zeroed && used)
        memset(block->address, 0, size);
    return error;
}

int ext_pool_take_for(const char *purpose, size_t size, ext_block *block)
{
    const int error = ext_pool_take(EXT_FROM_SEGMENT, size, 1, true, block);
    if (!error)
        return MPI_SUCCESS;
    return EXT_ERROR(MPI_ERR_NO_MEM, "cannot get %zu bytes of /dev/shm for %s: %s", size, purpose, strerror(error));
}

void ext_pool_give(ext_block *block)
{
    chunk *owner = block->address ? chunk_holding(block->address, 1) : NULL;
    if (!owner)
        return;
    if (!owner->large) {
        void **list =
            &(owner->reference ? &ext.pool->from_segment : &ext.pool->from_ucx)->recycled[__builtin_ctzll(block->size)];
        *(void **)block->address = *list;
        *list = block->address;
    } else if (owner->size > SPARE_BYTES) {
        remove_chunk(owner);
    } else {
        while (ext.pool->spare_count == SPARE_CHUNKS || ext.pool->spare_bytes + owner->size > SPARE_BYTES)
            remove_chunk(take_spare(0));
        ext.pool->spares[ext.pool->spare_count++] = owner;
        ext.pool->spare_bytes += owner->size;
    }
    *block = (ext_block){0};
}

uint64_t ext_pool_reference(const void *address, size_t size)
{
    const chunk *owner = chunk_holding(address, size);
    return owner && owner->reference ? owner->reference + (uint64_t)((const char *)address - owner->address) : 0;
}

const ext_registration *ext_pool_registration(const void *address, size_t size, bool make)
{
    chunk *owner = chunk_holding(address, size);
    if (!owner)
        return NULL;
    /* Pinning a small chunk would fault in the slabs that have no memory yet. */
    if (make && !owner->registration && (owner->large || ext_segment_commit(owner->reference, owner->size) == 0))
        owner->registration = ext_ucx_register(owner->address, owner->size);
    return owner->registration;
}

void ext_pool_close(void)
{
    while (ext.pool->chunk_count)
        remove_chunk(ext.pool->chunks[ext.pool->chunk_count - 1]);
    free(ext.pool->chunks);
    free(ext.pool);
}
