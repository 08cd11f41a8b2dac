/* Seeking, and copying run by run. */
#include "data/cursor.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

/* The node directly in `loop` that holds a position of the loop's first turn. */
static const ext_node *child_at(const ext_node *root, const ext_node *loop, uint64_t position)
{
    const ext_node *found = loop + 1;

    if (position == loop->before)
        return found;
    for (const ext_node *end = found + loop->items; end - found > 1;) {
        const ext_node *middle = found + (end - found) / 2;
        if (middle->before <= position)
            found = middle;
        else
            end = middle;
    }
    while (root + found->parent != loop)
        found = root + found->parent;
    return found;
}

/* Takes whole units off `*rest`, and returns their number. Mostly that needs no division. */
static uint64_t take_units(uint64_t *rest, uint64_t unit)
{
    if (*rest < unit)
        return 0;
    const uint64_t count = *rest / unit;
    *rest %= unit;
    return count;
}

static void descend(ext_cursor *cursor, uint64_t position)
{
    uint64_t rest = position;

    cursor->address = cursor->origin;
    cursor->node = cursor->root;
    do {
        const ext_node *loop = cursor->loop = cursor->node;
        cursor->loop_start = position - rest;
        cursor->turn = take_units(&rest, loop->length);
        cursor->address += cursor->turn * (uint64_t)loop->stride;
        cursor->node = child_at(cursor->root, loop, loop->before + rest);
        rest -= cursor->node->before - loop->before;
    } while (cursor->node->kind == EXT_LOOP);
    cursor->block = take_units(&rest, cursor->node->length);
    cursor->within = rest;
}

void ext_cursor_seek_layout(ext_cursor *cursor, ext_span span, uint64_t position)
{
    const ext_layout *layout = span.layout;

    if (layout->blocks == 1 && layout->extent == (int64_t)layout->size) {
        cursor->address = span.address + (uint64_t)layout->low + position;
        cursor->node = NULL;
        return;
    }
    cursor->origin = span.address;
    cursor->root = layout->root;
    descend(cursor, position);
}

void ext_cursor_leave_loop(ext_cursor *cursor)
{
    descend(cursor, cursor->loop_start + cursor->loop->count * cursor->loop->length);
}

void ext_cursor_enter_loops(ext_cursor *cursor)
{
    cursor->loop_start += cursor->turn * cursor->loop->length + cursor->node->before - cursor->loop->before;
    cursor->turn = 0;
    while (cursor->node->kind == EXT_LOOP)
        cursor->loop = cursor->node++;
}

/* ---- Copying ---- */

/* The string instruction of an AMD Zen 3 is over ten times slower if its destination lies just after its source within
 * a page. That is the case for a get from a window, which starts on a page, to a large block from malloc. Short copies
 * avoid the instruction, but on other processors they are slower than it. */
static bool stumbles_when_near;

#ifdef __x86_64__
__attribute__((constructor)) static void identify_processor(void)
{
    enum { FAMILY_BITS = 0x0ff00f00, ZEN_3_OR_4 = 0x00a00f00 };
    unsigned signature = 0, unused;

    __get_cpuid(1, &signature, &unused, &unused, &unused);
    stumbles_when_near = (signature & FAMILY_BITS) == ZEN_3_OR_4;
}
#endif

/* Beyond the size of a core's cache the C library gives up that instruction, for a loop that is slower. */
void ext_copy_long(void *to, const void *from, size_t bytes)
{
    enum { PAGE = 4096, NEAR = 32, STEP = 128 * 1024 };
    const uintptr_t distance = (uintptr_t)to - (uintptr_t)from;
    const size_t step = stumbles_when_near && (distance - 1) % PAGE < NEAR - 1 ? EXT_SHORT_COPY : STEP;
    size_t done = 0;

    for (; distance >= bytes && bytes - done > step; done += step)
        memmove((char *)to + done, (const char *)from + done, step);
    memmove((char *)to + done, (const char *)from + done, bytes - done);
}

EXT_INLINE void copy_blocks(ext_run piece, char *packed, size_t length, bool gather)
{
    uintptr_t block = (uintptr_t)piece.offset;

    if (piece.count == 1) {
        ext_copy_block(block, packed, length, gather);
    } else if (piece.places) {
#pragma GCC unroll 4
        for (uint64_t i = 0; i < piece.count; i++)
            ext_copy_block(block + (uintptr_t)piece.places[i], packed + i * length, length, gather);
    } else {
#pragma GCC unroll 4
        for (; piece.count; piece.count--, block += (uint64_t)piece.stride, packed += length)
            ext_copy_block(block, packed, length, gather);
    }
}

/* Constant lengths let the compiler turn each block's copy into a load and a store. */
EXT_INLINE void copy(ext_cursor *cursor, char *packed, size_t bytes, bool gather)
{
    for (size_t done = 0; done < bytes;) {
        const ext_run piece = ext_cursor_take(cursor, bytes - done);
        if (piece.length == 8)
            copy_blocks(piece, packed + done, 8, gather);
        else if (piece.length == 4)
            copy_blocks(piece, packed + done, 4, gather);
        else if (piece.length == 16)
            copy_blocks(piece, packed + done, 16, gather);
        else
            copy_blocks(piece, packed + done, piece.length, gather);
        done += piece.length * piece.count;
    }
}

EXT_INLINE void copy_runs(ext_run to, ext_run from, size_t length)
{
    uintptr_t there = (uintptr_t)to.offset, here = (uintptr_t)from.offset;

#pragma GCC unroll 4
    for (; to.count; to.count--, there += (uint64_t)to.stride, here += (uint64_t)from.stride)
        ext_copy((void *)there, (const void *)here, length);
}

void ext_copy_runs(const ext_run *to, const ext_run *from)
{
    if (to->count == 1)
        ext_copy((void *)to->offset, (const void *)from->offset, to->length);
    else if (to->length == 8)
        copy_runs(*to, *from, 8);
    else if (to->length == 4)
        copy_runs(*to, *from, 4);
    else if (to->length == 16)
        copy_runs(*to, *from, 16);
    else
        copy_runs(*to, *from, to->length);
}

void ext_gather(ext_cursor *from, void *packed, size_t bytes)
{
    copy(from, packed, bytes, true);
}

void ext_scatter(ext_cursor *to, const void *packed, size_t bytes)
{
    copy(to, (char *)packed, bytes, false);
}
