/* A store is known to lie between two looks, and each doubt about when is settled in the program's favour. */
#include "report/check/stores.h"

#include "base/accelerator.h"
#include "base/poison.h"
#include "base/system.h"
#include "report/check/clock.h"
#include "report/check/peek.h"
#include "report/check/races.h"

#include <stdlib.h>

enum {
    MOST_REGIONS = 64,
    REGION_BYTES = 4 << 20,
    MOST_BYTES = 16 << 20,
    CHUNK = 64 * 1024,
    LONGEST_CALL_NS = 10 * 1000,
    FREE_NS = 50 * 1000 * 1000, /* for looks; beyond that they may take */
    SHARE_OF_RUN = 8            /* this part of the time */
};

typedef struct {
    const ext_window *window;
    uintptr_t start;
    size_t size;
    char *copy;
    uint64_t since; /* this process's tick at the last look */
    bool outdated;  /* the copy is from before the present epoch or lock */
} region;

struct ext_stores {
    region regions[MOST_REGIONS];
    int count;
    size_t bytes;
    uint64_t began, spent_ns;
    uint64_t since; /* the latest of any region */
    char chunk[CHUNK];
};

#define FOREACH_REGION(each)                                                                                           \
    for (region * (each) = ext.check.stores->regions; (each) < ext.check.stores->regions + ext.check.stores->count;    \
         (each)++)

/* `now` has what the region holds from `start` on. */
static void compare(region *watched, uintptr_t start, const char *now, size_t size)
{
    char *copy = watched->copy + (start - watched->start);

    if (!memcmp(copy, now, size))
        return;
    for (size_t done = 0, part; done < size && !watched->outdated; done += part) {
        const size_t offset = (start + done) % EXT_GRANULE;
        ext_byte_set changed = {0};
        part = ext_min(size - done, EXT_GRANULE - offset);
        if (!memcmp(copy + done, now + done, part))
            continue;
        for (size_t i = 0; i < part; i++) {
            const bool differs = copy[done + i] != now[done + i];
            changed.words[(offset + i) / 64] |= (uint64_t)differs << (offset + i) % 64;
        }
        ext_races_store(watched->window, watched->since, start + done - offset, &changed);
    }
    memcpy(copy, now, size);
}

/* Returns false if there was no time. */
static bool look(region *watched)
{
    struct ext_stores *stores = ext.check.stores;
    const uint64_t began = ext_now_ns();

    if (stores->spent_ns > FREE_NS + (began - stores->began) / SHARE_OF_RUN)
        return false;
    bool readable = true;
    ext_mute_memory_checker(true);
    for (size_t done = 0; done < watched->size && readable; done += CHUNK) {
        const size_t part = ext_min(watched->size - done, CHUNK);
        if ((readable = ext_peek(stores->chunk, watched->start + done, part)))
            compare(watched, watched->start + done, stores->chunk, part);
    }
    ext_mute_memory_checker(false);
    stores->spent_ns += ext_min(ext_now_ns() - began, LONGEST_CALL_NS + watched->size); /* it may have lost its core */
    ext_races_end_stores(watched->window);
    watched->since = stores->since = ext_own_tick();
    watched->outdated = !readable;
    return true;
}

void ext_stores_look(const ext_window *window)
{
    FOREACH_REGION (watched)
        if ((!window || watched->window == window) && !look(watched))
            return;
}

void ext_stores_divide(const ext_window *window)
{
    FOREACH_REGION (watched)
        if (watched->window == window && !look(watched))
            watched->outdated = true;
}

void ext_stores_disregard(const ext_window *window)
{
    FOREACH_REGION (watched)
        watched->outdated |= watched->window == window;
    ext_stores_look(window);
}

void ext_stores_precede(void)
{
    if (ext.check.stores->since == ext_own_tick())
        ext_clock_advance();
}

bool ext_stores_watches(uintptr_t start, size_t size)
{
    FOREACH_REGION (watched)
        if (start < watched->start + watched->size && start + size > watched->start)
            return true;
    return false;
}

/* ---- Visits ---- */

/* The operation is about to touch these bytes, or has, so they can be read. Another thread may be storing to them. */
static void compare_block(uintptr_t start, size_t size, void *argument)
{
    region *watched = argument;
    char *now = ext.check.stores->chunk;
    const uintptr_t end = ext_min(start + size, watched->start + watched->size);

    for (start = ext_max(start, watched->start); start < end; start += CHUNK) {
        const size_t part = ext_min(end - start, CHUNK);
        compare(watched, start, memcpy(now, (const void *)start, part), part);
    }
}

static void copy_block(uintptr_t start, size_t size, void *argument)
{
    const region *watched = argument;
    const uintptr_t end = ext_min(start + size, watched->start + watched->size);

    start = ext_max(start, watched->start);
    if (start < end)
        memcpy(watched->copy + (start - watched->start), (const void *)start, end - start);
}

/* Windows may overlap, and a write through one is no store in another. */
void ext_stores_visit(const ext_window *window, const ext_visit *visit, enum ext_moment moment)
{
    int64_t low, high;

    if (!visit->bytes || (moment == EXT_LEAVING && !ext_operand_size(visit->action, 1)) ||
        !ext_layout_bounds(visit->target.layout, visit->total, &low, &high))
        return;
    ext_mute_memory_checker(true);
    FOREACH_REGION (watched)
        if (visit->target.address + (uint64_t)low < watched->start + watched->size &&
            visit->target.address + (uint64_t)high > watched->start &&
            (moment == EXT_LEAVING || watched->window == window))
            ext_span_visit(visit->target, visit->position, visit->bytes,
                           moment == EXT_ENTERING ? compare_block : copy_block, watched);
    ext_mute_memory_checker(false);
    ext_races_end_stores(window);
}

/* ---- Regions ---- */

/* With a `start` of 0, all of the window's. */
static void stop_watching(const ext_window *window, uintptr_t start)
{
    struct ext_stores *stores = ext.check.stores;

    for (int i = stores->count - 1; i >= 0; i--) {
        region *watched = &stores->regions[i];
        if (watched->window != window || (start && watched->start != start))
            continue;
        stores->bytes -= watched->size;
        free(watched->copy);
        *watched = stores->regions[--stores->count];
    }
}

/* Other processes store to a shared window too. Under the separate model, stores reach the window only later. */
void ext_stores_watch(const ext_window *window, uintptr_t start, size_t size)
{
    struct ext_stores *stores = ext.check.stores;

    if (start || !window->regions)
        stop_watching(window, window->regions ? start : 0);
    size = ext_min(size, ext_min(REGION_BYTES, MOST_BYTES - stores->bytes));
    if (!size || stores->count == MOST_REGIONS || window->flavor == MPI_WIN_FLAVOR_SHARED ||
        window->hints.of[EXT_HINT_SEPARATE] || ext_on_device((const void *)start))
        return;
    region *added = &stores->regions[stores->count++];
    *added = (region){window, start, size, ext_zalloc(size), .outdated = true};
    stores->bytes += size;
    look(added);
}

void ext_stores_forget(const ext_window *window)
{
    stop_watching(window, 0);
}

void ext_stores_open(void)
{
    ext.check.stores = ext_zalloc(sizeof *ext.check.stores);
    ext.check.stores->began = ext_now_ns();
}

void ext_stores_close(void)
{
    free(ext.check.stores);
}
