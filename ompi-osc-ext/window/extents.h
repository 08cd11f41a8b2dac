/* Which ranges of this process's segment are free. Ranges are used again, so the file's length follows the most that
 * is in use at a time. */
#ifndef EXT_WINDOW_EXTENTS_H
#define EXT_WINDOW_EXTENTS_H

#include "base/list.h"
#include "base/map.h"

typedef struct {
    uint64_t end;             /* everything from here on is free */
    ext_map by_start, by_end; /* the gaps before that, none of which adjoins another */
    ext_list by_size[64];     /* the same, by the highest bit of their size */
} ext_extents;

void ext_extents_init(ext_extents *extents, uint64_t start);
void ext_extents_destroy(ext_extents *extents);

uint64_t ext_extents_take(ext_extents *extents, size_t size, size_t alignment);
void ext_extents_give(ext_extents *extents, uint64_t start, size_t size);

#endif
