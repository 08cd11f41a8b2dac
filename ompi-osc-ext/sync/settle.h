/* The steps of completing a link's operations, from which flush, unlock, complete and fence are built. They take each
 * step on all links before the next, so that waits overlap and each peer gets one packet. */
#ifndef EXT_SYNC_SETTLE_H
#define EXT_SYNC_SETTLE_H

#include "sync/set.h"

/* The links that a call works on. It has its own list because other threads run while it waits. */
typedef struct {
    ext_link **at;
    size_t count, capacity;
    ext_link *first[16];
} ext_links;

static inline void ext_links_init(ext_links *links)
{
    links->at = links->first;
    links->count = 0;
    links->capacity = EXT_LENGTH(links->first);
}

void ext_links_add(ext_links *links, ext_link *link);
void ext_links_add_busy(ext_links *links, ext_window *set);
void ext_links_add_in_epoch(ext_links *links, ext_window *set);
/* Those to the ranks whose memory the application can load and store: for a contiguous shared window, all. */
void ext_links_add_loadable(ext_links *links, ext_window *window);
void ext_links_free(ext_links *links);

/* Waits until the operations so far have started and, if `with_lock`, a wanted lock is taken or sent for. */
void ext_links_await_start(const ext_links *links, bool with_lock);

/* Sets off what completes them at the target. An ASK is appended only if `ask` and messages need one. */
void ext_link_push(ext_link *link, bool ask);

/* Waits for all that a record sent now would not follow: UCX's one-sided transfers, and borrowed results. Also
 * for results so many that the target might leave its closing call with some unsent. */
void ext_link_await_unordered(ext_link *link);

/* Waits until the origin's buffers are free and, if `answers`, each ASK is answered. */
void ext_link_await_end(ext_link *link, bool answers);

/* Takes idle links off the busy list, frees `links` and returns their first error. */
int ext_links_retire(ext_links *links);

/* All the steps: completes the operations at the origin or, if `remote`, at the target too. */
int ext_links_flush(ext_links *links, bool remote);

/* For the separate model. A result may be bound for a private copy, and the call that completes it must publish it. */
void ext_set_await_results(ext_window *set, const ext_links *links);
void ext_set_publish_with_results(ext_window *set, const ext_links *links);

/* For the end of an active epoch, whose closing record stands in for the ASK. */
static inline void ext_link_end_epoch(ext_link *link)
{
    if (ext_link_busy(link))
        ext_link_work(link)->unconfirmed = ext_link_work(link)->unchecked = false;
}

#endif
