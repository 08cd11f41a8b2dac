/* Changes to a live window's descriptor. Each makes a new version, on all ranks in the same order. An origin uses only
 * the descriptor of its own version, and a target parks messages of a version that it has not reached. */
#include "life/life.h"

#include "base/accelerator.h"
#include "base/private.h"
#include "origin/route.h"
#include "origin/stages.h"
#include "sync/epochs.h"
#include "target/barrier.h"
#include "target/dispatch.h"
#include "window/memory.h"
#include "window/registry.h"

void ext_window_republish(ext_window *window)
{
    ext_window_describe(window);
    ext_target_of(window)->announced = false;
    ext_dispatch_resume(window->id);
    ext_channels_send();
}

static int check_rebind(ext_window *window, const void *base, MPI_Aint size, int disp_unit)
{
    static const char call[] = "MPIX_Win_rebind";
    const uint32_t only_rank = window->hints.of[EXT_HINT_ONLY_RANK];

    if (window->flavor != MPI_WIN_FLAVOR_CREATE)
        return EXT_ERROR(MPI_ERR_RMA_FLAVOR, "%s: the window is not from MPI_Win_create", call);
    if (size < 0)
        return EXT_ERROR(MPI_ERR_SIZE, "%s: the size is %td", call, (ptrdiff_t)size);
    if (disp_unit <= 0)
        return EXT_ERROR(MPI_ERR_DISP, "%s: disp_unit is %d", call, disp_unit);
    if (size && !base)
        return EXT_ERROR(MPI_ERR_ARG, "%s: the base is NULL, and the size is not 0", call);
    if (size && only_rank != EXT_NO_RANK && only_rank != (uint32_t)window->rank)
        return EXT_ERROR(MPI_ERR_SIZE, "%s: this rank gives memory, though osc_ext_only_rank is %u", call, only_rank);
    if (size && ext_on_device(base) && ext_check_device(MPI_ERR_BUFFER, call))
        return MPI_ERR_BUFFER;
    if (ext_window_has_queue(window))
        return EXT_ERROR(MPI_ERR_RMA_SYNC, "%s: this rank has operations that are not complete", call);
    const int error = ext_window_passive(window) ? MPI_SUCCESS : ext_check_no_access(window, call);
    return error ? error : ext_check_not_exposed(window, call);
}

static void forget_query(ext_link *link, void *unused)
{
    (void)unused;
    if (link->loaded)
        ext_window_return(link->base, link->descriptor.size);
    link->loaded = false;
}

int ext_window_rebind(ext_window *window, void *base, MPI_Aint size, int disp_unit)
{
    const int error = check_rebind(window, base, size, disp_unit);
    if (error)
        return error;
    if (window->loads_others)
        ext_links_visit(window, forget_query, NULL);
    window->loads_others = false;
    ext_deregister_part(window);
    window->own.address = (uintptr_t)base;
    window->own.size = (uint64_t)size;
    window->own.disp_unit = (uint32_t)disp_unit;
    window->own.memory = ext_window_expose(window, base, (size_t)size);
    EXT_ON(window, memory, window, window->own.address, window->own.size);
    ext_window_republish(window);
    ext_attributes_rebind(window->handle, base, size, disp_unit);
    return MPI_SUCCESS;
}

static bool fence_is_over(ext_completion *completion)
{
    ext_window *window = completion->sync.set;
    return window->closing != EXT_BY_IFENCE || ext_blocked(completion, EXT_AWAITS_SIGNAL, window, window->rank);
}

/* A window can be in only one barrier at a time. */
static void await_pending_fence(ext_window *window, enum ext_sync_name name)
{
    static const ext_stage stages[] = {{.once = fence_is_over}, EXT_END_OF_STAGES};
    ext_completion completion;

    ext_completion_start(&completion, (ext_sync){.name = name, .set = window, .rank = EXT_ALL_RANKS}, stages);
    ext_await(&completion);
}

/* Collective: returns once no rank has an operation under way. Fails on all ranks if `error` is set on any. */
static int quiesce(ext_window *window, int error, enum ext_sync_name name)
{
    static const ext_stage stages[] = {EXT_STAGES_TO_FLUSH, EXT_END_OF_STAGES};
    ext_completion completion;

    await_pending_fence(window, name);
    if (!error) {
        ext_completion_start(&completion, (ext_sync){.name = name, .set = window, .rank = EXT_ALL_RANKS}, stages);
        ext_completion_add_busy(&completion, window);
        error = ext_await(&completion);
    }
    const unsigned classes = ext_pass_barrier(window, name, EXT_FOR_CHANGE,
                                              error ? 1U << (error == MPI_ERR_RMA_SYNC) : 0, EXT_NO_CARGO, NULL);
    if (!error && classes)
        return EXT_ERROR(classes & 1 ? MPI_ERR_OTHER : MPI_ERR_RMA_SYNC, "%s failed on another rank",
                         ext_sync_text(name));
    return error ? error : ext_check_usable(window, ext_sync_text(name));
}

/* Ranks may list the keys in different orders, so each key that bears on the atomicity domain synchronises, whether
 * it changes the domain or not. */
bool ext_window_change_hint(ext_window *window, enum ext_hint hint, uint32_t value)
{
    const bool bears_on_domain = hint == EXT_HINT_CALLS || hint == EXT_HINT_OPS || hint == EXT_HINT_SINGLE;
    bool alone = false;

    EXT_SET_FOREACH (member, window) {
        const bool was_intact = !member->broken;
        const int error = bears_on_domain ? quiesce(member, MPI_SUCCESS, EXT_SYNC_SET_INFO) : MPI_SUCCESS;
        /* The core takes no error from here, so that of an operation is kept for the end of its epoch. */
        const ext_list *in_epoch = &ext_origin_of(member)->in_epoch;
        if (error && !ext_list_empty(in_epoch))
            ext_link_fail(EXT_CONTAINER(in_epoch->next, ext_link, in_epoch), error);
        alone |= was_intact && member->broken == EXT_CHANGED_ALONE;
        member->hints.of[hint] = value;
        if (bears_on_domain)
            ext_window_republish(member);
    }
    window->hints.of[hint] = value;
    return !alone;
}

int ext_set_counter_count(ext_window *window, int count)
{
    static const char call[] = "MPIX_Win_set_num_notify";
    int error = count < 0 ? EXT_ERROR(MPI_ERR_ARG, "%s: %d counters", call, count)
                          : ext_window_check_counters(window, (uint32_t)count, call);

    if (!error && !ext_window_passive(window))
        error = ext_check_no_access(window, call);
    error = error ? error : ext_check_not_exposed(window, call);
    error = quiesce(window, error, EXT_SYNC_SET_COUNTERS);
    if (error)
        return error;
    error = ext_window_set_counters(window, (uint32_t)count);
    ext_window_republish(window);
    return error;
}
