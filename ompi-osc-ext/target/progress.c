/* The order of a round of progress. */
#include "target/progress.h"

#include "origin/request.h"
#include "origin/route.h"
#include "target/dispatch.h"

EXT_OUT_OF_LINE static int poll_all(void)
{
    const int events = ext_channels_receive();

    ext_dispatch_retry_locks();
    /* What the links append waits for the next round: a closing record may be about to join it. */
    ext_channels_flush();
    if (ext_links_stalled())
        ext_links_advance();
    return ext_requests_waiting() ? events + ext_requests_poll() : events;
}

/* With nothing to do, this is a few loads: it is in the way of every send and receive. */
int ext_poll(void)
{
    return ext_channels_have_work() || ext_dispatch_awaits_locks() || ext_links_stalled() || ext_requests_waiting()
               ? poll_all()
               : 0;
}

bool ext_poll_again(void)
{
    return ext_links_stalled() || ext_channels_sending() || ext_dispatch_awaits_locks();
}
