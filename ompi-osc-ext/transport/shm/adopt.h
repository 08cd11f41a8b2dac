/* Moves private memory into this process's segment without changing its address, and out again. Ranges are whole
 * pages, and `reference` is the range's place in the segment. */
#ifndef EXT_TRANSPORT_SHM_ADOPT_H
#define EXT_TRANSPORT_SHM_ADOPT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *address;
    size_t size;
    uint64_t reference;
} ext_pages;

/* What else may write to the pages meanwhile. */
typedef struct {
    bool threads;    /* the program may have others than the caller */
    bool neighbours; /* they hold bytes outside the window, which I/O may be filling */
} ext_writers;

/* Keeps the contents, and costs a copy of the pages that exist. Returns NULL, or the reason why it is not safe or not
 * possible; some of the pages may have moved even so. */
const char *ext_adopt(ext_pages pages, ext_writers writers);

/* Makes the range private and empty. False if it is still the segment's. */
bool ext_disown(ext_pages pages);

/* Makes further stores private. Until a page gets one, it shows what the segment has. */
void ext_disown_lazily(ext_pages pages);

/* A private copy elsewhere, or NULL; putting it in the range's place; and dropping it. */
void *ext_snapshot_take(ext_pages pages);
void ext_snapshot_restore(ext_pages pages, void *snapshot);
void ext_snapshot_drop(ext_pages pages, void *snapshot);

#endif
