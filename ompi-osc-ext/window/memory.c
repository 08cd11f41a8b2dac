/* Blocks of the pool for windows, and the wait of a locally freed window's blocks for the others on the host.
 *
 * A window that is freed without a barrier is "retired": a slower neighbour may still ask for its memory and load from
 * it, so that stays until all neighbours have freed the window. The owner looks for that at its creations and frees,
 * and from progress while it holds much. As it may be outside MPI for long, the last rank to free also discards the
 * pages of the others' large blocks.
 *
 * A rank that runs ahead would retire ever more. So beyond a bound it withdraws windows that no neighbour has open; one
 * that comes later is told that their memory can't be mapped. The queries of a shared window must be answered, so there
 * the next creation waits instead. */
#include "window/memory.h"

#include "base/settings.h"
#include "base/system.h"
#include "window/heap.h"
#include "window/quarantine.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    RETIRED_BYTES = 4 << 20,
    BOOKKEEPING = 256, /* bytes of a retired window, beside its blocks */
    TRIES = 3,         /* more than a creation can add, so that reclaiming keeps up with the slowest neighbour */
    POLL_TRIES = 64,
    SENT_IN_PLACE = 1024,  /* bytes; a transport copies less than this, and registers nothing */
    POLL_NS = 200000,      /* a look in a directory takes a lock that its owner needs */
    LOOKUP_NS = 1000000000 /* a neighbour that is not found in this time has probably made no window yet */
};

typedef struct {
    ext_list node;
    ext_id id;
    ext_family *family;
    int neighbours_done;
    bool intact;
    bool owed; /* it can't be withdrawn */
    ext_block control, memory, counters, lanes;
} remains;

struct ext_retired {
    ext_list list; /* the longest unvisited first */
    size_t count, bytes;
    uint64_t polled; /* when */
};

static size_t size_of(const remains *left)
{
    return BOOKKEEPING + left->memory.size + left->counters.size + left->lanes.size;
}

/* A block that becomes a spare must keep its pages, since it keeps its registration. So one whose pages the neighbours
 * may discard never does. */
static bool is_offered(const ext_block *memory)
{
    return memory->size > EXT_SPARE_BYTES && ext_pool_reference(memory->address, 1);
}

static void give_blocks(remains *left, bool retired)
{
    if (left->control.address)
        ext_directory_remove(left->id);
    ext_pool_give(&left->control);
    if (EXT_UNLIKELY(ext.quarantine))
        ext_quarantine(&left->memory);
    (retired && is_offered(&left->memory) ? ext_pool_discard : ext_pool_give)(&left->memory);
    ext_pool_give(&left->counters);
    ext_pool_give(&left->lanes);
    if (left->intact)
        ext_family_window_ended(left->family);
}

static void end_retirement(remains *left)
{
    ext.retired->count--;
    ext.retired->bytes -= size_of(left);
    left->family->owes -= left->owed;
    give_blocks(left, true);
    free(left);
}

/* Counts up `*done` over the neighbours at which the window has got as far as `wanted`. */
static bool all_have_reached(const ext_family *family, ext_id id, enum ext_presence wanted, int *done)
{
    for (ext_control *control; *done < family->neighbour_count; ++*done) {
        const ext_peer *peer = ext_peer_named(family->neighbours[*done]);
        if (peer->route == EXT_ROUTE_UNKNOWN)
            ext_peers_poll();
        if (peer->route == EXT_ROUTE_UNKNOWN ||
            (peer->segment && ext_directory_find(peer->segment, id, &control) < wanted))
            return false;
    }
    return true;
}

static bool is_open_elsewhere(const remains *left)
{
    const ext_family *family = left->family;
    ext_control *control;

    for (int i = left->neighbours_done; i < family->neighbour_count; i++) {
        const ext_peer *peer = ext_peer_named(family->neighbours[i]);
        if (peer->route == EXT_ROUTE_UNKNOWN
                ? left->id.count == family->created && ext_now_ns() - family->neighbours_sought < LOOKUP_NS
                : peer->segment && ext_directory_find(peer->segment, left->id, &control) == EXT_LIVE)
            return true;
    }
    return false;
}

static void discard_at_neighbours(const remains *left)
{
    for (int i = 0; i < left->family->neighbour_count; i++) {
        ext_segment *segment = ext_peer_named(left->family->neighbours[i])->segment;
        if (segment)
            ext_directory_discard(segment, left->id);
    }
}

static void visit(remains *left, size_t bound)
{
    ext_list_remove(&left->node);
    if (all_have_reached(left->family, left->id, EXT_RETIRED, &left->neighbours_done)) {
        discard_at_neighbours(left);
        end_retirement(left);
    } else if (ext.retired->bytes > bound && !left->owed && !is_open_elsewhere(left) &&
               ext_directory_withdraw(left->id)) {
        end_retirement(left);
    } else {
        ext_list_add(&ext.retired->list, &left->node);
    }
}

static void reclaim(size_t tries, size_t bound)
{
    for (tries = ext_min(tries, ext.retired->count); tries && ext.retired->count; tries--)
        visit(EXT_CONTAINER(ext.retired->list.next, remains, node), bound);
}

void ext_memory_reclaim(void)
{
    reclaim(TRIES, RETIRED_BYTES);
}

void ext_memory_poll(void)
{
    if (EXT_LIKELY(ext.retired->bytes <= RETIRED_BYTES) || ext_now_ns() - ext.retired->polled < POLL_NS)
        return;
    reclaim(POLL_TRIES, RETIRED_BYTES);
    ext.retired->polled = ext_now_ns();
}

size_t ext_window_alignment(const ext_window *window)
{
    const uint32_t *hints = window->hints.of;
    return ext_max(hints[EXT_HINT_ALIGNMENT], hints[EXT_HINT_NONCONTIGUOUS] ? (size_t)getpagesize() : 0);
}

int ext_window_lagging_neighbour(const ext_window *window, int *checked)
{
    const ext_id previous = {window->id.family, window->id.count - 1};

    if (!window->family->owes || ext.retired->bytes <= RETIRED_BYTES)
        return -1;
    if (!all_have_reached(window->family, previous, EXT_LIVE, checked))
        return ext_window_rank_of(window, window->family->neighbours[*checked]);
    reclaim(POLL_TRIES, RETIRED_BYTES);
    return -1;
}

static int take_memory(enum ext_source source, size_t size, size_t alignment, ext_block *block)
{
    return EXT_UNLIKELY(ext.quarantine) ? ext_take_with_gaps(source, size, alignment, block)
                                        : ext_pool_take(source, size, alignment, true, block);
}

int ext_window_allocate(ext_window *window, size_t size)
{
    const bool shared = window->flavor == MPI_WIN_FLAVOR_SHARED;
    const enum ext_source source = shared                       ? EXT_FROM_SEGMENT_UNTOUCHED
                                   : ext_settings.shared_memory ? EXT_FROM_SEGMENT
                                                                : EXT_FROM_UCX;
    const size_t alignment = ext_window_alignment(window);

    if (window->hints.of[EXT_HINT_NO_LOCKS] && size > RETIRED_BYTES)
        ext_family_seek_neighbours(window->family); /* so that they are known by the free */
    int error = size ? take_memory(source, size, alignment, &window->memory) : 0;
    if (error && ext.retired->count) {
        reclaim(SIZE_MAX, 0);
        error = take_memory(source, size, alignment, &window->memory);
    }
    if (error)
        return EXT_ERROR(MPI_ERR_NO_MEM, "cannot get %zu bytes of memory for a window: %s. %s", size, strerror(error),
                         ext_segment_advice(error));
    return MPI_SUCCESS;
}

int ext_window_check_counters(const ext_window *window, uint32_t count, const char *call)
{
    const uint32_t most = window->hints.of[EXT_HINT_MOST_COUNTERS];
    if (most && count > most)
        return EXT_ERROR(MPI_ERR_ARG, "%s: %u counters, though mpi_assert_max_num_notify is %u", call, count, most);
    return MPI_SUCCESS;
}

int ext_window_set_counters(ext_window *window, uint32_t count)
{
    if (window->inbox)
        ext_inbox_collect(window->inbox); /* what the lanes hold belongs to the old counters */
    ext_pool_give(&window->counters);
    int error = MPI_SUCCESS;
    if (count > EXT_MOST_COUNTERS)
        error = EXT_ERROR(MPI_ERR_NO_MEM, "cannot have %u counters: the limit is %d", count, EXT_MOST_COUNTERS);
    else if (count)
        error = ext_pool_take_for("counters", count * sizeof(ext_counter), &window->counters);
    window->own.counter_count = window->hints.of[EXT_HINT_COUNTERS] = error ? 0 : count;
    if (!window->inbox)
        window->own.notifications =
            window->counters.address ? ext_pool_reference(window->counters.address, window->counters.size) : 0;
    return error;
}

uint64_t ext_window_expose(const ext_window *window, const void *base, size_t size)
{
    const ext_family *family = window->family;
    const bool mappers = family->neighbour_count || family->spans_jobs;
    const uint64_t pooled = size ? ext_pool_reference(base, size) : 0;

    if (pooled || !size || !(mappers || family->spans_hosts))
        return pooled;
    return ext_heap_expose(base, size, mappers);
}

void ext_window_borrow(const ext_window *window, const ext_peer *owner)
{
    if (window->hints.of[EXT_HINT_NO_LOCKS] && owner != ext.self && owner->segment)
        ext_directory_borrow(owner->segment, window->id);
}

void ext_window_return(void *base, size_t size)
{
    if (base && size >= SENT_IN_PLACE)
        ext_pages_unregister(base, size);
}

static void retire(const remains *left)
{
    remains *kept = memcpy(ext_alloc(sizeof *left), left, sizeof *left);
    const ext_block *memory = &left->memory;

    /* A peer that still has the window must not wait for its fences here. */
    atomic_store_explicit(&((ext_control *)left->control.address)->fences, UINT64_MAX, memory_order_release);
    ext_directory_retire(left->id, is_offered(memory) ? ext_pool_reference(memory->address, 1) : 0, memory->size);
    ext.retired->count++;
    ext.retired->bytes += size_of(left);
    left->family->owes += left->owed;
    ext_family_seek_neighbours(left->family);
    visit(kept, RETIRED_BYTES);
}

void ext_window_release_memory(ext_window *window, bool peers_done)
{
    remains left = {.id = window->id,
                    .family = window->family,
                    .intact = window->own.version && !window->broken,
                    .control = window->control,
                    .memory = window->memory,
                    .counters = window->counters,
                    .lanes = ext_inbox_destroy(window->inbox)};

    if (!left.memory.address) { /* a size without a block is that of rank 0's, in a contiguous shared window */
        ext_window_return(window->common, left.memory.size);
        left.memory.size = 0;
    }
    left.family->freed_locally |=
        !peers_done || window->hints.of[EXT_HINT_NO_LOCKS] || window->flavor == EXT_FLAVOR_COMBINED;
    left.owed = window->flavor == MPI_WIN_FLAVOR_SHARED || !left.intact; /* the others may not know that it broke */
    if (peers_done || !window->family->neighbour_count)
        give_blocks(&left, false);
    else
        retire(&left);
}

void ext_memory_open(void)
{
    ext.retired = ext_zalloc(sizeof *ext.retired);
    ext_list_init(&ext.retired->list);
    ext_quarantine_open();
}

void ext_memory_close(void)
{
    ext_quarantine_close();
    ext_heap_close();
    EXT_LIST_FOREACH (node, &ext.retired->list)
        free(EXT_CONTAINER(node, remains, node));
    free(ext.retired);
}
