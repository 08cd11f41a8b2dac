/* By default no thread starts before the first window, nor for windows within a host that its ranks can reach by
 * themselves, even if the job spans hosts. The first window that needs the thread starts it.
 * test: paths rows=two,no-cma,hosts */
#include "load/usage.h"
#include "tasks.h"

static void use(MPI_Comm comm, enum flavor flavor)
{
    struct window w = make_window_on(comm, flavor, WORDS(1), "");
    check_usable(&w);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    const char *setting = getenv("OMPI_MCA_osc_ext_cma");
    MPI_Comm host;
    int neighbours;

    start(&argc, &argv);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &neighbours);
    const bool one_host = neighbours == nranks;
    const bool cma = one_host && !(setting && strcmp(setting, "0") == 0) && kernel_allows_cma();
    linger();
    CHECK_EQ(progress_threads().count, 0);

    const long threads = status_field("Threads:");
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        use(MPI_COMM_SELF, flavor);
        if (cma || flavor == ALLOCATED || flavor == SHARED)
            use(host, flavor);
        CHECK_EQ(progress_threads().count, 0);
        /* In a job that spans hosts, UCX may have a thread of its own. */
        CHECK(!one_host || status_field("Threads:") == threads);
    }
    if (!cma) {
        use(MPI_COMM_WORLD, CREATED);
        await_progress_threads();
    }
    MPI_Comm_free(&host);
    return finish();
}
