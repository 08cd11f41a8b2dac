/* The nonblocking synchronisation calls. Each is its blocking twin up to the wait. There it leaves its completion to a
 * request, which is *pending* until progress has stepped the completion to its end.
 *
 * A pending call that closes an epoch marks its windows and links, so that they refuse what would need the epoch. */
#ifndef EXT_ORIGIN_PENDING_H
#define EXT_ORIGIN_PENDING_H

#include "origin/completion.h"

enum { EXT_LARGEST_COMPLETION = 384 }; /* bytes, with those of the call that follow it */

struct ext_pendings {
    ext_list all; /* in the order of their calls */
    struct ext_pending *spares;
    unsigned spare_count;
    unsigned closing;       /* of them, those that other ranks may be waiting for */
    bool stepping;          /* by some thread, which may have let go of the guard for a copy */
    bool held_up_neighbour; /* one has had a step left to take, for which a rank on this host may have waited */
};

void ext_pendings_open(void);
void ext_pendings_close(void);

/* Takes the first step, and makes the request. The completion starts a structure of `size` bytes, which is moved. */
void ext_pend(ext_completion *completion, size_t size, ompi_request_t **request);

/* The end of a call that has a twin. `request` is NULL for the blocking one. Returns the call's error class. */
EXT_INLINE int ext_conclude(ext_completion *completion, size_t size, ompi_request_t **request)
{
    if (!request)
        return ext_await(completion);
    ext_pend(completion, size, request);
    return MPI_SUCCESS;
}

/* For such a call that has found nothing to do. */
EXT_INLINE int ext_conclude_at_once(ompi_request_t **request)
{
    if (request)
        *request = &ompi_request_empty;
    return MPI_SUCCESS;
}

static inline bool ext_any_pending(void)
{
    return !ext_list_empty(&ext.pendings->all);
}

/* Steps them all, and returns the number that it completed. */
int ext_pendings_step(void);

/* Visits those that have steps left. */
void ext_pendings_visit(void (*each)(const ext_completion *completion, struct ext_request *request, void *argument),
                        void *argument);

/* A pending call on the window, or on a combined handle that it is in; NULL if there is none. */
const ext_sync *ext_pending_on(const ext_window *window);

/* For a window that is left at MPI_Finalize: completes the requests of those calls, as they are. */
void ext_pendings_abandon(const ext_window *window);

#endif
