/* Creating windows. */
#include "life/life.h"

#include "base/accelerator.h"
#include "origin/stages.h"
#include "target/barrier.h"
#include "target/breakage.h"
#include "target/dispatch.h"
#include "window/memory.h"

enum { NO_MEMORY = 1, PRIVATE_COPY = 2 }; /* votes in a barrier */

static void tell_of_failure(ext_id id, ompi_group_t *group)
{
    if (ext.segment->header)
        ext_directory_add(id, 0);
    ext_tell_broken(id, group, EXT_CREATION_FAILED);
    ext_dispatch_resume(id);
}

void ext_creation_failed(ext_family *family, ompi_group_t *group)
{
    tell_of_failure((ext_id){family->hash, ++family->created}, group);
}

static bool is_contiguous_shared(const ext_window *window)
{
    return ext_creation_barrier(window) == EXT_FOR_SHARING;
}

static int check_creation(const ext_window *window, const ext_creation *creation)
{
    const uint32_t only_rank = window->hints.of[EXT_HINT_ONLY_RANK];

    if (creation->disp_unit <= 0 || creation->disp_unit > UINT32_MAX)
        return EXT_ERROR(MPI_ERR_DISP, "cannot create a window with disp_unit %td: it must be from 1 to 2^32 - 1",
                         creation->disp_unit);
    if (creation->size && only_rank != EXT_NO_RANK && only_rank != (uint32_t)window->rank)
        return EXT_ERROR(MPI_ERR_SIZE, "rank %d gives a window memory, though osc_ext_only_rank is %u", window->rank,
                         only_rank);
    if (window->flavor == MPI_WIN_FLAVOR_SHARED && window->family->spans_hosts)
        return EXT_ERROR(MPI_ERR_RMA_SHARED, "MPI_Win_allocate_shared: the ranks are on more than one host");
    if (window->flavor == MPI_WIN_FLAVOR_CREATE && creation->size && ext_on_device(creation->base))
        return ext_check_device(MPI_ERR_WIN, "MPI_Win_create");
    return ext_window_check_counters(window, window->hints.of[EXT_HINT_COUNTERS], "window creation");
}

typedef struct {
    ext_completion completion;
    int checked;
} pacing;

static bool in_step(ext_completion *completion)
{
    ext_window *window = completion->sync.set;
    const int rank = ext_window_lagging_neighbour(window, &((pacing *)completion)->checked);
    return rank < 0 || ext_blocked(completion, EXT_AWAITS_GATE, window, rank);
}

/* MPI lets any creation wait for the others. */
static int allocate(ext_window *window, size_t size)
{
    static const ext_stage stages[] = {{.once = in_step}, EXT_END_OF_STAGES};
    pacing own;

    if (window->flavor == MPI_WIN_FLAVOR_SHARED) {
        own.checked = 0;
        ext_completion_start(&own.completion, (ext_sync){.name = EXT_SYNC_CREATE, .set = window, .rank = EXT_ALL_RANKS},
                             stages);
        ext_await(&own.completion);
    }
    return ext_window_allocate(window, size);
}

/* In the separate model the application gets a private copy of `whole`, in which this rank's part lies. */
static int give_out_memory(ext_window *window, ext_creation *creation, ext_part whole)
{
    creation->base = (void *)window->own.address;
    if (!window->hints.of[EXT_HINT_SEPARATE] || !whole.size)
        return MPI_SUCCESS;
    char *copy = ext_mirror_of(&window->mirrors, whole, ext_window_alignment(window));
    if (!copy)
        return EXT_ERROR(MPI_ERR_NO_MEM, "cannot allocate a private copy of %zu bytes for a window", whole.size);
    creation->base = copy + (window->own.address - (uintptr_t)whole.start);
    return MPI_SUCCESS;
}

static int set_up_memory(ext_window *window, ext_creation *creation)
{
    ext_descriptor *own = &window->own;
    int error = MPI_SUCCESS;

    own->size = creation->size;
    own->disp_unit = (uint32_t)creation->disp_unit;
    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        error = ext_regions_create(&window->regions);
        own->memory = error ? 0 : ext_pool_reference(window->regions->tree.address, sizeof(ext_region_tree));
        return error;
    }
    if (window->flavor == MPI_WIN_FLAVOR_CREATE) {
        own->address = (uintptr_t)creation->base;
    } else if (window->flavor != EXT_FLAVOR_COMBINED && !is_contiguous_shared(window)) {
        error = allocate(window, creation->size);
        own->address = (uintptr_t)window->memory.address;
        if (!error)
            error = give_out_memory(window, creation, (ext_part){window->memory.address, creation->size});
    }
    own->memory = ext_window_expose(window, (void *)own->address, own->size);
    return error;
}

/* A suffix sum tells each rank how much follows its offset, and rank 0 the total, which it allocates for all. */
static int share_one_block(ext_window *window, ext_creation *creation)
{
    uint64_t sum[2] = {creation->size, 0}, block[2] = {0, 0};
    unsigned votes = window->hints.of[EXT_HINT_SEPARATE] ? PRIVATE_COPY : 0;

    ext_pass_barrier(window, EXT_SYNC_CREATE, EXT_FOR_SHARING, 0, EXT_SUFFIX_SUM, sum);
    if (window->rank == 0 && !window->broken) {
        votes |= allocate(window, sum[0]) ? NO_MEMORY : 0;
        block[0] = window->memory.address ? ext_pool_reference(window->memory.address, sum[0]) : 0;
        block[1] = sum[0];
    }
    votes = ext_pass_barrier(window, EXT_SYNC_CREATE, EXT_FOR_SHARING, votes, EXT_OR_OF_VALUES, block);
    if (votes & NO_MEMORY)
        return MPI_ERR_NO_MEM;
    window->common = window->memory.address;
    if (block[0] && !window->common) {
        ext_link *owner = ext_link_to(window, 0);
        ext_await_link(EXT_SYNC_CREATE, owner, ext_stage_placed);
        if (!window->broken)
            window->common = ext_segment_map_aligned(owner->peer->segment, block[0], block[1],
                                                     ext_window_alignment(window), &window->common_view);
        window->memory.size = block[1];
    }
    if (window->broken)
        return MPI_ERR_WIN;
    window->own.memory = block[1] - sum[0];
    window->own.address = (uintptr_t)window->common + window->own.memory;
    const int error = give_out_memory(window, creation, (ext_part){window->common, block[1]});
    ext_window_republish(window);
    /* Private copies are snapshots, so nobody may publish before all have theirs. */
    if (votes & PRIVATE_COPY &&
        ext_pass_barrier(window, EXT_SYNC_CREATE, EXT_FOR_SHARING, error ? NO_MEMORY : 0, EXT_NO_CARGO, NULL))
        return MPI_ERR_NO_MEM;
    return error;
}

static bool found(ext_completion *completion)
{
    ext_window *window = completion->sync.set;
    return window->broken ||
           ext_peer_named(ext_window_name(window, completion->sync.rank))->route != EXT_ROUTE_UNKNOWN ||
           ext_blocked(completion, EXT_AWAITS_GATE, window, completion->sync.rank);
}

static void read_descriptor_on_host(ext_window *window, int64_t place)
{
    static const ext_stage stages[] = {{.once = found}, EXT_END_OF_STAGES};
    const int rank = (int)(place % window->ranks);
    ext_completion completion;

    ext_completion_start(&completion, (ext_sync){.name = EXT_SYNC_CREATE, .set = window, .rank = rank}, stages);
    ext_await(&completion);
    if (ext_peer_named(ext_window_name(window, rank))->route == EXT_ROUTE_RING)
        ext_await_link(EXT_SYNC_CREATE, ext_link_to(window, rank), ext_stage_described);
}

static void exchange_with_partners(ext_window *window, bool all_rounds)
{
    ext_pass_barrier(window, EXT_SYNC_CREATE, EXT_FOR_EXCHANGE, 0,
                     all_rounds ? EXT_DESCRIPTOR_ALL : EXT_DESCRIPTOR_FIRST, NULL);
    for (int64_t distance = 1; distance < (all_rounds ? window->ranks : (int)ext_min(2, (size_t)window->ranks));
         distance *= 2) {
        read_descriptor_on_host(window, window->rank + distance);
        read_descriptor_on_host(window, window->rank + window->ranks - distance);
    }
}

/* A window keeps nothing for ranks that it doesn't touch, so descriptors go only where the barrier's signals do. */
static int exchange_eagerly(ext_window *window)
{
    const uint32_t *hints = window->hints.of;
    if (hints[EXT_HINT_ONLY_RANK] != EXT_NO_RANK)
        ext_announce(window, (int)hints[EXT_HINT_ONLY_RANK]);
    else if (ext_creation_barrier(window))
        exchange_with_partners(window, !hints[EXT_HINT_SAME_SIZE] && !hints[EXT_HINT_SAME_UNIT]);
    return ext_check_usable(window, "window creation");
}

static int exchange(ext_window *window, ext_creation *creation)
{
    struct ext_gathering gathering = {0};

    ext_target_of(window)->gathering = &gathering;
    ext_dispatch_resume(window->id);
    const int error = is_contiguous_shared(window) ? share_one_block(window, creation) : exchange_eagerly(window);
    ext_target_of(window)->gathering = NULL;
    return error;
}

/* A window and the parts of the layers above it are one block. */
static ext_window *new_block(ompi_win_t *handle, ext_family *family, const ext_creation *creation)
{
    ext_window *window = ext_window_new(sizeof(ext_window) + sizeof(ext_origin) + sizeof(ext_target), handle, family,
                                        creation->flavor, creation->hints);
    window->observed = window->hints.of[EXT_HINT_SEPARATE] || ext_observes_all_windows();
    ext_origin_init(window);
    *ext_target_of(window) = (ext_target){0};
    return window;
}

int ext_window_create(ompi_win_t *handle, ext_family *family, ext_creation *creation, ext_window **created)
{
    ext_window *window = new_block(handle, family, creation);
    const ext_id id = window->id;

    int error = check_creation(window, creation);
    if (!error)
        error = set_up_memory(window, creation);
    if (!error && window->hints.of[EXT_HINT_ARRIVALS] && window->flavor != EXT_FLAVOR_COMBINED)
        error = ext_inbox_create(window);
    if (!error && window->hints.of[EXT_HINT_COUNTERS])
        error = ext_window_set_counters(window, window->hints.of[EXT_HINT_COUNTERS]);
    if (!error)
        error = ext_window_enter(window);
    if (error) {
        ext_window_destroy(window, true);
        tell_of_failure(id, handle->w_group);
        return error;
    }
    ext.statistics.windows++;
    EXT_ON(window, life, window, EXT_ENTERING);
    EXT_ON(window, memory, window, window->own.address, window->own.size);
    if (!is_contiguous_shared(window))
        ext_window_describe(window);
    if (is_contiguous_shared(window) || window->hints.of[EXT_HINT_EAGER])
        error = exchange(window, creation);
    else
        ext_dispatch_resume(id);
    ext_channels_send();
    if (error)
        ext_window_discard(window, false);
    *created = window;
    return error;
}
