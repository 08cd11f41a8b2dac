/* How segment.c gets at the file behind a segment. */
#ifndef EXT_TRANSPORT_SHM_FILE_H
#define EXT_TRANSPORT_SHM_FILE_H

#include "transport/shm/segment.h"

typedef struct {
    uint64_t start;
    size_t size;
    size_t alignment; /* address and start are congruent modulo this; 0 for a page */
} ext_stretch;

/* The functions return 0 or an errno, which is EOWNERDEAD if the owner has died or left MPI. */
int ext_file_open(const ext_segment *segment, int *fd);
void ext_file_close(const ext_segment *segment, int fd);

/* `flags` are further ones for mmap. */
int ext_file_map(const ext_segment *segment, ext_stretch wanted, int flags, char **address);

#endif
