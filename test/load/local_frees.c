/* The memory of a window with no_locks is kept until the host's other ranks have freed it too. It is used again soon
 * after that, however many of them this rank has never been in contact with.
 * test: rows=two launch=16 timeout=120 */
#include "usage.h"

enum { BYTES = 2 << 20, STEPS = 16, MOST_WINDOWS = 5 };

int main(int argc, char **argv)
{
    start(&argc, &argv);
    MPI_Info info = info_from("no_locks=true");
    void *places[STEPS];
    int different = 0;

    for (int step = 0; step < STEPS; step++) {
        MPI_Win win;
        int earlier = 0;

        MPI_Win_allocate(BYTES, 1, info, MPI_COMM_WORLD, &places[step], &win);
        while (places[earlier] != places[step])
            earlier++;
        different += earlier == step;
        MPI_Win_free(&win);
        for (int turn = 0; turn < (step < 2 ? 20 : 1); turn++) { /* time to find the neighbours */
            linger();
            MPI_Barrier(MPI_COMM_WORLD);
        }
    }
    CHECK_BELOW(different, MOST_WINDOWS);
    MPI_Info_free(&info);
    return finish();
}
