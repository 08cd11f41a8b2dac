/* Each process has one segment: a file without a name, which the others on its host open through /proc. So nothing
 * outlives the job, and only the owner's user can get at it. The file starts with an ext_header, and grows by chunks.
 * A "reference" is an offset in it. Offsets are never reused, so a stale mapping shows no other window's memory. */
#ifndef EXT_TRANSPORT_SHM_SEGMENT_H
#define EXT_TRANSPORT_SHM_SEGMENT_H

#include "base/context.h"
#include "base/map.h"
#include "base/spin.h"

#include <stdbool.h>
#include <sys/types.h>

enum {
    EXT_RING_SIZE = 256 * 1024,
    EXT_MAILBOX_SIZE = 60 * 1024,
    EXT_MAILBOXES = 2,
    EXT_GRANULE = 1024 * 1024 /* the size and alignment of the chunks that hold small blocks */
};

/* Set in references to chunks that hold one large block. */
#define EXT_LARGE ((uint64_t)1 << 63)

/* Twice a cache line, because processors fetch lines in pairs. */
#define EXT_APART _Alignas(128)

typedef struct {
    EXT_APART _Atomic(uint64_t) tail; /* bytes reserved by senders */
    EXT_APART _Atomic(uint64_t) head; /* bytes consumed */
    EXT_APART atomic_uint asleep;     /* a futex for the owner's progress thread */
    EXT_APART char bytes[EXT_RING_SIZE];
} ext_ring;

typedef struct {
    EXT_APART ext_spin owner;
    EXT_APART atomic_uint state;
    uint32_t size;
    char bytes[EXT_MAILBOX_SIZE];
} ext_mailbox;

typedef struct {
    uint64_t salt; /* random */
    bool has_progress_thread;
    uint64_t probe; /* peers write here to find out whether CMA works */
    EXT_APART ext_spin accumulate_lock;
    EXT_APART struct {
        ext_spin lock;
        uint64_t slots, capacity;
        atomic_bool closed; /* set under the lock: the owner is ending, and no more of its segment can be mapped */
    } directory;
    ext_ring ring;
    ext_mailbox mailboxes[EXT_MAILBOXES];
} ext_header;

/* How to find a segment. */
typedef struct {
    int32_t pid, fd; /* fd is -1 if the process has none */
    uint64_t salt;
    uint64_t address; /* of the header in its owner */
} ext_segment_card;

typedef struct ext_segment {
    ext_header *header; /* NULL until opened */
    ext_segment_card card;
    ext_map granules; /* another process's, as mapped here */
} ext_segment;

void ext_segments_open(void);
void ext_segments_close(void);

/* This process's own, which is ext.segment. Functions that return int return 0 or an errno. */
int ext_segment_create(void);
void ext_segment_destroy(void);
/* What the user can do about such an errno. */
const char *ext_segment_advice(int error);

/* Maps a new chunk, with no memory behind it yet. */
int ext_segment_extend(size_t size, uint64_t *reference, char **address);
/* Puts memory behind a range, so that a full file system is an error now and not a SIGBUS later. */
int ext_segment_commit(uint64_t reference, size_t size);
void ext_segment_discard(uint64_t reference, char *address, size_t size);
/* Whether half of the file system would still be free after `size` more. */
bool ext_segment_has_plenty(size_t size);

/* Another process's. */
int ext_segment_open(ext_segment *segment);
void ext_segment_close(ext_segment *segment);

/* Keeps a large block of another process mapped. */
typedef struct ext_view ext_view;

/* The address here of a range of another process's segment. `*view` is released, and replaced by what must be
 * released in turn when the address is no longer used. */
void *ext_segment_map(ext_segment *segment, uint64_t reference, size_t size, ext_view **view);
/* The same for a block that its owner has aligned. */
void *ext_segment_map_aligned(ext_segment *segment, uint64_t reference, size_t size, size_t alignment, ext_view **view);
void ext_view_release(ext_view **view);

#endif
