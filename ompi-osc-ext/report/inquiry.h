/* A rank that is stalled knows only its nearest obstacle. So it asks other ranks of the window how they stand. They
 * answer from any MPI call, or from a progress thread. */
#ifndef EXT_REPORT_INQUIRY_H
#define EXT_REPORT_INQUIRY_H

#include "window/window.h"

enum { EXT_MOST_ASKED = 128, EXT_LOCKS_TOLD = 32, EXT_DOING_SIZE = 1024 };

typedef struct {
    uint64_t window; /* its key; 0: no lock */
    int32_t rank;
    uint32_t exclusive;
} ext_lock_id;

static inline bool ext_locks_conflict(ext_lock_id a, ext_lock_id b)
{
    return a.window && a.window == b.window && a.rank == b.rank && (a.exclusive || b.exclusive);
}

/* How a rank stands. It is the data of a WORD_STANDING. */
typedef struct {
    /* In the window that it was asked about: */
    uint64_t fences, version;
    int32_t rank;
    int32_t awaited; /* the rank whose signal it waits for, or -1 */
    int32_t writer;  /* the rank that holds the lock on it exclusively, or -1 */
    uint8_t answered, created, freed, in_collective;

    /* In any window: */
    uint8_t locks_lazily; /* it waits for a lock of MPI_Win_lock_all, which had returned without it */
    ext_lock_id wanted;
    ext_lock_id held[EXT_LOCKS_TOLD];
    char doing[EXT_DOING_SIZE]; /* the end of a sentence that starts with the rank */
} ext_standing;

typedef struct {
    ext_list node;
    uint64_t serial;
    ext_id window;
    int lock_rank; /* whose lock is of interest, or -1 */
    int count, unanswered;
    ext_standing *standings; /* of those that were asked */
} ext_inquiry;

void ext_inquiries_open(void);
void ext_inquiries_close(void);

void ext_inquiry_begin(ext_inquiry *inquiry, const ext_window *window, int lock_rank);
/* Does nothing if the rank has been asked, or too many have. */
void ext_inquiry_ask(ext_inquiry *inquiry, const ext_window *window, int rank);
/* NULL if the rank was not asked. */
const ext_standing *ext_inquiry_standing(const ext_inquiry *inquiry, int rank);
void ext_inquiry_end(ext_inquiry *inquiry);

#endif
