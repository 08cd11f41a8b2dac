/* All windows work in a process that no launcher has started, and that has no PMIx server.
 * test: rows=one */
#include "everything.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    CHECK_EQ(nranks, 1);
    use_every_flavor(MPI_COMM_WORLD);
    return finish();
}
