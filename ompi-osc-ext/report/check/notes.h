/* What an origin tells a target about its operations, in NOTEs that keep their place among them. Under the checker
 * every operation is applied by its target's own process, which therefore sees all accesses to its memory. */
#ifndef EXT_REPORT_CHECK_NOTES_H
#define EXT_REPORT_CHECK_NOTES_H

#include <stdint.h>

enum ext_epoch_kind { EXT_IN_FENCE_EPOCH, EXT_IN_ACCESS_EPOCH, EXT_IN_PASSIVE_EPOCH };

/* The lock that an access was made under. One with MPI_MODE_NOCHECK excludes nobody. */
enum ext_protection { EXT_UNPROTECTED, EXT_UNDER_SHARED, EXT_UNDER_EXCLUSIVE };

/* NOTE_ISSUE comes before an operation's first record. The origin's clock at the call follows. */
typedef struct {
    uint64_t serial; /* among the origin's operations */
    uint64_t site;
    uint64_t tick;   /* the origin's, at the call */
    uint64_t done;   /* as in the next, if the operation was still queued then; else 0 */
    uint64_t fences; /* that the origin had passed */
    int32_t rank;
    uint8_t epoch, protection, call, has_request;
} ext_issue_note;

/* NOTE_DONE: the origin is about to complete the operations of a passive epoch up to the serial `last`. Whoever
 * has heard of `tick` comes after them. */
typedef struct {
    uint64_t last, tick;
    uint64_t
        results_only; /* it completes them only at the origin, which shows no more than that results have been read */
} ext_done_note;

/* NOTE_RELEASE comes before an UNLOCK. The origin's clock follows. */
typedef struct {
    uint64_t exclusive;
} ext_release_note;

#endif
