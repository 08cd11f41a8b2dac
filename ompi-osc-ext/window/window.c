/* The table of windows, and the descriptor of this rank's part of each. */
#include "window/window.h"

#include "base/accelerator.h"
#include "base/private.h"
#include "base/report.h"
#include "base/settings.h"
#include "window/memory.h"
#include "window/registry.h"

#include <stdlib.h>

struct ext_windows {
    ext_map by_key;
};

ext_window *ext_window_new(size_t size, ompi_win_t *handle, ext_family *family, int flavor, const ext_hints *hints)
{
    ext_window *window = memset(ext_alloc(size), 0, sizeof *window);

    window->flavor = (uint8_t)flavor;
    window->hints = *hints;
    window->rank = handle->w_group->grp_my_rank;
    window->ranks = handle->w_group->grp_proc_count;
    window->handle = handle;
    window->family = family;
    window->id = (ext_id){family->hash, ++family->created};
    ext_attributes_install(handle, &window->attributes);
    ext_window_close_fast_paths(window);
    ext_memory_reclaim();
    return window;
}

const char *ext_breakage_text(enum ext_breakage cause)
{
    static const char *const texts[EXT_BREAKAGES] = {
        [EXT_CREATION_FAILED] = "its creation failed on another rank",
        [EXT_LEFT_AT_FINALIZE] = "it was not freed before MPI_Finalize",
        [EXT_KEYS_DIFFER] = "its ranks created it with different info keys",
        [EXT_CALLS_DIFFER] = "its ranks made different collective calls: fence, MPI_MODE_NOPRECEDE, set_info or free",
        [EXT_CHANGED_ALONE] = "a rank made a collective change to it, such as MPI_Win_set_info, while another waits "
                              "for that rank instead of making the change too",
        [EXT_NEVER_REBOUND] = "an operation waits for its target to rebind it, while the target waits for the origin, "
                              "as for a lock that the origin holds"};
    return texts[cause];
}

int ext_window_enter(ext_window *window)
{
    int error = ext_pool_take_for("a window's control block", sizeof(ext_control), &window->control);
    if (!error)
        error = ext_directory_add(window->id, ext_pool_reference(window->control.address, sizeof(ext_control)));
    if (!error)
        ext_map_set(&ext.windows->by_key, ext_id_key(window->id), (uintptr_t)window);
    return error;
}

/* All origins must exclude each other in one way. One that goes through cross-memory attach has only the lock, and
 * one that maps the memory has the processor, which is not coherent with a network device. */
static enum ext_domain choose_domain(ext_window *window)
{
    const bool host_origins = (window->family->neighbour_count || window->family->spans_jobs) &&
                              (ext_settings.shared_memory || window->flavor == MPI_WIN_FLAVOR_SHARED);
    const bool mapped = window->flavor == MPI_WIN_FLAVOR_SHARED ||
                        (window->flavor != MPI_WIN_FLAVOR_DYNAMIC && window->own.memory != 0);

    if (window->flavor == MPI_WIN_FLAVOR_CREATE && window->own.size && ext_on_device((void *)window->own.address))
        return EXT_DOMAIN_DEVICE;
    if (!window->atomics || (window->regions && ext.accelerated))
        return EXT_DOMAIN_LOCK;
    if (host_origins)
        return mapped ? EXT_DOMAIN_CPU : EXT_DOMAIN_LOCK;
    return window->ranks > 1 && ext_register_part(window, window->family->spans_hosts) ? EXT_DOMAIN_NIC
                                                                                       : EXT_DOMAIN_CPU;
}

void ext_window_describe(ext_window *window)
{
    window->atomics = ext_hints_allow_atomics(&window->hints);
    window->own.domain = EXT_DOMAIN_LOCK; /* the choice must not depend on the last */
    window->own.domain = choose_domain(window);
    ext.serves_device |= window->own.domain == EXT_DOMAIN_DEVICE;
    window->own.version++;
    ext_window_close_fast_paths(window);
    ext_control_write(ext_window_control(window), &window->own);
}

ext_window *ext_window_find(uint64_t key)
{
    return ext_map_pointer(&ext.windows->by_key, key);
}

bool ext_window_was_created(ext_id id)
{
    const ext_family *family = ext_family_find(id.family);
    return family && family->created >= id.count;
}

void ext_windows_visit(void (*each)(ext_window *window, void *argument), void *argument)
{
    EXT_MAP_FOREACH (slot, &ext.windows->by_key)
        each((ext_window *)(uintptr_t)slot->value, argument);
}

void ext_window_destroy(ext_window *window, bool peers_done)
{
    ext_map_erase(&ext.windows->by_key, ext_id_key(window->id));
    ext_map_trim(&ext.windows->by_key);
    ext_window_release_memory(window, peers_done);
    ext_regions_destroy(window->regions);
    ext_registry_destroy(window);
    ext_mirrors_destroy(window->mirrors);
    ext_view_release(&window->common_view);
    free(window->partners);
}

void ext_windows_open(void)
{
    ext_pool_open();
    ext_directory_open();
    ext_families_open();
    ext_memory_open();
    ext.windows = ext_zalloc(sizeof *ext.windows);
}

void ext_windows_close(void)
{
    ext_map_clear(&ext.windows->by_key);
    free(ext.windows);
    ext_memory_close();
    ext_directory_close();
    ext_pool_close();
    ext_families_close();
}
