/* The private copies of the separate memory model. Beside each is a twin, which has its bytes as of the last publish
 * or refresh: where the two differ, the application has stored. */
#ifndef EXT_WINDOW_MIRROR_H
#define EXT_WINDOW_MIRROR_H

#include <stddef.h>
#include <stdint.h>

typedef struct ext_mirror ext_mirror;

/* A part of the public copy. */
typedef struct {
    char *start;
    size_t size;
} ext_part;

#define EXT_ALL_PARTS ((ext_part){.size = SIZE_MAX})

/* The private copy of a part that is not empty, made if none of the list has it. NULL if there is no memory. */
void *ext_mirror_of(ext_mirror **list, ext_part part, size_t alignment);

/* Writes out the bytes that the application changed. */
void ext_mirror_publish(ext_mirror *list, ext_part part);
/* Reads in the others. */
void ext_mirror_refresh(ext_mirror *list, ext_part part);

void ext_mirrors_destroy(ext_mirror *list);

#endif
