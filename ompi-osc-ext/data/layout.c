/* Flattening of datatypes. */
#include "data/layout.h"

#include "base/compat.h"
#include "base/report.h"
#include "base/util.h"

#include "opal/datatype/opal_convertor.h"

#include <stdlib.h>
#include <string.h>

atomic_size_t ext_orphaned_runs;
static int keyval = MPI_KEYVAL_INVALID;

/* Programs use one datatype many times in a row, and the core's look-up takes a lock. */
static _Atomic(ompi_datatype_t *) last_type;
static ext_layout *last_layout;

static int forget(MPI_Datatype type, int key, void *attribute, void *state)
{
    ext_layout *layout = attribute;

    (void)key, (void)state;
    atomic_fetch_add_explicit(&ext_orphaned_runs, layout->run_count, memory_order_relaxed);
    atomic_store_explicit(&layout->orphaned, true, memory_order_relaxed);
    atomic_compare_exchange_strong(&last_type, &type, NULL);
    ext_layout_release(layout);
    return MPI_SUCCESS;
}

void ext_layouts_start(void)
{
    atomic_store(&last_type, NULL);
    PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, forget, &keyval, NULL);
}

ext_layout *ext_layout_new(int64_t extent)
{
    static uint64_t serial;
    ext_layout *layout = ext_zalloc(sizeof *layout);
    atomic_init(&layout->references, 1);
    layout->serial = ++serial;
    layout->extent = extent;
    return layout;
}

/* The array's capacity is the power of two that holds its runs. */
static size_t capacity_for(size_t count)
{
    return count <= 1 ? count : (size_t)1 << (64 - __builtin_clzll(count - 1));
}

void ext_layout_append(ext_layout *layout, const void *runs, size_t count)
{
    if (!count)
        return;
    const size_t total = layout->run_count + count;
    if (total > capacity_for(layout->run_count))
        layout->runs = ext_realloc(layout->runs, capacity_for(total) * sizeof(ext_run));
    memcpy(layout->runs + layout->run_count, runs, count * sizeof(ext_run));
    layout->run_count = total;
}

static void add_block(ext_layout *layout, int64_t offset, uint64_t length)
{
    if (layout->run_count) {
        ext_run *last = &layout->runs[layout->run_count - 1];
        if (last->length == length && last->count == 1)
            last->stride = offset - last->offset;
        if (last->length == length && offset == last->offset + (int64_t)last->count * last->stride) {
            last->count++;
            return;
        }
    }
    ext_layout_append(layout, &(ext_run){.offset = offset, .length = length, .count = 1}, 1);
}

/* Adjacent pieces are merged, so no block ends inside an element that has no padding. */
static ext_layout *flatten(ompi_datatype_t *type)
{
    ext_layout *layout = ext_layout_new(type->super.ub - type->super.lb);
    opal_convertor_t convertor;
    int64_t offset = 0;
    uint64_t length = 0;

    OBJ_CONSTRUCT(&convertor, opal_convertor_t);
    opal_convertor_copy_and_prepare_for_send(ompi_mpi_local_convertor, &type->super, 1, NULL, 0, &convertor);
    for (bool done = false; !done;) {
        struct iovec pieces[128];
        uint32_t count = EXT_LENGTH(pieces);
        size_t bytes;
        done = opal_convertor_raw(&convertor, pieces, &count, &bytes) != 0;
        for (uint32_t i = 0; i < count; i++) {
            const int64_t start = (intptr_t)pieces[i].iov_base;
            if (pieces[i].iov_len && start != offset + (int64_t)length) {
                if (length)
                    add_block(layout, offset, length);
                offset = start;
                length = 0;
            }
            length += pieces[i].iov_len;
        }
    }
    add_block(layout, offset, length);
    OBJ_DESTRUCT(&convertor);
    if (!ext_layout_seal(layout) || layout->size != type->super.size)
        ext_fatal("Open MPI's convertor gave no usable layout for a datatype of %zu bytes", type->super.size);
    return layout;
}

ext_layout *ext_layout_of(ompi_datatype_t *type)
{
    void *layout = NULL;
    int found = 0;
    if (type == atomic_load_explicit(&last_type, memory_order_relaxed))
        return last_layout;
    ompi_attr_get_c(type->d_keyhash, keyval, &layout, &found);
    if (!found) {
        layout = flatten(type);
        PMPI_Type_set_attr(type, keyval, layout);
    }
    last_layout = layout;
    atomic_store_explicit(&last_type, type, memory_order_relaxed);
    return layout;
}

/* Widens [*low, *high) to cover `count` > 0 copies of it, `stride` apart. */
static bool repeat_bounds(uint64_t count, int64_t stride, int64_t *low, int64_t *high)
{
    int64_t reach;
    int64_t *end = stride < 0 ? low : high;
    return !__builtin_mul_overflow(count - 1, stride, &reach) && !__builtin_add_overflow(*end, reach, end);
}

bool ext_layout_seal(ext_layout *layout)
{
    if (!layout->run_count)
        return false;
    layout->before = ext_alloc(layout->run_count * sizeof(uint64_t));
    layout->low = INT64_MAX;
    layout->high = INT64_MIN;
    for (size_t i = 0; i < layout->run_count; i++) {
        const ext_run *run = &layout->runs[i];
        int64_t low = run->offset, high, bytes, size;
        if (!run->length || !run->count || __builtin_add_overflow(low, run->length, &high) ||
            !repeat_bounds(run->count, run->stride, &low, &high) ||
            __builtin_mul_overflow(run->length, run->count, &bytes) ||
            __builtin_add_overflow(layout->size, bytes, &size))
            return false;
        layout->before[i] = layout->size;
        layout->size = (uint64_t)size;
        layout->blocks += run->count;
        layout->low = low < layout->low ? low : layout->low;
        layout->high = high > layout->high ? high : layout->high;
        layout->alignment |= ((uint64_t)run->offset - (uint64_t)layout->runs[0].offset) | (uint64_t)run->stride;
    }
    return true;
}

void ext_layout_retain(ext_layout *layout)
{
    if (layout)
        atomic_fetch_add_explicit(&layout->references, 1, memory_order_relaxed);
}

/* MPI_Type_free calls this without the component's lock. */
void ext_layout_release(ext_layout *layout)
{
    if (!layout || atomic_fetch_sub_explicit(&layout->references, 1, memory_order_acq_rel) != 1)
        return;
    if (atomic_load_explicit(&layout->orphaned, memory_order_relaxed))
        atomic_fetch_sub_explicit(&ext_orphaned_runs, layout->run_count, memory_order_relaxed);
    free(layout->runs);
    free(layout->before);
    free(layout);
}

bool ext_layout_bounds(const ext_layout *layout, uint64_t bytes, int64_t *low, int64_t *high)
{
    if (!layout) {
        *low = 0;
        *high = (int64_t)bytes;
        return bytes <= INT64_MAX;
    }
    *low = layout->low;
    *high = layout->high;
    return bytes <= layout->size || repeat_bounds((bytes - 1) / layout->size + 1, layout->extent, low, high);
}
