/* Whether an operation stays within a rank's part of a window. Origins and targets check alike. */
#ifndef EXT_WINDOW_RANGE_H
#define EXT_WINDOW_RANGE_H

#include "transport/wire.h"
#include "window/counter.h"

/* The one range check. Sets `*offset` to where the displacement leads in the part. */
EXT_INLINE enum ext_fault ext_check_range(const ext_descriptor *part, int64_t displacement, const ext_layout *layout,
                                          uint64_t bytes, uint64_t *offset)
{
    int64_t start, low = 0, high = (int64_t)bytes;

    *offset = 0;
    if (!bytes)
        return EXT_NO_FAULT;
    if (EXT_UNLIKELY(__builtin_mul_overflow(displacement, (int64_t)part->disp_unit, &start) || start < 0 ||
                     (layout && !ext_layout_bounds(layout, bytes, &low, &high)) || low < -start || high < low ||
                     (uint64_t)start + (uint64_t)high > part->size))
        return EXT_FAULT_RANGE;
    *offset = (uint64_t)start;
    return EXT_NO_FAULT;
}

static inline bool ext_counter_exists(const ext_descriptor *part, int32_t counter)
{
    return counter == EXT_NO_COUNTER || (uint32_t)counter < part->counter_count;
}

#endif
