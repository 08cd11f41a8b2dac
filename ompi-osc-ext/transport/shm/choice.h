/* Whether a put or get to a neighbour goes by one kernel copy, or by two copies through its mailbox. Either can be
 * several times quicker: that depends on the kernel, on whether the two cores share a cache, and on whether the
 * neighbour polls. So each size keeps to the way that was quicker when both were last timed. */
#ifndef EXT_TRANSPORT_SHM_CHOICE_H
#define EXT_TRANSPORT_SHM_CHOICE_H

#include "base/spin.h"

#include <stdbool.h>

enum {
    EXT_LEAST_CHOSEN = 1024, /* anything smaller is an errand */
    EXT_SIZE_CLASSES = 8     /* each has twice the size of the one before, and the last has no end */
};

/* Zeroed, it chooses the mailbox. A cost is in nanoseconds for a KiB. */
typedef struct {
    ext_spin lock;
    struct ext_size_class {
        atomic_bool by_cma;
        bool on_trial;
        uint8_t samples;
        uint16_t least, to_beat;
        uint32_t ns_to_trial;
    } classes[EXT_SIZE_CLASSES];
} ext_choice;

static inline unsigned ext_size_class(size_t size)
{
    return (unsigned)ext_min(63 - (unsigned)__builtin_clzll(size / EXT_LEAST_CHOSEN), EXT_SIZE_CLASSES - 1);
}

static inline bool ext_choice_is_cma(const ext_choice *choice, size_t size)
{
    return size >= EXT_LEAST_CHOSEN &&
           atomic_load_explicit(&choice->classes[ext_size_class(size)].by_cma, memory_order_relaxed);
}

/* Operations of `size` have taken `ns` to move `bytes`, which are at least as many. Any thread may call this. */
void ext_choice_note(ext_choice *choice, size_t size, bool by_cma, size_t bytes, uint64_t ns);

#endif
