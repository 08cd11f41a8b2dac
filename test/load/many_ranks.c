/* 64 ranks on four hosts all access each other.
 * test: rows=four-hosts launch=64 timeout=600 */
#include "all_to_all.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    all_to_all(MPI_COMM_WORLD);
    return finish();
}
