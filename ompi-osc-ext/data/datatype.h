/* From Open MPI's datatypes to layouts. */
#ifndef EXT_DATA_DATATYPE_H
#define EXT_DATA_DATATYPE_H

#include "base/compat.h"
#include "data/cursor.h"

#include "opal/datatype/opal_datatype_internal.h"

void ext_layouts_start(void);

/* Whether `count` instances are one block of bytes, which starts at the true lower bound. */
EXT_INLINE bool ext_datatype_is_block(const ompi_datatype_t *type, size_t count)
{
    const opal_datatype_t *stored = &type->super;
    return stored->flags & OPAL_DATATYPE_FLAG_CONTIGUOUS &&
           stored->true_ub - stored->true_lb == (ptrdiff_t)stored->size &&
           (count == 1 || stored->ub - stored->lb == (ptrdiff_t)stored->size);
}

/* Whether `count` > 0 instances, of a size that is known not to overflow, are evenly spaced blocks. This reads the
 * optimised description, whose blocks may end inside an element. */
EXT_INLINE bool ext_datatype_as_run(const ompi_datatype_t *type, size_t count, ext_run *run)
{
    const opal_datatype_t *stored = &type->super;

    if (ext_datatype_is_block(type, count)) {
        *run = (ext_run){.offset = stored->true_lb, .length = count * stored->size, .count = 1};
        return true;
    }
    if (count != 1 || stored->opt_desc.used != 1)
        return false;
    const ddt_elem_desc_t *only = &stored->opt_desc.desc->elem;
    *run = (ext_run){.offset = only->disp,
                     .length = only->blocklen * opal_datatype_basicDatatypes[only->common.type]->size,
                     .count = only->count,
                     .stride = only->extent};
    return run->length * run->count == stored->size;
}

/* The layout of a committed datatype of non-zero size. Unless it is retained, it lasts only until the next call of this
 * function, the release of the component's lock, or the datatype's end. */
ext_layout *ext_layout_of(ompi_datatype_t *type);

/* Whether that has given a layout which must not be used, since the datatype's offsets overflow. False for NULL. */
static inline bool ext_layout_overflows(const ext_layout *layout)
{
    return layout && EXT_UNLIKELY(!layout->size);
}

/* Whether a datatype looks like an indexed one that has no layout yet. Such types are often made for one call, and
 * making the layout would take longer than that call's copy. */
bool ext_datatype_is_list(const ompi_datatype_t *type);

/* Copies one instance of such a datatype, at `address`, to packed memory if `gather`, or else from it. Stops where the
 * datatype is no longer a list of one basic type, and returns the bytes copied. It does not need the component's lock.
 */
size_t ext_datatype_copy_list(const ompi_datatype_t *type, uintptr_t address, void *packed, bool gather);

#endif
