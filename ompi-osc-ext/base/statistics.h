/* The counts behind the MPI_T performance variables and the summary. Each thread counts its own operations: see
 * base/thread.h. */
#ifndef EXT_BASE_STATISTICS_H
#define EXT_BASE_STATISTICS_H

enum ext_path { EXT_LOAD_STORE, EXT_CMA, EXT_UCX_RMA, EXT_UCX_ATOMIC, EXT_MESSAGE, EXT_PATHS };

/* How a sentence goes on after "operations that went by". */
static inline const char *ext_path_text(enum ext_path path)
{
    static const char *const texts[EXT_PATHS] = {"loads and stores", "errands or cross-memory attach",
                                                 "UCX put and get", "UCX atomics", "messages"};
    return texts[path];
}

typedef struct {
    unsigned long long ops, bytes;
} ext_path_count;

typedef struct {
    unsigned long long packets, network_packets, descriptor_fetches, wait_ns;
    unsigned long long windows, registrations, bytes_in_place;
} ext_statistics;

#endif
