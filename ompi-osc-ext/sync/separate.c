/* The table of the separate model's steps. */
#include "sync/separate.h"

#include "origin/event.h"
#include "origin/link.h"

typedef void step(ext_mirror *list, ext_part part);

static const struct {
    step *entering, *leaving;
} steps[EXT_SYNC_NAMES] = {
    [EXT_SYNC_FENCE] = {ext_mirror_publish, ext_mirror_refresh},
    [EXT_SYNC_POST] = {ext_mirror_publish, NULL},
    [EXT_SYNC_START] = {NULL, ext_mirror_refresh},
    [EXT_SYNC_COMPLETE] = {ext_mirror_publish, ext_mirror_publish /* the results that have come since */},
    [EXT_SYNC_WAIT] = {NULL, ext_mirror_refresh},
    [EXT_SYNC_TEST] = {NULL, ext_mirror_refresh},
    [EXT_SYNC_LOCK] = {NULL, ext_mirror_refresh},
    [EXT_SYNC_UNLOCK] = {ext_mirror_publish, NULL},
    [EXT_SYNC_LOCK_ALL] = {NULL, ext_mirror_refresh},
    [EXT_SYNC_UNLOCK_ALL] = {ext_mirror_publish, NULL},
    [EXT_SYNC_MEMORY] = {ext_mirror_publish, ext_mirror_refresh},
    [EXT_SYNC_READ_COUNTER] = {ext_mirror_publish, ext_mirror_refresh},
    [EXT_SYNC_AWAIT_COUNTER] = {ext_mirror_publish, ext_mirror_refresh},
    [EXT_SYNC_NEXT_ARRIVAL] = {ext_mirror_publish, ext_mirror_refresh},
    [EXT_SYNC_THRESHOLD] = {ext_mirror_publish, ext_mirror_refresh},
};

/* A call for one rank acts on that rank's part and on the caller's own. */
static void on_sync(ext_window *window, int rank, const ext_sync *sync, enum ext_moment moment)
{
    step *take = moment == EXT_ENTERING ? steps[sync->name].entering : steps[sync->name].leaving;

    if (!take || !window->mirrors)
        return;
    if (rank == EXT_ALL_RANKS) {
        take(window->mirrors, EXT_ALL_PARTS);
        return;
    }
    const ext_link *link = ext_link_to(window, rank);
    if (ext_link_loadable(link))
        take(window->mirrors, (ext_part){link->base, link->descriptor.size});
    take(window->mirrors, (ext_part){(char *)window->own.address, window->own.size});
}

void ext_separate_model_open(void)
{
    static const ext_observer observer = {.sync = on_sync};
    ext_observe(&observer);
}
