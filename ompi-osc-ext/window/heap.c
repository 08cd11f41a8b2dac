/* Chunks are whole pages inside blocks from malloc, so that no one else's data moves with them. A slab moves as a
 * whole. A large block has 64 parts, of which those move that a window touches.
 *
 * An empty slab can always move safely. So once a slab has had to stay private under a window, new ones move at once.
 */
#include "window/heap.h"

#include "base/compat.h"
#include "base/report.h"
#include "base/settings.h"
#include "transport/shm/adopt.h"
#include "transport/shm/segment.h"
#include "window/chunks.h"
#include "window/pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PAGE = 4096, /* the alignment that small blocks can promise */
    SMALLEST_SLAB = 16 << 10,
    LARGEST_SLAB = 4 << 20,
    SLAB_GROWTH = 8, /* a new slab has this share of all, so that their number grows slowly */
    PARTS = 64,
    SMALLEST_PART = 64 << 10,
    MOST_RUNS = 12 * 1024, /* each adds two mappings, of which Linux allows 65,530 */
    SPARE_BYTES = 4 << 20,
    SNAPSHOT_BYTES = 64 << 20 /* the most that a fork copies */
};

typedef struct {
    ext_chunk base;
    void *allocated;
    size_t asked;       /* the size of a large block */
    bool stays;         /* no more of it may move */
    ext_list moved;     /* listed once it has a place in the segment */
    uint64_t reference; /* of that place, which is as large as the chunk */
    uint64_t parts;     /* a bit for each that has moved */
    void **snapshots;   /* during a fork: one for each run of those, or NULL */
} chunk;

struct ext_heap {
    ext_chunks chunks;
    size_t slab_bytes;
    ext_list moved; /* changed under ext.fork_mutex, like its chunks' parts: any thread may fork */
    unsigned runs;  /* of moved parts */
    ext_map pooled; /* the addresses of blocks from the pool */
    bool slabs_move_first;
    bool closing;
};

/* ---- Parts ---- */

static size_t part_size(const chunk *of)
{
    return ext_round_up(of->base.size / PARTS + 1, SMALLEST_PART);
}

static uint64_t parts_under(const chunk *of, size_t offset, size_t size)
{
    return UINT64_MAX << offset / part_size(of) & UINT64_MAX >> (PARTS - 1 - (offset + size - 1) / part_size(of));
}

static unsigned runs_in(uint64_t parts)
{
    return (unsigned)__builtin_popcountll(parts & ~(parts << 1));
}

/* Takes the first run out of `*parts`. */
static ext_pages take_run(const chunk *of, uint64_t *parts)
{
    const uint64_t run = *parts & ~(*parts + (*parts & -*parts));
    const size_t start = (size_t)__builtin_ctzll(run) * part_size(of);
    const size_t size = ext_min((size_t)__builtin_popcountll(run) * part_size(of), of->base.size - start);

    *parts &= ~run;
    return (ext_pages){of->base.address + start, size, of->reference + start};
}

static ext_pages all_pages(const chunk *of)
{
    return (ext_pages){of->base.address, of->base.size, of->reference};
}

static void keep_stores_private(const chunk *of)
{
    for (uint64_t parts = of->parts; parts;)
        ext_disown_lazily(take_run(of, &parts));
}

/* ---- Forks ----
 * A child's stores never reach its parent. Moved pages may hold blocks that no window was ever made over, so the child
 * gets copies of them. Copying everything could double the job's memory, so small chunks come first. */

static void take_snapshots(chunk *moved, size_t *allowance)
{
    moved->snapshots = ext_zalloc((runs_in(moved->parts) + 1) * sizeof *moved->snapshots);
    void **snapshot = moved->snapshots;
    for (uint64_t parts = moved->parts; parts; snapshot++) {
        const ext_pages run = take_run(moved, &parts);
        if (run.size <= *allowance && (*snapshot = ext_snapshot_take(run)))
            *allowance -= run.size;
    }
}

static void end_snapshots(chunk *moved, bool in_child)
{
    void **snapshot = moved->snapshots;
    for (uint64_t parts = moved->parts; parts; snapshot++) {
        const ext_pages run = take_run(moved, &parts);
        if (*snapshot)
            (in_child ? ext_snapshot_restore : ext_snapshot_drop)(run, *snapshot);
        else if (in_child)
            ext_disown_lazily(run);
    }
    free((void *)moved->snapshots);
    moved->snapshots = NULL;
}

static void before_fork(void)
{
    size_t allowance = SNAPSHOT_BYTES;

    pthread_mutex_lock(&ext.fork_mutex);
    for (int large = 0; ext.heap && large < 2; large++)
        EXT_LIST_FOREACH (node, &ext.heap->moved) {
            chunk *moved = EXT_CONTAINER(node, chunk, moved);
            if ((moved->base.size > (size_t)2 * LARGEST_SLAB) == large)
                take_snapshots(moved, &allowance);
        }
}

static void after_fork(bool in_child)
{
    if (ext.heap)
        EXT_LIST_FOREACH (node, &ext.heap->moved) {
            end_snapshots(EXT_CONTAINER(node, chunk, moved), in_child);
            if (in_child)
                ext_list_remove(node); /* the place in the segment is the parent's to give back */
        }
    pthread_mutex_unlock(&ext.fork_mutex);
}

static void after_fork_in_parent(void)
{
    after_fork(false);
}

static void after_fork_in_child(void)
{
    after_fork(true);
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* ---- Moving ---- */

static bool may_have_threads(void)
{
    int level = MPI_THREAD_MULTIPLE;
#if OMPI_MAJOR_VERSION >= 5
    if (ompi_mpi_state != OMPI_MPI_STATE_INIT_COMPLETED) /* sessions have no one level to ask for */
        return true;
#endif
    PMPI_Query_thread(&level);
    return level != MPI_THREAD_SINGLE || opal_using_threads();
}

static const char *move_locked(chunk *owner, uint64_t parts, ext_writers writers)
{
    struct ext_heap *heap = ext.heap;

    if (heap->runs >= MOST_RUNS)
        return "too many blocks have moved";
    if (!ext_listed(&owner->moved) && ext_pool_take_range(owner->base.size, &owner->reference) != 0)
        return "`ulimit -f` or the job's memory leaves no room";
    ext_list_add(&heap->moved, &owner->moved);
    while (parts) {
        const uint64_t before = parts;
        const char *obstacle = ext_adopt(take_run(owner, &parts), writers);
        if (obstacle)
            return obstacle;
        heap->runs -= runs_in(owner->parts);
        owner->parts |= before & ~parts;
        heap->runs += runs_in(owner->parts);
    }
    return NULL;
}

/* Returns NULL, or the reason why some of the parts stay private. */
static const char *move(chunk *owner, uint64_t parts, ext_writers writers)
{
    static pthread_once_t forks_watched = PTHREAD_ONCE_INIT;

    pthread_once(&forks_watched, watch_forks);
    pthread_mutex_lock(&ext.fork_mutex);
    const char *obstacle = move_locked(owner, parts, writers);
    pthread_mutex_unlock(&ext.fork_mutex);
    return obstacle;
}

uint64_t ext_heap_expose(const void *address, size_t size, bool may_move)
{
    chunk *owner = ext.heap ? (chunk *)ext_chunk_holding(&ext.heap->chunks, address, size) : NULL;

    if (!owner)
        return 0;
    const size_t offset = (size_t)((const char *)address - owner->base.address);
    const bool slab = owner->base.block_size;
    const uint64_t missing = parts_under(owner, slab ? 0 : offset, slab ? owner->base.size : size) & ~owner->parts;
    if (missing && may_move && !owner->stays) {
        const bool alone =
            slab ? owner->base.blocks_out == 1 && ext_small_size(size) == owner->base.block_size : size >= owner->asked;
        const char *obstacle = move(owner, missing, (ext_writers){may_have_threads(), !alone});
        if (obstacle)
            ext_verbose(1, "a window's memory from MPI_Alloc_mem stays private, because %s", obstacle);
    }
    if (!(missing & ~owner->parts))
        return owner->reference + offset;
    owner->stays = true;
    if (slab && may_move) {
        ext.heap->slabs_move_first = true;
        ext_slab_close(&owner->base);
    }
    return 0;
}

/* ---- Chunks and blocks ---- */

static void destroy_chunk(ext_chunk *base)
{
    chunk *removed = (chunk *)base;
    bool frees = !ext.heap->closing;

    if (ext_listed(&removed->moved)) {
        pthread_mutex_lock(&ext.fork_mutex);
        ext.heap->runs -= runs_in(removed->parts);
        ext_list_remove(&removed->moved);
        if (frees && (frees = ext_disown(all_pages(removed))))
            ext_pool_give_range(removed->reference, base->size);
        else
            keep_stores_private(removed);
        pthread_mutex_unlock(&ext.fork_mutex);
    }
    if (frees)
        free(removed->allocated);
    free(removed);
}

static void open_heap(void)
{
    struct ext_heap *heap = ext_zalloc(sizeof *heap);
    ext_chunks_init(&heap->chunks, SPARE_BYTES, destroy_chunk);
    ext_list_init(&heap->moved);
    ext.heap = heap; /* no fork looks at it before a move */
}

static chunk *take_chunk(size_t size, size_t alignment)
{
    const size_t page = (size_t)getpagesize();

    size = ext_round_up(size, page);
    alignment = ext_max(alignment, page);
    chunk *taken = (chunk *)ext_spares_take(&ext.heap->chunks, size, alignment);
    if (taken)
        return taken;
    void *allocated = malloc(size + alignment);
    if (!allocated)
        return NULL;
    taken = ext_alloc(sizeof *taken);
    *taken = (chunk){.base = {.address = (char *)ext_round_up((uintptr_t)allocated, alignment), .size = size},
                     .allocated = allocated};
    ext_chunks_add(&ext.heap->chunks, &taken->base);
    return taken;
}

static void *take_small(size_t size)
{
    struct ext_heap *heap = ext.heap;
    void *block = ext_slabs_take(&heap->chunks, size);
    if (block)
        return block;
    const size_t wanted = ext_min(ext_max(heap->slab_bytes / SLAB_GROWTH, SMALLEST_SLAB), LARGEST_SLAB);
    chunk *slab = take_chunk((wanted + size - 1) / size * size, 1);
    if (!slab)
        return NULL;
    const uint64_t unmoved = heap->slabs_move_first ? parts_under(slab, 0, slab->base.size) & ~slab->parts : 0;
    if (unmoved)
        slab->stays = move(slab, unmoved, (ext_writers){0}) != NULL;
    heap->slab_bytes += slab->base.size;
    ext_slab_open(&heap->chunks, &slab->base, size);
    return ext_slabs_take(&heap->chunks, size);
}

static void *take_from_pool(size_t size, size_t alignment)
{
    ext_block block = {0};
    if ((ext.segment->header || (!ext.self && ext_segment_create() == 0)) &&
        ext_pool_take(EXT_FROM_SEGMENT, size, alignment, false, &block) == 0)
        ext_map_set(&ext.heap->pooled, (uintptr_t)block.address, true);
    return block.address;
}

void *ext_heap_take(size_t size, size_t alignment)
{
    if (!ext.heap)
        open_heap();
    if (!size || size > PTRDIFF_MAX / 2 || alignment > PTRDIFF_MAX / 2)
        return NULL;
    if (ext_settings.alloc_mem == EXT_ALLOC_MEM_SHARED)
        return take_from_pool(size, alignment);
    if (size <= EXT_LARGEST_SMALL && alignment <= PAGE)
        return take_small(ext_small_size(ext_round_up(size, alignment)));
    chunk *taken = take_chunk(size, alignment);
    if (!taken)
        return NULL;
    taken->asked = size;
    return taken->base.address;
}

void ext_heap_give(void *address)
{
    struct ext_heap *heap = ext.heap;
    chunk *owner = heap ? (chunk *)ext_chunk_holding(&heap->chunks, address, 1) : NULL;

    if (!owner && heap && ext_map_get(&heap->pooled, (uintptr_t)address)) {
        ext_map_erase(&heap->pooled, (uintptr_t)address);
        ext_pool_give(&(ext_block){.address = address});
    }
    const bool slab = owner && owner->base.block_size;
    if (!owner || !ext_chunk_give(&heap->chunks, &owner->base, address))
        return;
    heap->slab_bytes -= slab ? owner->base.size : 0;
    /* A program that makes windows over short-lived blocks would pay for a move each time. */
    if (!owner->stays && (slab || owner->parts))
        ext_spares_keep(&heap->chunks, &owner->base, owner->base.size);
    else
        ext_chunks_remove(&heap->chunks, &owner->base);
}

void ext_heap_close(void)
{
    struct ext_heap *heap = ext.heap;
    if (!heap)
        return;
    ext_spares_remove(&heap->chunks);
    heap->closing = true;
    for (ext_chunk *left; (left = ext_chunks_any(&heap->chunks));)
        ext_chunks_remove(&heap->chunks, left);
    EXT_MAP_FOREACH (slot, &heap->pooled)
        ext_pool_bequeath((void *)(uintptr_t)slot->key);
    ext_map_clear(&heap->pooled);
    pthread_mutex_lock(&ext.fork_mutex);
    ext.heap = NULL;
    pthread_mutex_unlock(&ext.fork_mutex);
    free(heap);
}
