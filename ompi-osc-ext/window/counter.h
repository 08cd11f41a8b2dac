/* A notification counter. It lies in the target's segment, where origins on that host add to it themselves, unless
 * the target has arrivals. */
#ifndef EXT_WINDOW_COUNTER_H
#define EXT_WINDOW_COUNTER_H

#include <stdatomic.h>
#include <stdint.h>

enum { EXT_NO_COUNTER = -1 };

typedef struct {
    _Atomic(int64_t) value;
} ext_counter;

/* After the data, in the order that the target sees. */
static inline void ext_notify(ext_counter *counters, int32_t index)
{
    if (index != EXT_NO_COUNTER)
        atomic_fetch_add_explicit(&counters[index].value, 1, memory_order_release);
}

static inline int64_t ext_counter_value(ext_counter *counter)
{
    return atomic_load_explicit(&counter->value, memory_order_acquire);
}

#endif
