/* Windows within a host need no UCX. One between hosts that UCX cannot serve ends the job with advice.
 * test: paths rows=hosts */
#include "faults.h"

int main(int argc, char **argv)
{
    MPI_Comm host;

    start(&argc, &argv);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window_on(is_case(argv, "within") ? host : MPI_COMM_WORLD, flavor, WORDS(1), "");
        check_usable(&w);
        drop_window(&w);
    }
    MPI_Comm_free(&host);
    return finish();
}
