/* Each process has one segment: a memory file without a name, which the others on its host open through /proc or get
 * at its door. So nothing outlives the job, only the owner's user can get at it, and no file system bounds it. The file
 * starts with an ext_header. It is sparse: a page comes when it is first touched. A "reference" is an offset in it. */
#ifndef EXT_TRANSPORT_SHM_SEGMENT_H
#define EXT_TRANSPORT_SHM_SEGMENT_H

#include "base/context.h"
#include "base/list.h"
#include "base/map.h"
#include "base/spin.h"
#include "data/exclusion.h"
#include "transport/shm/choice.h"

#include <stdbool.h>
#include <sys/types.h>

enum { EXT_RING_SIZE = 256 * 1024, EXT_MAILBOX_SIZE = 60 * 1024, EXT_MAILBOXES = 3, EXT_HUGE_PAGE = 2 * 1024 * 1024 };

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
    uint64_t salt;                     /* random */
    atomic_bool has_progress_thread;   /* one that sleeps on the ring */
    atomic_bool wants_progress_thread; /* an origin has run costly errands for want of one */
    uint64_t probe;                    /* peers write here to find out whether CMA works */
    ext_accumulate_locks accumulate_locks;
    EXT_APART struct {
        ext_spin lock;
        uint64_t slots, capacity;
        atomic_uint offers; /* of pages that others may discard */
        atomic_bool closed; /* set under the lock: the owner is ending, and no more of its segment can be mapped */
    } directory;
    ext_ring ring;
    ext_mailbox mailboxes[EXT_MAILBOXES];
} ext_header;

/* How to find a segment. */
typedef struct {
    int32_t pid, fd;    /* fd is -1 if the process has none */
    uint64_t pid_space; /* the namespace in which `pid` holds, or 0 if that is not known */
    uint64_t salt;
    uint64_t address;   /* of the header in its owner */
    uint64_t door, key; /* random; see door.h */
    uint64_t net_space; /* the namespace in which `door` holds, or 0 */
    uint64_t has_door;  /* if not, it may get one later */
} ext_segment_card;

typedef struct ext_segment {
    ext_header *header; /* NULL until opened */
    ext_segment_card card;
    char *front; /* the first `front_size` bytes, if they are mapped for good */
    size_t front_size;
    ext_list views;
    struct ext_door *door;  /* only in this process's own */
    atomic_bool was_absent; /* a neighbour's owner has let a batch go by, and has not been seen to poll since */
    ext_choice choice;      /* only in a neighbour's */
} ext_segment;

/* Otherwise the card's `pid` names another process here, or none. */
static inline bool ext_segment_pid_holds(const ext_segment *segment)
{
    return segment->card.pid_space && segment->card.pid_space == ext.segment->card.pid_space;
}

/* Keeps a range of a segment mapped. Many ranges share one mapping. */
typedef struct ext_view ext_view;

void ext_segments_open(void);
void ext_segments_close(void);

/* Functions that return int return 0 or an errno. This says what the user can do about one. */
const char *ext_segment_advice(int error);

/* ---- This process's own segment, which is ext.segment. Ranges are whole pages. ---- */

int ext_segment_create(void);
void ext_segment_destroy(void);

/* Refuses a size that the memory of the host or the job can never hold. */
int ext_segment_check_size(size_t size);
/* Makes a range part of the file. It reads as zeros. */
int ext_segment_provide(uint64_t reference, size_t size);
/* The address is as well aligned as the reference, up to `alignment`. */
int ext_segment_map_own(uint64_t reference, size_t size, size_t alignment, ext_view **view, char **address);

/* ---- Another process's ---- */

/* Gives EOWNERDEAD if that process has died or left MPI. */
int ext_segment_open(ext_segment *segment);
void ext_segment_close(ext_segment *segment);

/* The address here of a range. `*view` is released, and replaced by what must be released in turn when the address is
 * no longer used. These end the job if the range can't be mapped. */
void *ext_segment_map(ext_segment *segment, uint64_t reference, size_t size, ext_view **view);
/* The same for memory that can be reached in other ways too. Gives NULL if address space is short. */
void *ext_segment_map_if_room(ext_segment *segment, uint64_t reference, size_t size, ext_view **view);
/* The same for a block that its owner has aligned. */
void *ext_segment_map_aligned(ext_segment *segment, uint64_t reference, size_t size, size_t alignment, ext_view **view);
/* The same for a small block, which stays mapped until the segment is closed. */
void *ext_segment_map_for_good(ext_segment *segment, uint64_t reference, size_t size);

/* ---- Any segment ---- */

/* Gives a range's pages back to the system. */
void ext_segment_discard(const ext_segment *segment, uint64_t reference, size_t size);

/* One more use of a view, which may be NULL. Returns it. */
ext_view *ext_view_retain(ext_view *view);
void ext_view_release(ext_view **view);

/* How many bytes of address space may be held without need. */
size_t ext_segments_leeway(void);

/* How many bytes from `address` on have pages, up to the first that has none. */
size_t ext_pages_in_a_row(char *address, size_t most);

/* Must be called when the application is done with a range whose pages may be discarded. MPI's transports cache their
 * registrations of memory by address, and can't see a discard. The contents stay. */
void ext_pages_unregister(void *address, size_t size);

#endif
