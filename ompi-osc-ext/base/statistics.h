/* The counts behind the MPI_T performance variables and the summary. */
#ifndef EXT_BASE_STATISTICS_H
#define EXT_BASE_STATISTICS_H

enum ext_path { EXT_LOAD_STORE, EXT_CMA, EXT_UCX_RMA, EXT_UCX_ATOMIC, EXT_MESSAGE, EXT_PATHS };

typedef struct {
    struct {
        unsigned long long ops, bytes;
    } path[EXT_PATHS];
    unsigned long long messages, descriptor_fetches, wait_ns;
    unsigned long long windows;
    unsigned long long lockless_frees; /* synchronising frees of windows that this rank never locked */
    unsigned long long locked_atomics; /* single-element atomics that took the accumulate lock */
} ext_statistics;

#endif
