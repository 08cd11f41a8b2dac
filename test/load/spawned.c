/* Windows span a job and one that it spawns, merged in either order. The parents go on once the children are gone.
 * test: rows=two,hosts launch=2 timeout=120 */
#include "all_to_all.h"
#include "spawn.h"

int main(int argc, char **argv)
{
    MPI_Comm others, merged;

    start(&argc, &argv);
    MPI_Comm_get_parent(&others);
    const bool child = others != MPI_COMM_NULL;
    if (!child) {
        all_to_all(MPI_COMM_WORLD);
        others = spawn(argv[0], 2);
    }
    for (int children_first = 0; children_first < 2; children_first++) {
        MPI_Intercomm_merge(others, child != children_first, &merged);
        all_to_all(merged);
        MPI_Comm_free(&merged);
    }
    MPI_Comm_disconnect(&others);
    if (!child)
        all_to_all(MPI_COMM_WORLD);
    return finish();
}
