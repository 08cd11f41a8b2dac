/* Whether an operation stays within a rank's part of a window. Origins and targets check alike. */
#ifndef EXT_WINDOW_RANGE_H
#define EXT_WINDOW_RANGE_H

#include "transport/wire.h"
#include "window/counter.h"

/* The one range check. Sets `*offset` to where the displacement leads in the part. */
enum ext_fault ext_check_range(const ext_descriptor *part, int64_t displacement, const ext_layout *layout,
                               uint64_t bytes, uint64_t *offset);

static inline bool ext_counter_exists(const ext_descriptor *part, int32_t counter)
{
    return counter == EXT_NO_COUNTER || (uint32_t)counter < part->counter_count;
}

#endif
