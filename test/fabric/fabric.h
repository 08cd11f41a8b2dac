/* For tests of the way between hosts. In every row that they run in, a rank's right neighbour is reached by UCX. */
#ifndef FABRIC_H
#define FABRIC_H

#include "pvars.h"
#include <glob.h>

static inline bool setting_has(const char *variable, const char *text)
{
    const char *value = getenv(variable);
    return value && strstr(value, text);
}

static inline bool has_rdma_device(void)
{
    glob_t devices;
    const bool found = glob("/sys/class/infiniband/*", 0, NULL, &devices) == 0;
    globfree(&devices);
    return found;
}

/* Collective: whether a window of this flavour gets keys, checked against what the row and the machine call for. */
static inline bool gets_keys(enum flavor flavor)
{
    struct window w = make_window(flavor, WORDS(1), "");
    const long long before = count_of(OPS_UCX_RMA);
    int64_t word;

    begin_epoch(&w, LOCK_ALL);
    for (int i = 0; i < 4; i++) {
        get_words(&w, &word, 1, w.right, 0);
        MPI_Win_flush(w.right, w.win);
    }
    end_epoch(&w, LOCK_ALL);
    drop_window(&w);
    const bool has_keys = count_of(OPS_UCX_RMA) > before;
    if (setting_has("OMPI_MCA_osc_ext_ucx_rma", "always") || setting_has("UCX_TLS", "rc_verbs"))
        CHECK(has_keys);
    else if (setting_has("OMPI_MCA_osc_ext_shared_memory", "0"))
        CHECK_EQ(has_keys, flavor == ALLOCATED);
    else if (!has_rdma_device())
        CHECK(!has_keys);
    return has_keys;
}

#endif
