/* Walks a buffer in the order of its packed bytes. */
#ifndef EXT_DATA_CURSOR_H
#define EXT_DATA_CURSOR_H

#include "base/util.h"
#include "data/layout.h"

#include <string.h>

/* A buffer: instances of a layout from an address on. The address may be another process's. */
typedef struct {
    uintptr_t address;
    ext_layout *layout; /* NULL: contiguous */
} ext_span;

/* Not to be copied: it may point into itself. */
typedef struct {
    uintptr_t address;   /* of the current instance; if contiguous, of the next byte */
    const ext_run *runs; /* NULL: contiguous */
    size_t run_count, index;
    uint64_t block, within;
    int64_t extent;
    ext_run whole; /* all instances of a one-block layout */
} ext_cursor;

void ext_cursor_seek_layout(ext_cursor *cursor, ext_span span, uint64_t position);

/* Starts a cursor at the packed byte `position`. */
static inline void ext_cursor_seek(ext_cursor *cursor, ext_span span, uint64_t position)
{
    if (span.layout)
        ext_cursor_seek_layout(cursor, span, position);
    else
        *cursor = (ext_cursor){.address = span.address + position};
}

/* Starts a cursor over runs whose offsets are addresses. */
static inline void ext_cursor_over(ext_cursor *cursor, const ext_run *runs, size_t count)
{
    *cursor = (ext_cursor){.runs = runs, .run_count = count};
}

/* The next blocks, at most `limit` > 0 bytes of them. The offset of the result is an address. */
static inline ext_run ext_cursor_take(ext_cursor *cursor, size_t limit)
{
    ext_run piece = {.offset = (int64_t)cursor->address, .length = limit, .count = 1};
    if (!cursor->runs) {
        cursor->address += limit;
        return piece;
    }
    const ext_run *run = &cursor->runs[cursor->index];
    piece.offset =
        (int64_t)(cursor->address + (uint64_t)run->offset + cursor->block * (uint64_t)run->stride + cursor->within);
    if (cursor->within || limit < run->length) {
        piece.length = ext_min(run->length - cursor->within, limit);
        cursor->within += piece.length;
        if (cursor->within < run->length)
            return piece;
        cursor->within = 0;
    } else {
        const uint64_t left = run->count - cursor->block;
        piece.length = run->length;
        piece.stride = run->stride;
        piece.count = left * run->length <= limit ? left : limit / run->length;
    }
    cursor->block += piece.count;
    if (cursor->block == run->count) {
        cursor->block = 0;
        if (++cursor->index == cursor->run_count) {
            cursor->index = 0;
            cursor->address += (uint64_t)cursor->extent;
        }
    }
    return piece;
}

static inline uintptr_t ext_run_block(const ext_run *piece, uint64_t index)
{
    return (uint64_t)piece->offset + index * (uint64_t)piece->stride;
}

/* A copy with no call for the commonest sizes. */
EXT_INLINE void ext_copy(void *to, const void *from, size_t bytes)
{
    if (EXT_LIKELY(bytes == 8))
        memmove(to, from, 8);
    else if (bytes == 4)
        memmove(to, from, 4);
    else
        memmove(to, from, bytes);
}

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
