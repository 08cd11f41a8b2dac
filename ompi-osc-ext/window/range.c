/* The range check. */
#include "window/range.h"

enum ext_fault ext_check_range(const ext_descriptor *part, int64_t displacement, const ext_layout *layout,
                               uint64_t bytes, uint64_t *offset)
{
    int64_t low, high;
    uint64_t first, last;

    *offset = 0;
    if (!bytes)
        return EXT_NO_FAULT;
    if (__builtin_mul_overflow(displacement, part->disp_unit, offset) ||
        !ext_layout_bounds(layout, bytes, &low, &high) || __builtin_add_overflow(*offset, low, &first) ||
        __builtin_add_overflow(*offset, high, &last) || last > part->size)
        return EXT_FAULT_RANGE;
    return EXT_NO_FAULT;
}
