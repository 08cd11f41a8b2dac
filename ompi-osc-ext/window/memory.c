/* Blocks of the pool for windows, and the wait of a locally freed window's blocks for the others on the host. */
#include "window/memory.h"

#include "base/settings.h"

#include <stdlib.h>
#include <unistd.h>

/* What is left of a locally freed window while peers on this host may still query it and load from it. */
typedef struct {
    ext_list node;
    ext_id id;
    ext_family *family;
    int neighbours_done;
    ext_block control, memory, counters;
} remains;

struct ext_retired {
    ext_list list;
    size_t count;
};

static void give_blocks(remains *left)
{
    if (left->control.address)
        ext_directory_remove(left->id);
    ext_pool_give(&left->control);
    ext_pool_give(&left->memory);
    ext_pool_give(&left->counters);
}

static bool has_freed(ext_peer *peer, ext_id id)
{
    ext_control *control;
    if (peer->route == EXT_ROUTE_UNKNOWN)
        return false;
    return !peer->segment || ext_directory_find(peer->segment, id, &control) >= EXT_RETIRED;
}

static void reclaim(size_t tries)
{
    for (; tries && ext.retired->count; tries--) {
        remains *left = EXT_CONTAINER(ext.retired->list.next, remains, node);
        const ext_family *family = left->family;
        while (left->neighbours_done < family->neighbour_count &&
               has_freed(ext_peer_named(family->neighbours[left->neighbours_done]), left->id))
            left->neighbours_done++;
        ext_list_remove(&left->node);
        if (left->neighbours_done < family->neighbour_count) {
            ext_list_add(&ext.retired->list, &left->node);
            ext_peers_poll();
            continue;
        }
        give_blocks(left);
        free(left);
        ext.retired->count--;
    }
}

void ext_memory_reclaim(void)
{
    reclaim(3); /* more than a creation can add, so that it keeps up with the slowest neighbour */
}

size_t ext_window_alignment(const ext_window *window)
{
    const uint32_t *hints = window->hints.of;
    return ext_max(hints[EXT_HINT_ALIGNMENT], hints[EXT_HINT_NONCONTIGUOUS] ? (size_t)getpagesize() : 0);
}

int ext_window_allocate(ext_window *window, size_t size)
{
    const bool in_segment = ext_settings.shared_memory || window->flavor == MPI_WIN_FLAVOR_SHARED;
    const enum ext_source source = in_segment ? EXT_FROM_SEGMENT : EXT_FROM_UCX;
    const size_t alignment = ext_window_alignment(window);

    int error = size ? ext_pool_take(source, size, alignment, true, &window->memory) : 0;
    if (error && ext.retired->count) {
        reclaim(ext.retired->count);
        error = ext_pool_take(source, size, alignment, true, &window->memory);
    }
    if (error)
        return EXT_ERROR(MPI_ERR_NO_MEM, "cannot get %zu bytes %s for a window: %s", size,
                         ext_settings.shared_memory ? "of /dev/shm" : "of memory", strerror(error));
    return MPI_SUCCESS;
}

int ext_window_set_counters(ext_window *window, uint32_t count)
{
    ext_pool_give(&window->counters);
    int error = MPI_SUCCESS;
    if (count > EXT_MOST_COUNTERS)
        error = EXT_ERROR(MPI_ERR_NO_MEM, "cannot have %u counters: the limit is %d", count, EXT_MOST_COUNTERS);
    else if (count)
        error = ext_pool_take_for("counters", count * sizeof(ext_counter), &window->counters);
    window->own.counter_count = window->hints.of[EXT_HINT_COUNTERS] = error ? 0 : count;
    window->own.counters =
        window->counters.address ? ext_pool_reference(window->counters.address, window->counters.size) : 0;
    return error;
}

static void retire(const remains *left)
{
    remains *kept = memcpy(ext_alloc(sizeof *left), left, sizeof *left);
    ext_family *family = left->family;

    /* A peer that still has the window must not wait for its fences here. */
    atomic_store_explicit(&((ext_control *)left->control.address)->fences, UINT64_MAX, memory_order_release);
    ext_directory_retire(left->id);
    ext_list_add(&ext.retired->list, &kept->node);
    ext.retired->count++;
    for (int i = 0; !family->neighbours_sought && i < family->neighbour_count; i++)
        ext_peer_named(family->neighbours[i]); /* all at once, or each creation would get past only one */
    family->neighbours_sought = true;
}

void ext_window_release_memory(ext_window *window, bool peers_done)
{
    remains left = {.id = window->id,
                    .family = window->family,
                    .control = window->control,
                    .memory = window->memory,
                    .counters = window->counters};

    if (peers_done || !window->family->neighbour_count)
        give_blocks(&left);
    else
        retire(&left);
}

void ext_memory_open(void)
{
    ext.retired = ext_zalloc(sizeof *ext.retired);
    ext_list_init(&ext.retired->list);
}

void ext_memory_close(void)
{
    EXT_LIST_FOREACH (node, &ext.retired->list)
        free(EXT_CONTAINER(node, remains, node));
    free(ext.retired);
}
