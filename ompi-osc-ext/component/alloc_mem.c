/* Serves MPI_Alloc_mem from the segment, so that created and dynamic windows over such memory are reached by load and
 * store. The core asks its list of memory pools, which this joins, and falls back to malloc when we decline. */
#include "component/component.h"

#include "base/wait.h"

#include "opal/mca/mpool/base/base.h"

static ext_map sizes; /* of the blocks that are out */
static mca_base_component_list_item_t *listing;

static void *allocate(mca_mpool_base_module_t *pool, size_t size, size_t alignment, uint32_t flags)
{
    ext_block block = {0};

    (void)pool, (void)flags;
    ext_enter();
    if ((ext.segment->header || (!ext.self && ext_segment_create() == 0)) &&
        ext_pool_take(EXT_FROM_SEGMENT_IF_PLENTY, size, ext_max(alignment, 1), false, &block) == 0)
        ext_map_set(&sizes, (uintptr_t)block.address, block.size);
    ext_leave();
    return block.address;
}

static void release(mca_mpool_base_module_t *pool, void *address)
{
    (void)pool;
    ext_enter();
    ext_block block = {address, ext_map_get(&sizes, (uintptr_t)address)};
    ext_map_erase(&sizes, (uintptr_t)address);
    if (block.size)
        ext_pool_give(&block);
    ext_leave();
}

static mca_mpool_base_component_t component;
static mca_mpool_base_module_t module = {.mpool_component = &component, .mpool_alloc = allocate, .mpool_free = release};

/* Those who ask with hints, or before MPI_Init has ended, want some other pool. */
static int query(const char *hints, int *priority, mca_mpool_base_module_t **found)
{
    if ((hints && hints[0]) || !ext_initialized())
        return OPAL_ERR_NOT_AVAILABLE;
    *priority = mca_mpool_base_default_priority + 1;
    *found = &module;
    return OPAL_SUCCESS;
}

void ext_alloc_mem_start(void)
{
    component = (mca_mpool_base_component_t){.mpool_version.mca_component_name = "osc_ext", .mpool_query = query};
    listing = OBJ_NEW(mca_base_component_list_item_t);
    listing->cli_component = &component.mpool_version;
    opal_list_append(&opal_mpool_base_framework.framework_components, &listing->super);
}

void ext_alloc_mem_stop(void)
{
    if (!listing)
        return;
    opal_list_remove_item(&opal_mpool_base_framework.framework_components, &listing->super);
    OBJ_RELEASE(listing);
    ext_map_clear(&sizes);
}
