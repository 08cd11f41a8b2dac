/* MPI_Win_attach and MPI_Win_detach. */
#include "life/life.h"

#include "base/accelerator.h"
#include "origin/event.h"
#include "window/memory.h"
#include "window/registry.h"

static int attach(ext_window *window, void *base, size_t size, uint64_t reference)
{
    const int error = ext_regions_attach(window->regions, base, size, reference);
    if (!error && size)
        EXT_ON(window, memory, window, (uintptr_t)base, size);
    return error;
}

int ext_window_attach(ext_window *window, void *base, size_t size)
{
    const uint32_t only_rank = window->hints.of[EXT_HINT_ONLY_RANK];

    if (!window->regions)
        return EXT_ERROR(MPI_ERR_RMA_FLAVOR, "MPI_Win_attach: the window is not dynamic");
    if (size && only_rank != EXT_NO_RANK && only_rank != (uint32_t)window->rank)
        return EXT_ERROR(MPI_ERR_RMA_ATTACH, "MPI_Win_attach: osc_ext_only_rank is %u, not this rank", only_rank);
    if (!size || !ext_on_device(base))
        return attach(window, base, size, ext_window_expose(window, base, size));
    const int error = ext_check_device(MPI_ERR_BUFFER, "MPI_Win_attach");
    ext.serves_device |= !error;
    return error ? error : attach(window, base, size, EXT_ON_DEVICE);
}

int ext_window_detach(ext_window *window, const void *base)
{
    if (!window->regions)
        return EXT_ERROR(MPI_ERR_RMA_FLAVOR, "MPI_Win_detach: the window is not dynamic");
    const int error = ext_regions_detach(window->regions, base);
    ext_deregister_region(window, base);
    EXT_ON(window, memory, window, (uintptr_t)base, 0);
    return error;
}
