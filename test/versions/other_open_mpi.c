/* Poses as another Open MPI by answering for its version. The component must decline, and a stock one serve.
 * test: rows=two */
#include "fixture.h"

__attribute__((visibility("default"))) int PMPI_Get_library_version(char *version, int *length)
{
    *length = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "Open MPI v3.1.6, package: another");
    return MPI_SUCCESS;
}

int main(int argc, char **argv)
{
    int counters;

    start(&argc, &argv);
    struct window w = make_window(SHARED, WORDS(1), "");
    record_errors(w.win);
    CHECK_FAILS(MPIX_Win_get_num_notify(w.win, 0, &counters), MPI_ERR_UNSUPPORTED_OPERATION);
    check_ring(&w, FENCE);
    drop_window(&w);
    return finish();
}
