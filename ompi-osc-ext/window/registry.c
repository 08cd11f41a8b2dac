/* The pool keeps the registrations of its own memory. Other memory is deregistered with its window or region, but stays
 * in UCX's cache for as long as it is mapped. Either way, memory that is used again is not registered again. */
#include "window/registry.h"

#include "base/settings.h"

#include <stdlib.h>

static struct ext_registry *registry_of(ext_window *window)
{
    if (!window->registry)
        window->registry = ext_zalloc(sizeof *window->registry);
    return window->registry;
}

/* Otherwise UCX reaches only memory of its own, and only on this host. */
static bool reaches_any_memory(void)
{
    return ext_settings.ucx_rma == EXT_UCX_RMA_ALWAYS ||
           (ext_settings.ucx_rma == EXT_UCX_RMA_AUTO && ext.ucx->has_rdma);
}

const ext_registration *ext_register_part(ext_window *window, bool remote)
{
    void *base = (void *)window->own.address;
    const bool any_memory = reaches_any_memory();

    if (!ext.ucx->worker || ext_settings.ucx_rma == EXT_UCX_RMA_NEVER || !window->own.size ||
        window->own.domain == EXT_DOMAIN_DEVICE || (remote && !any_memory))
        return NULL;
    const ext_registration *pooled = ext_pool_registration(base, window->own.size, any_memory);
    if (pooled || !any_memory)
        return pooled;
    struct ext_registry *registry = registry_of(window);
    if (!registry->part && !registry->part_refused)
        registry->part = ext_ucx_register(base, window->own.size);
    registry->part_refused = !registry->part;
    return registry->part;
}

static const ext_registration *register_region(ext_window *window, const ext_region *region)
{
    if (!reaches_any_memory() || region->reference == EXT_ON_DEVICE)
        return NULL;
    ext_map *regions = &registry_of(window)->regions;
    ext_registration *registration = ext_map_pointer(regions, region->start);
    if (!registration && (registration = ext_ucx_register((void *)region->start, region->end - region->start)))
        ext_map_set(regions, region->start, (uintptr_t)registration);
    return registration;
}

static ext_region region_at(const ext_window *window, uint64_t address)
{
    ext_region found;
    ext_regions_hold(window->regions->tree.address, window->regions->nodes.address, (ext_span){address, NULL}, 1, 0, 1,
                     &found);
    return found;
}

/* It lies in memory of UCX's own, which every transport can read. */
static ext_beacon *light_beacon(ext_window *window)
{
    ext_block *block = &registry_of(window)->beacon;

    if (!block->address && !ext_pool_take(EXT_FROM_UCX, sizeof(ext_beacon), 1, true, block))
        ((ext_beacon *)block->address)->fences = window->fences;
    return block->address;
}

bool ext_grant_area(ext_window *window, const ext_peer *origin, uint64_t address, bool with_keys, ext_grant *grant)
{
    const ext_region region =
        window->regions ? region_at(window, address)
                        : (ext_region){.start = window->own.address, .end = window->own.address + window->own.size};

    *grant = (ext_grant){.area = {.start = region.start, .end = region.end}};
    if (region.start == region.end || !with_keys)
        return region.start != region.end;
    const ext_registration *memory =
        window->regions
            ? register_region(window, &region)
            : ext_register_part(window, origin->card_read ? !origin->same_host : window->family->spans_hosts);
    const ext_beacon *beacon = memory ? light_beacon(window) : NULL;
    if (!beacon)
        return true;
    const ext_registration *of_beacon = ext_pool_registration(beacon, sizeof *beacon, false);
    *grant = (ext_grant){{region.start, region.end, (uintptr_t)beacon, beacon->detaches, (uint32_t)memory->key_size,
                          (uint32_t)of_beacon->key_size},
                         memory->key,
                         of_beacon->key};
    return true;
}

void ext_deregister_part(ext_window *window)
{
    if (!window->registry)
        return;
    ext_ucx_deregister(window->registry->part);
    window->registry->part = NULL;
    window->registry->part_refused = false;
}

void ext_deregister_region(ext_window *window, const void *base)
{
    struct ext_registry *registry = window->registry;
    ext_registration *registration = registry && base ? ext_map_pointer(&registry->regions, (uintptr_t)base) : NULL;

    if (!registration || region_at(window, (uintptr_t)base).end) /* it was attached more than once */
        return;
    ext_beacon *beacon = registry->beacon.address;
    if (beacon) {
        beacon->detached[beacon->detaches % EXT_BEACON_REGIONS] = (uintptr_t)base;
        beacon->detaches++;
    }
    ext_map_erase(&registry->regions, (uintptr_t)base);
    ext_ucx_deregister(registration);
}

void ext_registry_destroy(ext_window *window)
{
    struct ext_registry *registry = window->registry;

    if (!registry)
        return;
    ext_ucx_deregister(registry->part);
    EXT_MAP_FOREACH (slot, &registry->regions)
        ext_ucx_deregister((ext_registration *)(uintptr_t)slot->value);
    ext_map_clear(&registry->regions);
    ext_pool_give(&registry->beacon);
    free(registry);
}
