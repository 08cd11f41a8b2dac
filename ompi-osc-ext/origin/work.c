/* Making links busy and idle. */
#include "origin/work.h"

#include <stdlib.h>

const ext_work ext_no_work;

void ext_traffic_open(void)
{
    ext.traffic = ext_zalloc(sizeof *ext.traffic);
    ext_list_init(&ext.traffic->stalled);
    ext_list_init(&ext.traffic->ungranted);
}

void ext_traffic_close(void)
{
    for (ext_work *spare = ext.traffic->spare, *next; spare; spare = next) {
        next = (ext_work *)spare->link;
        free(spare);
    }
    free(ext.traffic);
}

static void set_busy(ext_link *link, bool busy)
{
    ext_origin *origin = ext_origin_of(link->window);
    atomic_store_explicit(&link->busy, busy, memory_order_release);
    atomic_store_explicit(&origin->busy_count, origin->busy_count + (busy ? 1 : -1), memory_order_release);
}

ext_work *ext_link_begin_work(ext_link *link)
{
    ext_work *work = ext.traffic->spare ? ext.traffic->spare : ext_zalloc(sizeof *work);

    ext.traffic->spare = (ext_work *)work->link;
    const ext_work *volatile blank = &ext_no_work; /* copied by moves, where clearing would be a slow `rep stos` */
    *work = *blank;
    work->link = link;
    link->work = work;
    ext_work_renew(work);
    ext_list_add(&ext_origin_of(link->window)->busy, &work->busy);
    set_busy(link, true);
    return work;
}

void ext_link_end_work(ext_link *link)
{
    if (link->work == &ext_no_work)
        return;
    ext_work *work = ext_link_work(link);
    EXT_ASSERT(!ext_listed(&work->lock.ungranted) && !work->transfers && !work->queue.last && !work->sent.fetches.last);
    ext_list_remove(&work->busy);
    ext_list_remove(&work->stalled);
    work->link = (ext_link *)ext.traffic->spare;
    ext.traffic->spare = work;
    link->work = &ext_no_work;
    set_busy(link, false);
}

bool ext_link_try_idle(ext_link *link)
{
    if (ext_link_has(link, EXT_OUT_ANYTHING) || link->work->draining || link->work->error)
        return false;
    EXT_ASSERT(link->lock != EXT_LOCK_SENT && !link->work->sent.fetching && !link->work->atomics);
    ext_link_end_work(link);
    return true;
}
