/* Serves MPI_Alloc_mem from our heap, so that created and dynamic windows over such memory are reached by load and
 * store. The core asks its list of memory pools, which this joins, and falls back to malloc when we decline. */
#include "component/component.h"

#include "base/private.h"
#include "base/wait.h"
#include "window/heap.h"

#include "opal/mca/mpool/base/base.h"

static void *allocate(mca_mpool_base_module_t *pool, size_t size, size_t alignment, uint32_t flags)
{
    (void)pool, (void)flags;
    ext_enter();
    void *address = ext_heap_take(size, ext_max(alignment, 1));
    ext_leave();
    return address;
}

static void release(mca_mpool_base_module_t *pool, void *address)
{
    (void)pool;
    ext_enter();
    ext_heap_give(address);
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
    ext_pools_join(&component);
}

void ext_alloc_mem_stop(void)
{
    ext_pools_leave();
}
