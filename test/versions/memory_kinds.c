/* A window reports the kinds of memory that the core has given it, also after its hints have changed.
 * test: rows=two mca=mpi_memory_alloc_kinds=system,mpi */
#include "fixture.h"

int main(int argc, char **argv)
{
    char kinds[MPI_MAX_INFO_VAL + 1];
    MPI_Info info;

    start(&argc, &argv);
    if (OMPI_MAJOR_VERSION < 6)
        return skip("kinds of memory need Open MPI 6.0");
    MPI_Comm_get_info(MPI_COMM_WORLD, &info);
    CHECK(read_info(info, "mpi_memory_alloc_kinds", kinds));
    MPI_Info_free(&info);

    struct window plain = make_window(CREATED, WORDS(1), "");
    struct window asserted = make_window(CREATED, WORDS(1), "mpi_assert_memory_alloc_kinds=system");
    set_hints(plain.win, "accumulate_ordering=none;mpi_memory_alloc_kinds=other");
    CHECK_HINT(plain.win, "accumulate_ordering", "none");
    CHECK_HINT(plain.win, "mpi_memory_alloc_kinds", kinds);
    CHECK_HINT(asserted.win, "mpi_assert_memory_alloc_kinds", "system");
    drop_window(&asserted);
    drop_window(&plain);
    return finish();
}
