/* MPI_Win_shared_query, on every flavour that has memory of its own. */
#include "life/life.h"

#include "base/settings.h"
#include "origin/stages.h"
#include "window/memory.h"

static ext_link *described_link(ext_window *window, int rank)
{
    ext_link *link = ext_link_to(window, rank);
    ext_await_link(EXT_SYNC_QUERY, link, ext_stage_placed);
    if (!window->broken && !link->loaded) {
        ext_window_borrow(window, link->peer);
        ext_link_check_presence(link);
    }
    ext_await_link(EXT_SYNC_QUERY, link, ext_stage_described);
    return link;
}

/* Loads and stores can't be queued, so an open epoch must have begun at the target before they may. */
static bool epoch_has_begun(ext_completion *completion, ext_link *link)
{
    return ext_stage_past_fence(completion, link) && ext_stage_lock_granted(completion, link) &&
           ext_stage_posted(completion, link);
}

static bool may_be_mapped(const ext_window *window, int rank)
{
    return rank == window->rank || window->flavor == MPI_WIN_FLAVOR_SHARED ||
           (ext_settings.shared_memory && ext_group_shares_host(window->handle->w_group, rank));
}

/* The lowest rank with memory that this one can load from, else this rank. */
static int first_with_memory(ext_window *window)
{
    for (int rank = 0; rank < window->ranks; rank++) {
        const ext_link *link = may_be_mapped(window, rank) ? described_link(window, rank) : NULL;
        if (link && link->base && link->descriptor.size)
            return rank;
    }
    return window->rank;
}

int ext_window_query(ext_window *window, int rank, size_t *size, ext_unit *disp_unit, void **base)
{
    *size = 0;
    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC || window->flavor == EXT_FLAVOR_COMBINED)
        return EXT_ERROR(MPI_ERR_RMA_FLAVOR, "MPI_Win_shared_query: the window is dynamic or a combined handle");
    if (!disp_unit || !base)
        return EXT_ERROR(MPI_ERR_ARG, "MPI_Win_shared_query: a pointer for a result is NULL");
    ext_link *link = described_link(window, rank == MPI_PROC_NULL ? first_with_memory(window) : rank);
    const ext_part part = {link->base, link->base ? link->descriptor.size : 0};

    *disp_unit = (ext_unit)link->descriptor.disp_unit;
    *base = part.start;
    if (part.size && link->peer != ext.self && !link->loaded) {
        link->loaded = window->loads_others = true;
        ext_await_link(EXT_SYNC_QUERY, link, epoch_has_begun);
    }
    if (window->hints.of[EXT_HINT_SEPARATE] && (part.size || window->common)) {
        /* An empty part of a contiguous window has its place in the copy of the whole. */
        const ext_part copied = window->common ? (ext_part){window->common, 1} : part;
        char *copy = ext_mirror_of(&window->mirrors, copied, ext_window_alignment(window));
        if (!copy)
            return EXT_ERROR(MPI_ERR_NO_MEM, "cannot allocate a private copy of %zu bytes for a window", part.size);
        *base = copy + (part.start - copied.start);
    }
    *size = part.size;
    return ext_check_usable(window, "MPI_Win_shared_query");
}
