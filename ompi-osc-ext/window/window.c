/* The table of windows, and the memory and descriptor of this rank's part of each. */
#include "window/window.h"

#include "base/report.h"
#include "base/settings.h"
#include "base/wait.h"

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

static ext_map windows;
static ext_list retired = EXT_LIST_EMPTY(retired);
static size_t retired_count;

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
    for (; tries && retired_count; tries--) {
        remains *left = EXT_CONTAINER(retired.next, remains, node);
        const ext_family *family = left->family;
        while (left->neighbours_done < family->neighbour_count &&
               has_freed(ext_peer_named(family->neighbours[left->neighbours_done]), left->id))
            left->neighbours_done++;
        ext_list_remove(&left->node);
        if (left->neighbours_done < family->neighbour_count) {
            ext_list_add(&retired, &left->node);
            ext_peers_poll();
            continue;
        }
        give_blocks(left);
        free(left);
        retired_count--;
    }
}

/* The core would give a window's five attributes a table of 31 entries, the least that its constructor makes. That is a
 * kilobyte, which it also clears and walks several times in each window's life. This table still grows on demand. */
static void attach_to_handle(ext_window *window)
{
    enum { CAPACITY = 6, ENTRY_BYTES = 4 * sizeof(uint64_t) };
    opal_hash_table_t *table = &window->attributes;

    OBJ_CONSTRUCT(table, opal_hash_table_t);
    table->ht_table = memset(ext_alloc((size_t)CAPACITY * ENTRY_BYTES), 0, (size_t)CAPACITY * ENTRY_BYTES);
    table->ht_capacity = table->ht_growth_trigger = CAPACITY;
    table->ht_density_numer = table->ht_growth_denom = 1;
    table->ht_density_denom = table->ht_growth_numer = 2;
    window->handle->w_keyhash = table;
}

ext_window *ext_window_new(ompi_win_t *handle, ext_family *family, int flavor, const ext_hints *hints)
{
    ext_window *window = memset(ext_alloc(sizeof *window), 0, offsetof(ext_window, rooms));

    window->links = window->first_links;
    window->link_mask = EXT_LENGTH(window->first_links) - 1;
    window->flavor = (uint8_t)flavor;
    window->hints = *hints;
    window->rank = handle->w_group->grp_my_rank;
    window->ranks = handle->w_group->grp_proc_count;
    window->handle = handle;
    window->family = family;
    window->id = (ext_id){family->hash, ++family->created};
    attach_to_handle(window);
    ext_window_next_epoch(window);
    ext_list_init(&window->busy);
    ext_list_init(&window->in_epoch);
    reclaim(3); /* more than a creation can add, so that it keeps up with the slowest neighbour */
    return window;
}

const char *ext_breakage_text(enum ext_breakage cause)
{
    static const char *const texts[EXT_BREAKAGES] = {
        [EXT_CREATION_FAILED] = "its creation failed on another rank",
        [EXT_KEYS_DIFFER] = "its ranks created it with different info keys",
        [EXT_CALLS_DIFFER] = "its ranks made different collective calls: fence, MPI_MODE_NOPRECEDE, set_info or free"};
    return texts[cause];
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
    if (error && retired_count) {
        reclaim(retired_count);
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

int ext_window_enter(ext_window *window)
{
    int error = ext_pool_take_for("a window's control block", sizeof(ext_control), &window->control);
    if (!error)
        error = ext_directory_add(window->id, ext_pool_reference(window->control.address, sizeof(ext_control)));
    if (!error)
        ext_map_set(&windows, ext_id_key(window->id), (uintptr_t)window);
    return error;
}

/* `remote`: for an origin on another host. On this host, UCX reaches memory of its own directly. */
static const ext_registration *registration_for(ext_window *window, bool remote)
{
    void *base = (void *)window->own.address;
    const bool any_memory = ext_settings.ucx_rma == EXT_UCX_RMA_ALWAYS || ext_ucx.has_rdma;

    if (!ext_ucx.worker || ext_settings.ucx_rma == EXT_UCX_RMA_NEVER || !window->own.size || (remote && !any_memory))
        return NULL;
    const ext_registration *pooled = ext_pool_registration(base, window->own.size, any_memory);
    if (pooled || !any_memory)
        return pooled;
    if (!window->registration)
        window->registration = ext_ucx_register(base, window->own.size);
    return window->registration;
}

const ext_registration *ext_window_registration(ext_window *window, const ext_peer *origin)
{
    return registration_for(window, origin->card_read ? !origin->same_host : window->family->spans_hosts);
}

/* All origins must exclude each other in one way. One that goes through cross-memory attach has only the lock, and
 * one that maps the memory has the processor, which is not coherent with a network device. */
static enum ext_domain choose_domain(ext_window *window)
{
    const bool host_origins = (window->family->neighbour_count || window->family->spans_jobs) &&
                              (ext_settings.shared_memory || window->flavor == MPI_WIN_FLAVOR_SHARED);
    const bool mapped = window->flavor == MPI_WIN_FLAVOR_SHARED ||
                        (window->flavor != MPI_WIN_FLAVOR_DYNAMIC && window->own.memory != 0);

    if (!window->atomics)
        return EXT_DOMAIN_LOCK;
    if (host_origins)
        return mapped ? EXT_DOMAIN_CPU : EXT_DOMAIN_LOCK;
    return window->ranks > 1 && registration_for(window, window->family->spans_hosts) ? EXT_DOMAIN_NIC : EXT_DOMAIN_CPU;
}

void ext_window_describe(ext_window *window)
{
    window->atomics = ext_hints_allow_atomics(&window->hints);
    const uint32_t calls = ext_guard.needed ? 0 : window->hints.of[EXT_HINT_CALLS];
    window->quick_copies = calls >> EXT_CALL_PUT & calls >> EXT_CALL_GET & 1;
    window->quick_sums = calls >> EXT_CALL_FETCH_AND_OP & window->hints.of[EXT_HINT_OPS] >> EXT_SUM & 1;
    window->own.domain = choose_domain(window);
    window->own.version++;
    ext_window_next_epoch(window);
    window->announced = false;
    ext_control_write(ext_window_control(window), &window->own);
}

ext_window *ext_window_find(uint64_t key)
{
    return ext_map_pointer(&windows, key);
}

bool ext_window_was_created(ext_id id)
{
    const ext_family *family = ext_family_find(id.family);
    return family && family->created >= id.count;
}

static void retire(const remains *left)
{
    remains *kept = memcpy(ext_alloc(sizeof *left), left, sizeof *left);
    ext_family *family = left->family;

    /* A peer that still has the window must not wait for its fences here. */
    atomic_store_explicit(&((ext_control *)left->control.address)->fences, UINT64_MAX, memory_order_release);
    ext_directory_retire(left->id);
    ext_list_add(&retired, &kept->node);
    retired_count++;
    for (int i = 0; !family->neighbours_sought && i < family->neighbour_count; i++)
        ext_peer_named(family->neighbours[i]); /* all at once, or each creation would get past only one */
    family->neighbours_sought = true;
}

void ext_window_destroy(ext_window *window, bool peers_done)
{
    remains left = {.id = window->id,
                    .family = window->family,
                    .control = window->control,
                    .memory = window->memory,
                    .counters = window->counters};

    ext_map_erase(&windows, ext_id_key(window->id));
    if (peers_done || !window->family->neighbour_count)
        give_blocks(&left);
    else
        retire(&left);
    ext_regions_destroy(window->regions);
    ext_ucx_deregister(window->registration);
    ext_mirrors_destroy(window->mirrors);
    ext_view_release(&window->common_view);
    free(window->partners);
}

void ext_windows_stop(void)
{
    EXT_LIST_FOREACH (node, &retired)
        free(EXT_CONTAINER(node, remains, node));
    ext_list_init(&retired);
    retired_count = 0;
    ext_map_clear(&windows);
    ext_directory_destroy();
    ext_pool_destroy();
    ext_families_stop();
}
