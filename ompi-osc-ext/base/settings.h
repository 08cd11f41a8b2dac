/* The values of the MCA parameters, which component/parameters.c registers, and the performance counters. */
#ifndef EXT_BASE_SETTINGS_H
#define EXT_BASE_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

enum ext_ucx_rma { EXT_UCX_RMA_AUTO, EXT_UCX_RMA_ALWAYS, EXT_UCX_RMA_NEVER };

extern struct ext_settings {
    bool cma;
    bool shared_memory;
    bool progress_thread;
    bool alloc_mem;
    bool summary;
    int ucx_rma;
} ext_settings;

enum ext_path { EXT_LOAD_STORE, EXT_CMA, EXT_UCX_RMA, EXT_UCX_ATOMIC, EXT_MESSAGE, EXT_PATHS };

extern struct ext_counters {
    struct {
        unsigned long long ops, bytes;
    } path[EXT_PATHS];
    unsigned long long messages, descriptor_fetches, wait_ns;
    unsigned long long windows;
    unsigned long long lockless_frees; /* synchronising frees of windows that this rank never locked */
    unsigned long long locked_atomics; /* single-element atomics that took the accumulate lock */
} ext_counters;

static inline void ext_count_op(enum ext_path path, size_t bytes)
{
    ext_counters.path[path].ops++;
    ext_counters.path[path].bytes += bytes;
}

#endif
