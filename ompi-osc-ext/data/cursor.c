/* Seeking, and copying run by run. */
#include "data/cursor.h"

void ext_cursor_seek_layout(ext_cursor *cursor, ext_span span, uint64_t position)
{
    const ext_layout *layout = span.layout;
    *cursor = (ext_cursor){
        .address = span.address, .runs = layout->runs, .run_count = layout->run_count, .extent = layout->extent};
    if (layout->blocks == 1) {
        if (layout->extent == (int64_t)layout->size) {
            *cursor = (ext_cursor){.address = span.address + (uint64_t)layout->low + position};
            return;
        }
        cursor->whole = (ext_run){layout->low, layout->size, UINT64_MAX / layout->size, layout->extent};
        cursor->runs = &cursor->whole;
    } else if (position) {
        cursor->address += position / layout->size * (uint64_t)layout->extent;
        position %= layout->size;
        for (size_t end = layout->run_count; end - cursor->index > 1;) {
            const size_t middle = cursor->index + (end - cursor->index) / 2;
            if (layout->before[middle] <= position)
                cursor->index = middle;
            else
                end = middle;
        }
        position -= layout->before[cursor->index];
    }
    if (position) {
        cursor->block = position / cursor->runs[cursor->index].length;
        cursor->within = position % cursor->runs[cursor->index].length;
    }
}

EXT_INLINE void copy_blocks(uintptr_t to, int64_t to_stride, uintptr_t from, int64_t from_stride, size_t length,
                            uint64_t count)
{
#pragma GCC unroll 4
    for (; count; count--, to += (uint64_t)to_stride, from += (uint64_t)from_stride)
        memmove((void *)to, (const void *)from, length);
}

/* Constant lengths let the compiler turn each block's copy into a load and a store. */
EXT_INLINE void copy_strided(uintptr_t to, int64_t to_stride, uintptr_t from, int64_t from_stride, size_t length,
                             uint64_t count)
{
    if (length == 8)
        copy_blocks(to, to_stride, from, from_stride, 8, count);
    else if (length == 4)
        copy_blocks(to, to_stride, from, from_stride, 4, count);
    else if (length == 16)
        copy_blocks(to, to_stride, from, from_stride, 16, count);
    else
        copy_blocks(to, to_stride, from, from_stride, length, count);
}

void ext_gather(ext_cursor *from, void *packed, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ext_run piece = ext_cursor_take(from, bytes - done);
        copy_strided((uintptr_t)packed + done, (int64_t)piece.length, (uintptr_t)piece.offset, piece.stride,
                     piece.length, piece.count);
        done += piece.length * piece.count;
    }
}

void ext_scatter(ext_cursor *to, const void *packed, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ext_run piece = ext_cursor_take(to, bytes - done);
        copy_strided((uintptr_t)piece.offset, piece.stride, (uintptr_t)packed + done, (int64_t)piece.length,
                     piece.length, piece.count);
        done += piece.length * piece.count;
    }
}
