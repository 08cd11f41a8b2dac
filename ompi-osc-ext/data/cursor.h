/* Walks a buffer in the order of its packed bytes. */
#ifndef EXT_DATA_CURSOR_H
#define EXT_DATA_CURSOR_H

#include "base/util.h"
#include "data/layout.h"

#include <string.h>

enum { EXT_SHORT_COPY = 2048 }; /* which the C library does not leave to a string instruction */

/* A buffer: instances of a layout from an address on. The address may be another process's. */
typedef struct {
    uintptr_t address;
    ext_layout *layout; /* NULL: contiguous */
} ext_span;

/* `count` blocks of `length` bytes. Without places, the first is at `offset` and each `stride` after the one before. */
typedef struct {
    int64_t offset;
    uint64_t length, count;
    int64_t stride;
    const int32_t *places; /* or else each is at `offset` plus its place */
} ext_run;

/* It knows only the innermost loop that it is in, so its size is the same for any nesting. When that loop ends, it
 * finds its way from the root again. */
typedef struct {
    uintptr_t address;    /* what offsets count from in this turn; if contiguous, that of the next byte */
    const ext_node *node; /* NULL: contiguous */
    const ext_node *loop, *root;
    uint64_t turn, block, within;
    uint64_t loop_start; /* the packed position at which the loop was entered */
    uintptr_t origin;    /* the buffer's address */
} ext_cursor;

void ext_cursor_seek_layout(ext_cursor *cursor, ext_span span, uint64_t position);

/* Starts a cursor at the packed byte `position`. */
static inline void ext_cursor_seek(ext_cursor *cursor, ext_span span, uint64_t position)
{
    if (span.layout) {
        ext_cursor_seek_layout(cursor, span, position);
    } else {
        cursor->address = span.address + position;
        cursor->node = NULL;
    }
}

/* Starts a cursor over a root with runs and lists whose offsets are addresses. They need not be sealed. */
static inline void ext_cursor_over(ext_cursor *cursor, const ext_node *root)
{
    *cursor = (ext_cursor){.node = root + 1, .loop = root, .root = root};
}

static inline uintptr_t ext_run_block(const ext_run *piece, uint64_t index)
{
    return (uint64_t)piece->offset + (piece->places ? (uint64_t)piece->places[index] : index * (uint64_t)piece->stride);
}

/* For ext_cursor_take: from the end of a loop, and from a node that is a loop, to the next blocks. */
void ext_cursor_leave_loop(ext_cursor *cursor);
void ext_cursor_enter_loops(ext_cursor *cursor);

EXT_INLINE void ext_cursor_next_node(ext_cursor *cursor)
{
    const ext_node *loop = cursor->loop;

    cursor->block = 0;
    if (cursor->node++ == loop + loop->items) {
        if (++cursor->turn == loop->count) {
            ext_cursor_leave_loop(cursor);
            return;
        }
        cursor->address += (uint64_t)loop->stride;
        cursor->node = loop + 1;
    }
    if (cursor->node->kind == EXT_LOOP)
        ext_cursor_enter_loops(cursor);
}

/* The next blocks, at most `limit` > 0 bytes of them. The offset of the result is an address, and if the result has one
 * block, it is that block's. */
EXT_INLINE ext_run ext_cursor_take(ext_cursor *cursor, size_t limit)
{
    const ext_node *node = cursor->node;
    if (!node) {
        cursor->address += limit;
        return (ext_run){.offset = (int64_t)(cursor->address - limit), .length = limit, .count = 1};
    }
    const uint64_t left = node->count - cursor->block;
    ext_run piece = {.offset = (int64_t)(cursor->address + (uint64_t)node->offset), .length = node->length, .count = 1};

    if (cursor->within || limit < node->length)
        piece.length = ext_min(node->length - cursor->within, limit);
    else
        piece.count = left * node->length <= limit ? left : limit / node->length;
    if (node->kind == EXT_RUN) {
        piece.offset = (int64_t)((uint64_t)piece.offset + cursor->block * (uint64_t)node->stride + cursor->within);
        piece.stride = node->stride;
    } else {
        const int32_t *places = ext_places(cursor->root) + node->first_place + cursor->block;
        if (piece.count > 1)
            piece.places = places;
        else
            piece.offset = (int64_t)((uint64_t)piece.offset + (uint64_t)*places + cursor->within);
    }
    cursor->within += piece.length;
    if (cursor->within < node->length)
        return piece;
    cursor->within = 0;
    cursor->block += piece.count;
    if (piece.count == left)
        ext_cursor_next_node(cursor);
    return piece;
}

/* Like memmove. */
void ext_copy_long(void *to, const void *from, size_t bytes);

/* A copy with no call for the commonest sizes. */
EXT_INLINE void ext_copy(void *to, const void *from, size_t bytes)
{
    if (EXT_LIKELY(bytes == 8))
        memmove(to, from, 8);
    else if (bytes == 4)
        memmove(to, from, 4);
    else if (bytes <= EXT_SHORT_COPY)
        memmove(to, from, bytes);
    else
        ext_copy_long(to, from, bytes);
}

/* Copies a block to packed memory if `gather`, or else from it. */
EXT_INLINE void ext_copy_block(uintptr_t block, char *packed, size_t length, bool gather)
{
    ext_copy(gather ? packed : (void *)block, gather ? (void *)block : packed, length);
}

/* For two runs without places, with the same length and count, whose offsets are addresses. */
void ext_copy_runs(const ext_run *to, const ext_run *from);

/* Copy the cursor's next bytes to, or from, packed memory. */
void ext_gather(ext_cursor *from, void *packed, size_t bytes);
void ext_scatter(ext_cursor *to, const void *packed, size_t bytes);

/* The same for a part of a span. */
static inline void ext_pack(ext_span from, uint64_t position, void *packed, size_t bytes)
{
    ext_cursor cursor;
    if (!from.layout) {
        ext_copy(packed, (const void *)(from.address + position), bytes);
        return;
    }
    ext_cursor_seek_layout(&cursor, from, position);
    ext_gather(&cursor, packed, bytes);
}

static inline void ext_unpack(ext_span to, uint64_t position, const void *packed, size_t bytes)
{
    ext_cursor cursor;
    if (!to.layout) {
        ext_copy((void *)(to.address + position), packed, bytes);
        return;
    }
    ext_cursor_seek_layout(&cursor, to, position);
    ext_scatter(&cursor, packed, bytes);
}

#endif
