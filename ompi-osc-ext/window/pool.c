/* Chunks of the segment, and chunks that UCX allocates. */
#include "window/pool.h"

#include "base/compat.h"
#include "base/report.h"
#include "base/settings.h"
#include "transport/shm/segment.h"
#include "window/chunks.h"
#include "window/extents.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LINE = 64,
    PAGE = 4096, /* the alignment that small blocks can promise */
    SLAB = 64 << 10,
    UCX_SLAB = 1 << 20, /* each costs a registration */
    BLOCKS_IN_SLAB = 8, /* at least */
    SPARES_IN_LEEWAY = 32
};

typedef struct {
    ext_chunk base;
    uint64_t reference; /* 0 for UCX's memory */
    ext_view *view;
    ext_registration *registration;
    bool bequeathed;
} chunk;

struct ext_pool {
    ext_extents extents;
    ext_chunks of_segment, of_ucx;
};

/* ---- Ranges and chunks ---- */

static int take_range(size_t size, size_t alignment, uint64_t *reference)
{
    *reference =
        ext_extents_take(&ext.pool->extents, size, ext_max(alignment, size < EXT_HUGE_PAGE ? 1 : EXT_HUGE_PAGE));
    const int error = ext_segment_provide(*reference, size);
    if (error)
        ext_extents_give(&ext.pool->extents, *reference, size);
    return error;
}

int ext_pool_take_range(size_t size, uint64_t *reference)
{
    return take_range(size, 1, reference);
}

void ext_pool_give_range(uint64_t reference, size_t size)
{
    ext_segment_discard(ext.segment, reference, size);
    ext_extents_give(&ext.pool->extents, reference, size);
}

static ext_chunks *chunks_from(enum ext_source source)
{
    return source == EXT_FROM_UCX ? &ext.pool->of_ucx : &ext.pool->of_segment;
}

static chunk *chunk_holding(const void *address, size_t size)
{
    ext_chunk *found = ext_chunk_holding(&ext.pool->of_segment, address, size);
    return (chunk *)(found ? found : ext_chunk_holding(&ext.pool->of_ucx, address, size));
}

static int map_chunk(chunk *made, size_t alignment)
{
    int error = take_range(made->base.size, alignment, &made->reference);
    if (!error &&
        (error = ext_segment_map_own(made->reference, made->base.size, alignment, &made->view, &made->base.address)))
        ext_pool_give_range(made->reference, made->base.size);
    return error;
}

static int register_chunk(chunk *made, size_t alignment)
{
    made->registration = ext_ucx_register(NULL, made->base.size + (alignment > PAGE ? alignment : 0));
    if (!made->registration)
        return ENOMEM;
    made->base.address = (char *)ext_round_up((uintptr_t)made->registration->address, alignment > PAGE ? alignment : 1);
    return 0;
}

static int add_chunk(enum ext_source source, size_t size, size_t alignment, ext_chunk **added)
{
    chunk made = {.base.size = size};
    const int error = source == EXT_FROM_UCX ? register_chunk(&made, alignment) : map_chunk(&made, alignment);
    if (error)
        return error;
    *added = memcpy(ext_alloc(sizeof made), &made, sizeof made);
    ext_chunks_add(chunks_from(source), *added);
    return 0;
}

static void destroy_chunk(ext_chunk *base)
{
    chunk *removed = (chunk *)base;

    ext_ucx_deregister(removed->registration);
    if (removed->reference && !removed->bequeathed) {
        ext_pages_unregister(base->address, base->size);
        ext_pool_give_range(removed->reference, base->size);
        ext_view_release(&removed->view);
    }
    free(removed);
}

/* The first `held` bytes of the chunk may hold old data. */
static int take_chunk(enum ext_source source, size_t size, size_t alignment, ext_chunk **taken)
{
    const bool may_reuse = source != EXT_FROM_SEGMENT_UNTOUCHED || size <= EXT_LARGEST_SMALL;

    *taken = may_reuse ? ext_spares_take(chunks_from(source), size, alignment) : NULL;
    if (*taken)
        return 0;
    const int error = add_chunk(source, size, alignment, taken);
    return error && ext_spares_remove(chunks_from(source)) ? add_chunk(source, size, alignment, taken) : error;
}

/* A large spare keeps only the pages in a row at its start. Those are cheaper to clear than to fault in again, and it
 * takes no longer to find them in a large chunk than in a small one. */
static void give_chunk(chunk *empty)
{
    ext_chunks *chunks = chunks_from(empty->reference ? EXT_FROM_SEGMENT : EXT_FROM_UCX);
    char *address = empty->base.address;
    const size_t size = empty->base.size, allowance = ext_spares_allowance(chunks);
    size_t held = size;

    if (size > EXT_LARGEST_SMALL && size > ext_segments_leeway() / SPARES_IN_LEEWAY)
        held = SIZE_MAX;
    else if (size > EXT_LARGEST_SMALL && !empty->registration)
        held = ext_pages_in_a_row(address, ext_min(size, allowance + (size_t)getpagesize()));
    if (held < size && held <= allowance) {
        ext_pages_unregister(address + held, size - held);
        ext_segment_discard(ext.segment, empty->reference + held, size - held);
    }
    ext_spares_keep(chunks, &empty->base, held);
}

/* ---- Blocks ---- */

static int take_small(enum ext_source source, size_t size, size_t slab_size, ext_block *block)
{
    ext_chunks *chunks = chunks_from(source);
    ext_chunk *slab;

    *block = (ext_block){ext_slabs_take(chunks, size), size};
    if (block->address)
        return 0;
    const int error = take_chunk(source, slab_size, 1, &slab);
    if (error)
        return error;
    ext_slab_open(chunks, slab, size);
    block->address = ext_slabs_take(chunks, size);
    return 0;
}

int ext_pool_take(enum ext_source source, size_t size, size_t alignment, bool zeroed, ext_block *block)
{
    const size_t slab_size = source == EXT_FROM_UCX ? UCX_SLAB : SLAB;
    ext_chunk *taken = NULL;
    int error;

    *block = (ext_block){0};
    if (size <= slab_size / BLOCKS_IN_SLAB && alignment <= PAGE) {
        const size_t aligned = ext_round_up(ext_max(size, 1), ext_max(alignment, LINE));
        error = take_small(source, ext_small_size(aligned), slab_size, block);
    } else if (!(error = ext_segment_check_size(size)) &&
               !(error = take_chunk(source, ext_round_up(size, (size_t)getpagesize()), alignment, &taken))) {
        *block = (ext_block){taken->address, size};
    }
    if (block->address && zeroed)
        memset(block->address, 0, taken ? ext_min(size, taken->held) : size);
    return error;
}

int ext_pool_take_for(const char *purpose, size_t size, ext_block *block)
{
    const int error = ext_pool_take(EXT_FROM_SEGMENT, size, 1, true, block);
    if (!error)
        return MPI_SUCCESS;
    return EXT_ERROR(MPI_ERR_NO_MEM, "cannot get %zu bytes of memory for %s: %s. %s", size, purpose, strerror(error),
                     ext_segment_advice(error));
}

void ext_pool_give(ext_block *block)
{
    chunk *owner = block->address ? chunk_holding(block->address, 1) : NULL;
    if (owner &&
        ext_chunk_give(chunks_from(owner->reference ? EXT_FROM_SEGMENT : EXT_FROM_UCX), &owner->base, block->address))
        give_chunk(owner);
    *block = (ext_block){0};
}

void ext_pool_discard(ext_block *block)
{
    ext_chunk *owner = block->address ? ext_chunk_holding(&ext.pool->of_segment, block->address, 1) : NULL;
    if (owner && ext_chunk_give(&ext.pool->of_segment, owner, block->address))
        ext_chunks_remove(&ext.pool->of_segment, owner);
    *block = (ext_block){0};
}

void ext_pool_bequeath(const void *address)
{
    chunk_holding(address, 1)->bequeathed = true;
}

uint64_t ext_pool_reference(const void *address, size_t size)
{
    const chunk *owner = (const chunk *)ext_chunk_holding(&ext.pool->of_segment, address, size);
    return owner ? owner->reference + (uint64_t)((const char *)address - owner->base.address) : 0;
}

const ext_registration *ext_pool_registration(const void *address, size_t size, bool make)
{
    chunk *owner = chunk_holding(address, size);
    if (!owner)
        return NULL;
    if (make && !owner->registration)
        owner->registration = ext_ucx_register(owner->base.address, owner->base.size);
    return owner->registration;
}

void ext_pool_open(void)
{
    ext.pool = ext_alloc(sizeof *ext.pool);
    ext_extents_init(&ext.pool->extents, ext_round_up(sizeof(ext_header), SLAB));
    /* Only where UCX allocates are there spares of both kinds. */
    const size_t spare_bytes = ext_settings.shared_memory ? EXT_SPARE_BYTES : EXT_SPARE_BYTES / 2;
    ext_chunks_init(&ext.pool->of_segment, spare_bytes, destroy_chunk);
    ext_chunks_init(&ext.pool->of_ucx, spare_bytes, destroy_chunk);
}

void ext_pool_close(void)
{
    ext_chunks *kinds[] = {&ext.pool->of_segment, &ext.pool->of_ucx};

    for (size_t i = 0; i < EXT_LENGTH(kinds); i++) {
        ext_spares_remove(kinds[i]);
        for (ext_chunk *left; (left = ext_chunks_any(kinds[i]));)
            ext_chunks_remove(kinds[i], left);
    }
    ext_extents_destroy(&ext.pool->extents);
    free(ext.pool);
}
