/* What a window has heard from other ranks, beside what concerns its links. This part follows the ext_origin in the
 * window's block. */
#ifndef EXT_TARGET_TARGET_H
#define EXT_TARGET_TARGET_H

#include "origin/link.h"

typedef struct {
    /* target/barrier.c. A rank can be at most one barrier ahead of another, so signals are filed by its parity. */
    struct {
        uint32_t rounds; /* a bit for each that has arrived */
        uint32_t fences;
        uint8_t call;  /* enum ext_barrier_call, or 0 */
        uint8_t votes; /* the or of them */
    } signals[2];
    bool odd;                        /* the parity of this rank's next barrier */
    bool announced;                  /* a barrier has carried the present descriptor */
    int missing_completes;           /* of the open exposure epoch */
    struct ext_gathering *gathering; /* during a creation that communicates */
} ext_target;

static inline ext_target *ext_target_of(const ext_window *window)
{
    return (ext_target *)(ext_origin_of(window) + 1);
}

#endif
