/* From Open MPI's datatypes to layouts. */
#ifndef EXT_DATA_DATATYPE_H
#define EXT_DATA_DATATYPE_H

#include "base/compat.h"
#include "data/layout.h"

void ext_layouts_start(void);

/* Whether `count` instances are one block of bytes, which starts at the true lower bound. */
static inline bool ext_datatype_is_block(const ompi_datatype_t *type, size_t count)
{
    const opal_datatype_t *stored = &type->super;
    return stored->flags & OPAL_DATATYPE_FLAG_CONTIGUOUS &&
           stored->true_ub - stored->true_lb == (ptrdiff_t)stored->size &&
           (count == 1 || stored->ub - stored->lb == (ptrdiff_t)stored->size);
}

/* The layout of a committed datatype of non-zero size. Unless it is retained, it lasts only until the next call of this
 * function, the release of the component's lock, or the datatype's end. */
ext_layout *ext_layout_of(ompi_datatype_t *type);

/* Whether a datatype looks like an indexed one that has no layout yet. Such types are often made for one call, and
 * making the layout would take longer than that call's copy. */
bool ext_datatype_is_list(const ompi_datatype_t *type);

/* Copies one instance of such a datatype, at `address`, to packed memory if `gather`, or else from it. Stops where the
 * datatype is no longer a list of one basic type, and returns the bytes copied. It does not need the component's lock.
 */
size_t ext_datatype_copy_list(const ompi_datatype_t *type, uintptr_t address, void *packed, bool gather);

#endif
