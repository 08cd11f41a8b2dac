/* A treap, whose priorities are hashes of the start addresses, and in front of it an index that finds nearly every
 * region in a time that does not depend on their number.
 *
 * A region's "scale" is the highest bit of its size. In cells of that size, it is the only region of its scale to start
 * in its cell, and ends at most two cells on. The index is a hash table from scale and cell to a node. It only guesses:
 * a later region may take the slot, and the treap then has the answer. */
#include "window/regions.h"

#include "base/compat.h"
#include "base/report.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 8, CELLS_SPANNED = 3, SHALLOW = 16 /* nodes, among which the treap is as fast */ };

int ext_regions_create(ext_regions **regions)
{
    *regions = ext_zalloc(sizeof **regions);
    (*regions)->used = 1;
    return ext_pool_take_for("a dynamic window", sizeof(ext_region_tree), &(*regions)->tree);
}

void ext_regions_destroy(ext_regions *regions)
{
    if (!regions)
        return;
    ext_pool_give(&regions->tree);
    ext_pool_give(&regions->nodes);
    ext_map_clear(&regions->empty);
    ext_map_clear(&regions->repeats);
    free(regions);
}

/* The region that starts last at or before `address`. */
static const ext_region *floor_of(const ext_region_tree *tree, const ext_region *nodes, uint64_t address)
{
    const ext_region *found = NULL;
    for (uint32_t at = tree->root; at; at = nodes[at].children[nodes[at].start <= address])
        if (nodes[at].start <= address)
            found = &nodes[at];
    return found;
}

static size_t slot_for(const ext_region_tree *tree, unsigned scale, uint64_t cell)
{
    return ext_mix(cell << 6 | scale) & ((size_t)tree->capacity * EXT_INDEX_SLOTS - 1);
}

static void add_to_index(ext_region_tree *tree, ext_region *nodes, uint32_t added)
{
    const unsigned scale = 63 - (unsigned)__builtin_clzll(nodes[added].end - nodes[added].start);
    const size_t slot = slot_for(tree, scale, nodes[added].start >> scale);

    nodes[slot / EXT_INDEX_SLOTS].index[slot % EXT_INDEX_SLOTS] = added;
    tree->scales |= (uint64_t)1 << scale;
}

/* Node 0 and detached nodes end at 0, so they hold no address. */
static const ext_region *look_up(const ext_region_tree *tree, const ext_region *nodes, uint64_t address)
{
    for (unsigned back = 0; tree->capacity > SHALLOW && back < CELLS_SPANNED; back++)
        for (uint64_t scales = tree->scales; scales; scales &= scales - 1) {
            const unsigned scale = (unsigned)__builtin_ctzll(scales);
            const size_t slot = slot_for(tree, scale, (address >> scale) - back);
            const ext_region *guess = &nodes[nodes[slot / EXT_INDEX_SLOTS].index[slot % EXT_INDEX_SLOTS]];
            if (guess->start <= address && address < guess->end)
                return guess;
        }
    return floor_of(tree, nodes, address);
}

static int grow(ext_regions *regions)
{
    ext_region_tree *tree = regions->tree.address;
    const size_t capacity = tree->capacity ? 2 * (size_t)tree->capacity : FIRST_CAPACITY;
    ext_block grown;

    if (capacity > UINT32_MAX || ext_pool_take_for("attached regions", capacity * sizeof(ext_region), &grown))
        return MPI_ERR_RMA_ATTACH;
    /* No node is free, or there would be no need to grow. */
    ext_region_tree larger = {.capacity = (uint32_t)capacity};
    ext_region *nodes = grown.address;
    for (uint32_t at = 1; at < tree->capacity; at++) {
        memcpy(&nodes[at], (ext_region *)regions->nodes.address + at, offsetof(ext_region, index));
        add_to_index(&larger, nodes, at);
    }
    ext_spin_lock(&tree->lock);
    tree->nodes = ext_pool_reference(grown.address, grown.size);
    tree->capacity = larger.capacity;
    tree->scales = larger.scales;
    ext_spin_unlock(&tree->lock);
    ext_pool_give(&regions->nodes);
    regions->nodes = grown;
    return MPI_SUCCESS;
}

/* Goes down to where the node's priority belongs, and splits the subtree there into its two children. */
static void insert(ext_region_tree *tree, ext_region *nodes, uint32_t added)
{
    const uint64_t start = nodes[added].start;
    uint32_t *place = &tree->root;
    while (*place && ext_mix(nodes[*place].start) > ext_mix(start))
        place = &nodes[*place].children[nodes[*place].start < start];

    uint32_t *ends[2] = {&nodes[added].children[0], &nodes[added].children[1]};
    for (uint32_t at = *place; at;) {
        const int side = nodes[at].start > start;
        *ends[side] = at;
        ends[side] = &nodes[at].children[!side];
        at = *ends[side];
    }
    *ends[0] = *ends[1] = 0;
    *place = added;
}

/* Replaces the node at `place` by the merger of its children. */
static void unlink_node(ext_region *nodes, uint32_t *place)
{
    uint32_t sides[2] = {nodes[*place].children[0], nodes[*place].children[1]};
    while (sides[0] && sides[1]) {
        const int side = ext_mix(nodes[sides[1]].start) > ext_mix(nodes[sides[0]].start);
        *place = sides[side];
        place = &nodes[sides[side]].children[!side];
        sides[side] = *place;
    }
    *place = sides[0] | sides[1];
}

static void count_up(ext_map *counts, uint64_t address)
{
    ext_map_set(counts, address, ext_map_get(counts, address) + 1);
}

/* False if the count was 0. */
static bool count_down(ext_map *counts, uint64_t address)
{
    const uint64_t count = ext_map_get(counts, address);
    if (count == 1)
        ext_map_erase(counts, address);
    else if (count)
        ext_map_set(counts, address, count - 1);
    return count;
}

int ext_regions_attach(ext_regions *regions, void *base, size_t size, uint64_t reference)
{
    ext_region_tree *tree = regions->tree.address;
    const uint64_t start = (uintptr_t)base, end = start + size;

    if (size > INT64_MAX || end < start || !base)
        return EXT_ERROR(MPI_ERR_SIZE, "MPI_Win_attach: %td bytes at %p are no region", (ptrdiff_t)size, base);
    if (!size) {
        count_up(&regions->empty, start);
        return MPI_SUCCESS;
    }
    const ext_region *last = floor_of(tree, regions->nodes.address, end - 1);
    if (last && last->start == start && last->end == end) { /* a mistake that other implementations accept */
        count_up(&regions->repeats, start);
        return MPI_SUCCESS;
    }
    if (last && last->end > start)
        return EXT_ERROR(MPI_ERR_RMA_ATTACH, "MPI_Win_attach: %zu bytes at %p overlap the region attached at %p", size,
                         base, (void *)last->start);
    const int error = !regions->recycled && regions->used >= tree->capacity ? grow(regions) : MPI_SUCCESS;
    if (error)
        return error;

    ext_region *nodes = regions->nodes.address;
    const uint32_t added = regions->recycled ? regions->recycled : regions->used++;
    if (regions->recycled)
        regions->recycled = nodes[added].children[0];
    ext_spin_lock(&tree->lock);
    nodes[added].start = start;
    nodes[added].end = end;
    nodes[added].reference = reference;
    tree->on_device += reference == EXT_ON_DEVICE;
    insert(tree, nodes, added);
    add_to_index(tree, nodes, added);
    ext_spin_unlock(&tree->lock);
    return MPI_SUCCESS;
}

int ext_regions_detach(ext_regions *regions, const void *base)
{
    ext_region_tree *tree = regions->tree.address;
    ext_region *nodes = regions->nodes.address;
    uint32_t *place = &tree->root;

    while (*place && nodes[*place].start != (uintptr_t)base)
        place = &nodes[*place].children[nodes[*place].start < (uintptr_t)base];
    const uint32_t removed = *place;
    if (count_down(removed ? &regions->repeats : &regions->empty, (uintptr_t)base))
        return MPI_SUCCESS;
    if (!removed)
        return EXT_ERROR(MPI_ERR_RMA_RANGE, "MPI_Win_detach: no attached region starts at %p", base);
    ext_spin_lock(&tree->lock);
    unlink_node(nodes, place);
    nodes[removed].end = 0;
    tree->on_device -= nodes[removed].reference == EXT_ON_DEVICE;
    if (!tree->root)
        tree->scales = 0;
    atomic_store_explicit(&tree->detaches, atomic_load_explicit(&tree->detaches, memory_order_relaxed) + 1,
                          memory_order_relaxed);
    ext_spin_unlock(&tree->lock);
    nodes[removed].children[0] = regions->recycled;
    regions->recycled = removed;
    return MPI_SUCCESS;
}

/* Adjacent regions count as one. */
static bool covered(const ext_region_tree *tree, const ext_region *nodes, uint64_t start, uint64_t end)
{
    while (start < end) {
        const ext_region *region = look_up(tree, nodes, start);
        if (!region || region->end <= start)
            return false;
        start = region->end;
    }
    return true;
}

bool ext_regions_hold(const ext_region_tree *tree, const ext_region *nodes, ext_span access, uint64_t bytes,
                      uint64_t position, uint64_t end, ext_region *holder)
{
    int64_t low, high;
    uint64_t first, last;

    *holder = (ext_region){0};
    if (!ext_layout_bounds(access.layout, bytes, &low, &high) || __builtin_add_overflow(access.address, low, &first) ||
        __builtin_add_overflow(access.address, high, &last))
        return false;
    const ext_region *region = look_up(tree, nodes, first);
    if (region && last <= region->end) {
        *holder = *region;
        return true;
    }
    ext_cursor cursor;
    ext_cursor_seek(&cursor, access, position);
    while (position < end) {
        const ext_run piece = ext_cursor_take(&cursor, end - position);
        for (uint64_t i = 0; i < piece.count; i++)
            if (!covered(tree, nodes, ext_run_block(&piece, i), ext_run_block(&piece, i) + piece.length))
                return false;
        position += piece.length * piece.count;
    }
    return true;
}
