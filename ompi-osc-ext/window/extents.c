/* Segregated fit, with gaps joined as they arise. */
#include "window/extents.h"

#include "base/report.h"
#include "base/util.h"

#include <stdlib.h>

enum { TRIES_PER_SIZE = 16 };

typedef struct {
    ext_list node;
    uint64_t start, end;
} gap;

static unsigned highest_bit(uint64_t size)
{
    return 63 - (unsigned)__builtin_clzll(size);
}

void ext_extents_init(ext_extents *extents, uint64_t start)
{
    *extents = (ext_extents){.end = start};
    for (size_t i = 0; i < EXT_LENGTH(extents->by_size); i++)
        ext_list_init(&extents->by_size[i]);
}

void ext_extents_destroy(ext_extents *extents)
{
    EXT_MAP_FOREACH (slot, &extents->by_start)
        free((gap *)(uintptr_t)slot->value);
    ext_map_clear(&extents->by_start);
    ext_map_clear(&extents->by_end);
}

static void add_gap(ext_extents *extents, uint64_t start, uint64_t end)
{
    if (start == end)
        return;
    gap *added = ext_alloc(sizeof *added);
    *added = (gap){.start = start, .end = end};
    ext_list_add(&extents->by_size[highest_bit(end - start)], &added->node);
    ext_map_set(&extents->by_start, start, (uintptr_t)added);
    ext_map_set(&extents->by_end, end, (uintptr_t)added);
}

static gap remove_gap(ext_extents *extents, gap *removed)
{
    const gap was = *removed;
    ext_list_remove(&removed->node);
    ext_map_erase(&extents->by_start, was.start);
    ext_map_erase(&extents->by_end, was.end);
    free(removed);
    return was;
}

static gap *fitting_gap(ext_extents *extents, size_t size, size_t alignment)
{
    for (size_t bit = highest_bit(size); extents->by_start.used && bit < EXT_LENGTH(extents->by_size); bit++) {
        int tries = TRIES_PER_SIZE;
        EXT_LIST_FOREACH (node, &extents->by_size[bit]) {
            gap *next = EXT_CONTAINER(node, gap, node);
            if (ext_round_up(next->start, alignment) + size <= next->end)
                return next;
            if (!--tries)
                break;
        }
    }
    return NULL;
}

uint64_t ext_extents_take(ext_extents *extents, size_t size, size_t alignment)
{
    gap *found = fitting_gap(extents, size, alignment);
    const gap room = found ? remove_gap(extents, found) : (gap){.start = extents->end};
    const uint64_t start = ext_round_up(room.start, alignment);

    add_gap(extents, room.start, start);
    if (room.end)
        add_gap(extents, start + size, room.end);
    else
        extents->end = start + size;
    return start;
}

void ext_extents_give(ext_extents *extents, uint64_t start, size_t size)
{
    uint64_t end = start + size;
    gap *before = ext_map_pointer(&extents->by_end, start), *after = ext_map_pointer(&extents->by_start, end);

    EXT_ASSERT(end <= extents->end && !ext_map_get(&extents->by_start, start));
    if (before)
        start = remove_gap(extents, before).start;
    if (after)
        end = remove_gap(extents, after).end;
    if (end == extents->end)
        extents->end = start;
    else
        add_gap(extents, start, end);
}
