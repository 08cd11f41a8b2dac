/* A search tree of chunks, lists of slabs by the size of their blocks, and a short list of spares. */
#include "window/chunks.h"

#include "base/context.h"
#include "base/report.h"
#include "base/util.h"

#include <search.h>

enum { UNIT_BITS = 4, STEP_BITS = 3, MOST_SPARES = 32 }; /* sizes go up by 16 bytes, or in 8 steps to the double */
enum { LARGEST_FAVOURED = 32 << 20 };                    /* glibc's malloc keeps as much */

void ext_chunks_init(ext_chunks *chunks, size_t most_spare_bytes, void (*destroy)(ext_chunk *chunk))
{
    *chunks = (ext_chunks){.most_spare_bytes = most_spare_bytes, .destroy = destroy};
    for (size_t i = 0; i < EXT_LENGTH(chunks->slabs); i++)
        ext_list_init(&chunks->slabs[i]);
    ext_list_init(&chunks->spares);
}

static int place_against(const void *sought, const void *listed)
{
    const uintptr_t address = (uintptr_t)((const ext_chunk *)sought)->address;
    const ext_chunk *chunk = listed;
    return address < (uintptr_t)chunk->address ? -1 : address - (uintptr_t)chunk->address >= chunk->size;
}

void ext_chunks_add(ext_chunks *chunks, ext_chunk *chunk)
{
    chunks->low = chunks->high ? ext_min(chunks->low, (uintptr_t)chunk->address) : (uintptr_t)chunk->address;
    chunks->high = ext_max(chunks->high, (uintptr_t)chunk->address + chunk->size);
    if (!tsearch(chunk, &chunks->tree, place_against))
        ext_fatal("out of memory: cannot allocate %zu bytes", sizeof *chunk);
}

static void unlist(ext_chunks *chunks, ext_chunk *chunk)
{
    if (ext_listed(&chunk->node) && !chunk->block_size) {
        chunks->spare_count--;
        chunks->spare_bytes -= chunk->held;
    }
    ext_list_remove(&chunk->node);
}

void ext_chunks_remove(ext_chunks *chunks, ext_chunk *chunk)
{
    unlist(chunks, chunk);
    chunks->recent = NULL;
    tdelete(chunk, &chunks->tree, place_against);
    chunks->destroy(chunk);
}

ext_chunk *ext_chunks_any(const ext_chunks *chunks)
{
    return chunks->tree ? *(ext_chunk **)chunks->tree : NULL;
}

ext_chunk *ext_chunk_holding(ext_chunks *chunks, const void *address, size_t size)
{
    ext_chunk *chunk = chunks->recent;

    if ((uintptr_t)address - chunks->low >= chunks->high - chunks->low)
        return NULL;
    if (!chunk || (uintptr_t)address - (uintptr_t)chunk->address >= chunk->size) {
        ext_chunk **found = tfind(&(ext_chunk){.address = (char *)address}, &chunks->tree, place_against);
        if (!found)
            return NULL;
        chunk = chunks->recent = *found;
    }
    return size <= chunk->size - (size_t)((const char *)address - chunk->address) ? chunk : NULL;
}

/* ---- Slabs ---- */

static unsigned step_bits(size_t size)
{
    return 63 - (unsigned)__builtin_clzll((size - 1) | 1 << (UNIT_BITS + STEP_BITS)) - STEP_BITS;
}

size_t ext_small_size(size_t size)
{
    return ext_round_up(size, (size_t)1 << step_bits(size));
}

static ext_list *slabs_of(ext_chunks *chunks, size_t block_size)
{
    const unsigned bits = step_bits(block_size);
    const size_t index = ((bits - UNIT_BITS) << STEP_BITS) + (block_size >> bits) - 1;
    EXT_ASSERT(index < EXT_SMALL_SIZES);
    return &chunks->slabs[index];
}

static bool is_full(const ext_chunk *slab)
{
    return !slab->recycled && slab->carved + slab->block_size > slab->size;
}

void ext_slab_open(ext_chunks *chunks, ext_chunk *chunk, size_t block_size)
{
    chunk->block_size = (uint32_t)block_size;
    chunk->closed = false;
    chunk->carved = 0;
    chunk->recycled = NULL;
    ext_list_add(slabs_of(chunks, block_size), &chunk->node);
}

void ext_slab_close(ext_chunk *slab)
{
    slab->closed = true;
    ext_list_remove(&slab->node);
}

void *ext_slabs_take(ext_chunks *chunks, size_t block_size)
{
    ext_list *slabs = slabs_of(chunks, block_size);
    if (ext_list_empty(slabs))
        return NULL;
    ext_chunk *slab = EXT_CONTAINER(slabs->next, ext_chunk, node);
    void *block = slab->recycled;
    if (block) {
        slab->recycled = *(void **)block;
    } else {
        block = slab->address + slab->carved;
        slab->carved += block_size;
    }
    slab->blocks_out++;
    if (is_full(slab))
        ext_list_remove(&slab->node);
    return block;
}

bool ext_chunk_give(ext_chunks *chunks, ext_chunk *chunk, void *block)
{
    if (!chunk->block_size)
        return true;
    EXT_ASSERT(chunk->blocks_out > 0);
    if (--chunk->blocks_out == 0) {
        ext_list_remove(&chunk->node);
        chunk->block_size = 0;
        return true;
    }
    *(void **)block = chunk->recycled;
    chunk->recycled = block;
    if (!chunk->closed)
        ext_list_add(slabs_of(chunks, chunk->block_size), &chunk->node);
    return false;
}

/* ---- Spares ---- */

static void remove_oldest_spare(ext_chunks *chunks)
{
    ext_chunks_remove(chunks, EXT_CONTAINER(chunks->spares.next, ext_chunk, node));
}

size_t ext_spares_allowance(const ext_chunks *chunks)
{
    return chunks->most_spare_bytes + (ext.favoured == chunks ? chunks->refused : 0);
}

static void favour(ext_chunks *chunks)
{
    ext_chunks *before = ext.favoured;

    ext.favoured = chunks;
    while (before && before->spare_bytes > ext_spares_allowance(before))
        remove_oldest_spare(before);
}

static void end_favour(const ext_chunks *chunks)
{
    if (ext.favoured == chunks)
        favour(NULL);
}

static bool suits(size_t chunk_size, size_t size)
{
    return chunk_size >= size && chunk_size <= size + size / 4;
}

void ext_spares_keep(ext_chunks *chunks, ext_chunk *chunk, size_t held)
{
    if (held > ext_spares_allowance(chunks)) {
        end_favour(chunks);
        chunks->refused = chunk->size <= LARGEST_FAVOURED ? chunk->size : 0;
        ext_chunks_remove(chunks, chunk);
        return;
    }
    while (chunks->spare_count == MOST_SPARES || chunks->spare_bytes + held > ext_spares_allowance(chunks))
        remove_oldest_spare(chunks);
    chunk->held = held;
    chunks->spare_count++;
    chunks->spare_bytes += held;
    ext_list_add(&chunks->spares, &chunk->node);
}

ext_chunk *ext_spares_take(ext_chunks *chunks, size_t size, size_t alignment)
{
    if (suits(chunks->refused, size))
        favour(chunks);
    for (ext_list *node = chunks->spares.prev; node != &chunks->spares; node = node->prev) {
        ext_chunk *spare = EXT_CONTAINER(node, ext_chunk, node);
        if (suits(spare->size, size) && !((uintptr_t)spare->address & (alignment - 1))) {
            unlist(chunks, spare);
            return spare;
        }
    }
    return NULL;
}

bool ext_spares_remove(ext_chunks *chunks)
{
    const bool any = chunks->spare_count;
    end_favour(chunks);
    while (chunks->spare_count)
        remove_oldest_spare(chunks);
    return any;
}
