/* Freed blocks go back to the pool in the order of their frees. */
#include "window/quarantine.h"

#include "base/context.h"
#include "base/list.h"
#include "base/map.h"
#include "base/poison.h"
#include "base/report.h"
#include "base/settings.h"
#include "base/util.h"

#include <stdlib.h>
#include <unistd.h>

enum { GAP = 256, MOST_BYTES = 64 << 20 };

typedef struct {
    ext_list node;
    ext_block whole; /* with its gaps */
} fenced;

struct ext_quarantine {
    ext_map in_use; /* by the address that the window has */
    ext_list freed;
    size_t bytes;
};

void ext_quarantine_open(void)
{
    if (!ext_settings.check || !ext_can_poison())
        return;
    ext.quarantine = ext_zalloc(sizeof *ext.quarantine);
    ext_list_init(&ext.quarantine->freed);
}

int ext_take_with_gaps(enum ext_source source, size_t size, size_t alignment, ext_block *block)
{
    const size_t page = (size_t)getpagesize(), front = ext_max(alignment, size >= page ? page : GAP);
    ext_block whole;

    const int error = ext_pool_take(source, front + size + GAP, alignment, true, &whole);
    if (error)
        return error;
    fenced *taken = ext_zalloc(sizeof *taken);
    taken->whole = whole;
    *block = (ext_block){(char *)whole.address + front, size};
    ext_poison((uintptr_t)whole.address, front);
    ext_poison((uintptr_t)block->address + size, whole.size - front - size);
    ext_map_set(&ext.quarantine->in_use, (uintptr_t)block->address, (uintptr_t)taken);
    return 0;
}

static void release_down_to(size_t bytes)
{
    EXT_LIST_FOREACH (node, &ext.quarantine->freed) {
        fenced *oldest = EXT_CONTAINER(node, fenced, node);
        if (ext.quarantine->bytes <= bytes)
            return;
        ext_list_remove(node);
        ext.quarantine->bytes -= oldest->whole.size;
        ext_unpoison((uintptr_t)oldest->whole.address, oldest->whole.size);
        ext_pool_discard(&oldest->whole);
        free(oldest);
    }
}

void ext_quarantine(ext_block *block)
{
    if (!block->address)
        return;
    fenced *freed = ext_map_pointer(&ext.quarantine->in_use, (uintptr_t)block->address);
    ext_map_erase(&ext.quarantine->in_use, (uintptr_t)block->address);
    ext_poison((uintptr_t)freed->whole.address, freed->whole.size);
    ext_list_add(&ext.quarantine->freed, &freed->node);
    ext.quarantine->bytes += freed->whole.size;
    release_down_to(MOST_BYTES);
    *block = (ext_block){0};
}

void ext_quarantine_close(void)
{
    if (!ext.quarantine)
        return;
    release_down_to(0);
    EXT_MAP_FOREACH (slot, &ext.quarantine->in_use) {
        fenced *left = (fenced *)(uintptr_t)slot->value;
        ext_unpoison((uintptr_t)left->whole.address, left->whole.size);
        free(left);
    }
    ext_map_clear(&ext.quarantine->in_use);
    free(ext.quarantine);
    ext.quarantine = NULL;
}
