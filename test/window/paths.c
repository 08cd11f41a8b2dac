/* Large puts and gets take the transport that the row's parameters and hosts call for.
 * test: paths rows=two,hosts,no-cma,ucx,hosts-rma */
#include "pvars.h"

enum { COUNT = 1 << 16 };

static bool parameter_is(const char *variable, const char *value)
{
    const char *setting = getenv(variable);
    return setting && strcmp(setting, value) == 0;
}

/* PVARS where the choice is the component's. */
static enum pvar expected_path(enum flavor flavor, bool one_host)
{
    if (!one_host)
        return parameter_is("OMPI_MCA_osc_ext_ucx_rma", "always") ? OPS_UCX_RMA : PVARS;
    if (parameter_is("OMPI_MCA_osc_ext_shared_memory", "0"))
        return flavor == ALLOCATED ? OPS_UCX_RMA : PVARS;
    if (flavor == ALLOCATED)
        return OPS_LOAD_STORE;
    return parameter_is("OMPI_MCA_osc_ext_cma", "0") || !kernel_allows_cma() ? OPS_MESSAGE : OPS_CMA;
}

static void run(enum flavor flavor, bool one_host)
{
    static int64_t data[COUNT], got[COUNT];
    struct window w = make_window(flavor, WORDS(COUNT), "");
    enum pvar path = expected_path(flavor, one_host);
    long long ops[PVARS];

    fill(data, COUNT, rank, flavor);
    begin_epoch(&w, LOCK_ALL);
    get_words(&w, got, COUNT, w.right, 0);
    MPI_Win_flush(w.right, w.win);
    for (enum pvar p = OPS_LOAD_STORE; p < PVARS; p++)
        ops[p] = -count_of(p);
    put_words(&w, data, COUNT, w.right, 0);
    MPI_Win_flush(w.right, w.win);
    get_words(&w, got, COUNT, w.right, 0);
    MPI_Win_flush(w.right, w.win);
    for (enum pvar p = OPS_LOAD_STORE; p < PVARS; p++)
        ops[p] += count_of(p);
    end_epoch(&w, LOCK_ALL);

    CHECK_FILLED(got, COUNT, rank, flavor);
    if (path != PVARS)
        CHECK_EQ(ops[path], 2);
    else
        CHECK_EQ(ops[OPS_UCX_RMA] + ops[OPS_MESSAGE], 2);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    struct window host = make_window(SHARED, 0, "");
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++)
        run(flavor, host.size == nranks);
    drop_window(&host);
    return finish_counting();
}
