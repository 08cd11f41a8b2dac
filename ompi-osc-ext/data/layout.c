/* The life of layouts, and the check of their nodes. */
#include "data/layout.h"

#include "base/report.h"
#include "base/util.h"

#include <stdlib.h>
#include <string.h>

/* Loops of two turns or more could not nest deeper without their size overflowing. */
enum { DEEPEST = 64 };

atomic_size_t ext_orphaned_bytes;

ext_layout *ext_layout_new(int64_t extent, size_t room)
{
    ext_layout *layout = ext_alloc(sizeof *layout + room);
    atomic_init(&layout->references, 1);
    atomic_init(&layout->orphaned, false);
    layout->extent = extent;
    layout->bytes = 0;
    layout->room = room;
    layout->root = NULL;
    return layout;
}

ext_layout *ext_layout_append(ext_layout *layout, const void *bytes, size_t size)
{
    if (size > layout->room - layout->bytes) {
        layout->room = ext_max(layout->bytes + size, layout->room + layout->room / 2);
        layout = ext_realloc(layout, sizeof *layout + layout->room);
    }
    if (size)
        memcpy((char *)layout->nodes + layout->bytes, bytes, size);
    layout->bytes += size;
    return layout;
}

/* ---- Sealing ---- */

/* A pass through the nodes. It needs no stack, because leaving a loop can undo what entering it did. */
typedef struct {
    ext_layout *layout;
    uint32_t loop, depth;
    uint64_t turns;       /* of all open loops together */
    int64_t below, above; /* how far their other turns reach from the first */
    int64_t position;
    uint64_t places_used, place_count;
} survey;

/* Widens [*low, *high) to cover `count` > 0 copies of it, `stride` apart. */
static bool repeat_bounds(uint64_t count, int64_t stride, int64_t *low, int64_t *high)
{
    int64_t reach;
    int64_t *end = stride < 0 ? low : high;
    return !__builtin_mul_overflow(count - 1, stride, &reach) && !__builtin_add_overflow(*end, reach, end);
}

/* Moves the position to the end of a node. */
static bool pass(survey *at, const ext_node *node)
{
    int64_t bytes;
    return !__builtin_mul_overflow(node->length, node->count, &bytes) &&
           !__builtin_add_overflow(node->before, bytes, &at->position);
}

static bool enter_loop(survey *at, uint32_t index)
{
    const ext_node *nodes = at->layout->nodes, *loop = &nodes[index];

    if (!loop->items || loop->items > at->loop + nodes[at->loop].items - index || ++at->depth > DEEPEST)
        return false;
    at->loop = index;
    at->layout->alignment |= loop->count > 1 ? (uint64_t)loop->stride : 0;
    return !__builtin_mul_overflow(at->turns, loop->count, &at->turns) &&
           repeat_bounds(loop->count, loop->stride, &at->below, &at->above);
}

static bool leave_loop(survey *at)
{
    ext_node *loop = &at->layout->nodes[at->loop];
    int64_t *end = loop->stride < 0 ? &at->below : &at->above;

    *end = (int64_t)((uint64_t)*end - (loop->count - 1) * (uint64_t)loop->stride);
    at->turns /= loop->count;
    at->depth--;
    at->loop = loop->parent;
    loop->length = (uint64_t)at->position - loop->before;
    return pass(at, loop);
}

typedef struct {
    int32_t least, most;
    uint32_t distances; /* the or of those from the first place */
} spread;

EXT_INLINE void widen(spread *found, const int32_t *places, size_t from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const int32_t place = places[from + i];
        found->least = place < found->least ? place : found->least;
        found->most = place > found->most ? place : found->most;
        found->distances |= (uint32_t)place - (uint32_t)places[0];
    }
}

EXT_VECTORISED static spread spread_of(const int32_t *places, size_t count)
{
    const size_t vectors = count & ~(size_t)7; /* at -O2 the compiler vectorises only a loop that leaves no rest */
    spread found = {places[0], places[0], 0};

    widen(&found, places, 0, vectors);
    widen(&found, places, vectors, count - vectors);
    return found;
}

/* Finds the offsets of a list's first, lowest and highest block. */
static bool survey_list(survey *at, ext_node *list, int64_t *first, int64_t *low, int64_t *high)
{
    if (list->count > at->place_count - at->places_used)
        return false;
    const int32_t *places = ext_places(at->layout->nodes) + at->places_used;
    const spread found = spread_of(places, list->count);

    list->first_place = at->places_used;
    at->places_used += list->count;
    at->layout->alignment |= found.distances;
    return !__builtin_add_overflow(list->offset, places[0], first) &&
           !__builtin_add_overflow(list->offset, found.least, low) &&
           !__builtin_add_overflow(list->offset, found.most, high);
}

static bool survey_blocks(survey *at, ext_node *node)
{
    ext_layout *layout = at->layout;
    int64_t first = node->offset, low = first, high = first;

    if (!node->length ||
        !(node->kind == EXT_LIST ? survey_list(at, node, &first, &low, &high)
                                 : repeat_bounds(node->count, node->stride, &low, &high)) ||
        __builtin_add_overflow(low, at->below, &low) || __builtin_add_overflow(high, at->above, &high) ||
        __builtin_add_overflow(high, node->length, &high))
        return false;
    if (!node->before)
        layout->first = first;
    layout->alignment |= (uint64_t)first - (uint64_t)layout->first;
    layout->alignment |= node->kind == EXT_RUN && node->count > 1 ? (uint64_t)node->stride : 0;
    layout->blocks += node->count * at->turns;
    layout->low = low < layout->low ? low : layout->low;
    layout->high = high > layout->high ? high : layout->high;
    return pass(at, node);
}

static bool survey_node(survey *at, uint32_t index)
{
    ext_node *nodes = at->layout->nodes, *node = &nodes[index];

    node->before = (uint64_t)at->position;
    node->parent = at->loop;
    if (!node->count || node->kind > EXT_LOOP)
        return false;
    if (node->kind == EXT_LOOP)
        return enter_loop(at, index);
    if (!survey_blocks(at, node))
        return false;
    while (at->loop && index == at->loop + nodes[at->loop].items)
        if (!leave_loop(at))
            return false;
    return true;
}

static ext_node root_of(uint64_t items, uint64_t length, int64_t stride)
{
    return (ext_node){.kind = EXT_LOOP, .items = items, .length = length, .count = UINT64_MAX, .stride = stride};
}

bool ext_layout_seal(ext_layout *layout)
{
    const size_t most_nodes = ext_min(layout->bytes / sizeof(ext_node), UINT32_MAX);
    if (most_nodes < 2 || !layout->nodes[0].items || layout->nodes[0].items >= most_nodes)
        return false;
    const uint32_t items = (uint32_t)layout->nodes[0].items;
    survey at = {.layout = layout,
                 .turns = 1,
                 .place_count = (layout->bytes - (1 + items) * sizeof(ext_node)) / sizeof(int32_t)};

    layout->blocks = layout->alignment = 0;
    layout->low = INT64_MAX;
    layout->high = INT64_MIN;
    for (uint32_t index = 1; index <= items; index++)
        if (!survey_node(&at, index))
            return false;
    layout->size = (uint64_t)at.position;
    layout->nodes[0] = root_of(items, layout->size, layout->extent);
    layout->root = layout->nodes;
    if (layout->blocks == 1) {
        const uint64_t count = UINT64_MAX / layout->size;
        layout->single[0] = root_of(1, count * layout->size, 0);
        layout->single[1] = (ext_node){
            .kind = EXT_RUN, .offset = layout->low, .length = layout->size, .count = count, .stride = layout->extent};
        layout->root = layout->single;
    }
    return true;
}

/* ---- Use ---- */

void ext_layout_retain(ext_layout *layout)
{
    if (layout)
        atomic_fetch_add_explicit(&layout->references, 1, memory_order_relaxed);
}

/* MPI_Type_free calls this and the next without the component's lock. */
void ext_layout_release(ext_layout *layout)
{
    if (!layout || atomic_fetch_sub_explicit(&layout->references, 1, memory_order_acq_rel) != 1)
        return;
    if (ext_layout_is_large(layout) && atomic_load_explicit(&layout->orphaned, memory_order_relaxed))
        atomic_fetch_sub_explicit(&ext_orphaned_bytes, layout->bytes, memory_order_relaxed);
    free(layout);
}

void ext_layout_orphan(ext_layout *layout)
{
    if (!layout)
        return;
    if (ext_layout_is_large(layout))
        atomic_fetch_add_explicit(&ext_orphaned_bytes, layout->bytes, memory_order_relaxed);
    atomic_store_explicit(&layout->orphaned, true, memory_order_relaxed);
    ext_layout_release(layout);
}

bool ext_layout_bounds(const ext_layout *layout, uint64_t bytes, int64_t *low, int64_t *high)
{
    if (!layout) {
        *low = 0;
        *high = (int64_t)bytes;
        return bytes <= INT64_MAX;
    }
    *low = layout->low;
    *high = layout->high;
    return bytes <= layout->size || repeat_bounds((bytes - 1) / layout->size + 1, layout->extent, low, high);
}
