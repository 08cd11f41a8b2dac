/* The order of a round of progress. */
#include "target/progress.h"

#include "base/system.h"
#include "origin/pending.h"
#include "origin/request.h"
#include "origin/route.h"
#include "target/dispatch.h"

EXT_OUT_OF_LINE static int poll_all(void)
{
    int events = ext_intake_poll();

    /* This rank may want the lock that others are parked for. Who tries first must not depend on who has just left. */
    if (ext_dispatch_awaits_locks() && ext_links_stalled() && ext_mix(++ext.polling.draws) & 1)
        ext_links_advance();
    ext_dispatch_retry_locks();
    /* What the links append waits for the next round: a closing record may be about to join it. */
    ext_channels_flush();
    if (ext_links_stalled())
        ext_links_advance();
    if (ext_any_pending())
        events += ext_pendings_step();
    return ext_requests_waiting() ? events + ext_requests_poll() : events;
}

/* With nothing to do, this is a few loads: it is in the way of every send and receive. */
EXT_INLINE bool has_work(void)
{
    return ext_channels_have_work() || ext_dispatch_awaits_locks() || ext_links_stalled() || ext_requests_waiting() ||
           ext_any_pending();
}

int ext_poll_in_background(void)
{
    const int events = has_work() ? poll_all() : 0;
    if (events)
        atomic_store_explicit(&ext.polling.events, ext.polling.events + 1, memory_order_relaxed);
    return events;
}

void ext_end_if_lost(void)
{
    if (EXT_UNLIKELY(ext.loss) && !ext_finalizing())
        ext_fatal("%s", ext.loss);
}

/* A lone round between computations seldom leaves the time, and so is not taken for polling. */
int ext_poll(void)
{
    enum { ROUNDS_PER_CLOCK = 4 };

    if (EXT_LIKELY(!ext.on_leaving))
        return has_work() ? poll_all() : 0;
    if (++ext.polling.rounds % ROUNDS_PER_CLOCK == 0)
        atomic_store_explicit(&ext.polling.when, ext_now_ns(), memory_order_relaxed);
    const int events = ext_poll_in_background();
    ext_end_if_lost();
    return events;
}

bool ext_poll_again(void)
{
    return ext_links_stalled() || ext_channels_sending() || ext_dispatch_awaits_locks();
}
