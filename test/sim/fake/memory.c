/* Stands in for the files that map and allocate shared memory. All ranks share one address space, so
 * a reference is an address and nothing is mapped. Blocks are reused at once, as in the real pool. */
#include <errno.h>
#include <string.h>

#include "arena.h"
#include "base/report.h"
#include "component/component.h"
#include "fakes.h"
#include "model/report.h"
#include "transport/shm/door.h"
#include "window/heap.h"
#include "window/pool.h"

enum { LEAST_BLOCK = 64, LARGEST_BLOCK = 1 << 30, STALE = 0x5a };

struct block {
    struct block *next;
    char *address;
    size_t size;
    bool in_segment, taken;
    ext_registration *registration;
};

struct ext_pool {
    struct block *blocks;
};

/* ---- Segments ---- */

void ext_segments_open(void)
{
    ext.segment = scratch(sizeof *ext.segment);
    ext.segment->card.fd = -1;
}

void ext_segments_close(void)
{
    ext.segment = NULL;
}

/* The bytes of the ring and the mailboxes stay as earlier schedules left them. A new salt makes that harmless. */
int ext_segment_create(void)
{
    static uint64_t segments;
    ext_header *header = arena_take(sizeof *header, _Alignof(ext_header));

    memset(header, 0, offsetof(ext_header, ring.bytes));
    for (int i = 0; i < EXT_MAILBOXES; i++)
        memset(&header->mailboxes[i], 0, offsetof(ext_mailbox, bytes));
    header->salt = mix(++segments);
    ext.segment->header = header;
    ext.segment->card =
        (ext_segment_card){.pid = self->number, .pid_space = 1, .salt = header->salt, .address = (uintptr_t)header};
    return 0;
}

uint64_t ext_circle(void)
{
    return 1;
}

int ext_door_open(void)
{
    fail("a door is opened, though all ranks are of one circle");
}

const char *ext_segment_advice(int error)
{
    return strerror(error);
}

int ext_segment_open(ext_segment *segment)
{
    segment->header = (ext_header *)(uintptr_t)segment->card.address;
    return 0;
}

void ext_segment_close(ext_segment *segment)
{
    segment->header = NULL;
}

void *ext_segment_map(ext_segment *segment, uint64_t reference, size_t size, ext_view **view)
{
    (void)segment, (void)size, (void)view;
    return (void *)(uintptr_t)reference;
}

void *ext_segment_map_aligned(ext_segment *segment, uint64_t reference, size_t size, size_t alignment, ext_view **view)
{
    (void)alignment;
    return ext_segment_map(segment, reference, size, view);
}

void *ext_segment_map_for_good(ext_segment *segment, uint64_t reference, size_t size)
{
    return ext_segment_map(segment, reference, size, NULL);
}

void *ext_segment_map_if_room(ext_segment *segment, uint64_t reference, size_t size, ext_view **view)
{
    return ext_segment_map(segment, reference, size, view);
}

void ext_pages_unregister(void *address, size_t size)
{
    (void)address, (void)size;
}

void ext_segment_discard(const ext_segment *segment, uint64_t reference, size_t size)
{
    (void)segment;
    memset((void *)(uintptr_t)reference, 0, size);
}

ext_view *ext_view_retain(ext_view *view)
{
    return view;
}

void ext_view_release(ext_view **view)
{
    *view = NULL;
}

/* ---- The pool ---- */

void ext_pool_open(void)
{
    ext.pool = scratch(sizeof *ext.pool);
}

void ext_pool_close(void)
{
    ext.pool = NULL;
}

static struct block *holding(const void *address, size_t size)
{
    for (struct block *block = ext.pool->blocks; block; block = block->next)
        if (size <= block->size && (uintptr_t)address - (uintptr_t)block->address <= block->size - size)
            return block;
    return NULL;
}

int ext_pool_take(enum ext_source source, size_t size, size_t alignment, bool zeroed, ext_block *taken)
{
    const bool in_segment = source != EXT_FROM_UCX;
    struct block *block = ext.pool->blocks;

    *taken = (ext_block){0};
    if (size > LARGEST_BLOCK)
        return ENOMEM;
    size = ext_round_up(ext_max(size, 1), LEAST_BLOCK);
    alignment = ext_max(alignment, LEAST_BLOCK);
    while (block && (block->taken || block->size != size || block->in_segment != in_segment ||
                     (uintptr_t)block->address % alignment))
        block = block->next;
    if (!block) {
        block = scratch(sizeof *block);
        *block = (struct block){
            .next = ext.pool->blocks, .address = arena_take(size, alignment), .size = size, .in_segment = in_segment};
        block->registration = in_segment ? NULL : ext_ucx_register(block->address, size);
        ext.pool->blocks = block;
    }
    block->taken = true;
    *taken = (ext_block){memset(block->address, zeroed ? 0 : STALE, size), size};
    return 0;
}

int ext_pool_take_for(const char *purpose, size_t size, ext_block *block)
{
    if (ext_pool_take(EXT_FROM_SEGMENT, size, 1, true, block) != 0)
        return EXT_ERROR(MPI_ERR_NO_MEM, "cannot get %zu bytes for %s", size, purpose);
    return MPI_SUCCESS;
}

void ext_pool_give(ext_block *given)
{
    if (!given->address)
        return;
    struct block *block = holding(given->address, 1);
    if (!block || !block->taken)
        fail("a block that is not taken is given back to the pool");
    block->taken = false;
    memset(block->address, STALE, sizeof(void *)); /* where the real pool links it */
    *given = (ext_block){0};
}

void ext_pool_discard(ext_block *block)
{
    ext_pool_give(block);
}

uint64_t ext_pool_reference(const void *address, size_t size)
{
    const struct block *block = holding(address, size);
    return block && block->in_segment ? (uintptr_t)address : 0;
}

const ext_registration *ext_pool_registration(const void *address, size_t size, bool make)
{
    struct block *block = holding(address, size);
    if (block && make && !block->registration)
        block->registration = ext_ucx_register(block->address, block->size);
    return block ? block->registration : NULL;
}

size_t pool_bytes(void)
{
    size_t bytes = 0;
    for (const struct block *block = ext.pool->blocks; block; block = block->next)
        bytes += block->taken ? block->size : 0;
    return bytes;
}

/* ---- Memory that peers can map ---- */

/* Open MPI's list of memory pools would be the same for all ranks, so none joins it. */
void ext_alloc_mem_start(void)
{
}

void ext_alloc_mem_stop(void)
{
}

/* MPI_Alloc_mem takes from the pool, so nothing has to move. */
uint64_t ext_heap_expose(const void *address, size_t size, bool may_move)
{
    (void)address, (void)size, (void)may_move;
    return 0;
}

void ext_heap_close(void)
{
}

int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *base)
{
    ext_block block = {0};

    (void)info;
    if (job.setup.shared_memory)
        ext_pool_take(EXT_FROM_SEGMENT, (size_t)size, 1, false, &block);
    *(void **)base = block.address ? block.address : scratch((size_t)size);
    return MPI_SUCCESS;
}

int MPI_Free_mem(void *base)
{
    if (job.setup.shared_memory)
        ext_pool_give(&(ext_block){.address = base});
    return MPI_SUCCESS;
}
