/* At the thread level that the argument numbers, passive-target epochs and notifications finish while their target
 * computes, sleeps or blocks in a system call. Each launch begins with another flavour, which has to start the thread.
 * test: rows=no-cma,hosts,ucx,hosts-rma timeout=120 */
#include "absence.h"

int main(int argc, char **argv)
{
    static const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE};
    const int number = (int)strtol(argv[1], NULL, 10);
    int provided;

    MPI_Init_thread(&argc, &argv, levels[number], &provided);
    find_ranks();
    CHECK_EQ(provided, levels[number]);
    for (int turn = 0; turn < FLAVORS; turn++)
        for (enum absence absence = COMPUTING; absence <= READING; absence++)
            serve_in_absence((enum flavor)((number + turn) % FLAVORS), absence);
    return finish();
}
