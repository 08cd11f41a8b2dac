/* Regions of very different sizes come and go. An access to any of their bytes finds them, and one to a byte that has
 * been detached is refused.
 * test: rows=two,no-cma,hosts */
#include "fixture.h"

enum { REGIONS = 300, ROUNDS = 6 };

int main(int argc, char **argv)
{
    static MPI_Aint starts[REGIONS + 1];
    static bool attached[REGIONS];
    uint64_t state = 1;
    MPI_Aint mine, theirs;
    MPI_Win win;

    start(&argc, &argv);
    for (int i = 0; i < REGIONS; i++)
        starts[i + 1] = starts[i] + 1 + draw(&state, 1 << draw(&state, 14));
    unsigned char *memory = zeroed(starts[REGIONS], 1);
    for (int i = 0; i < REGIONS; i++)
        memset(memory + starts[i], 1 + i % 200, starts[i + 1] - starts[i]);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    record_errors(win);
    MPI_Get_address(memory, &mine);
    exchange_addresses(&mine, &theirs, 1);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < REGIONS; i++) {
            const bool wanted = draw(&state, 4) > 0;
            if (wanted && !attached[i])
                MPI_Win_attach(win, memory + starts[i], starts[i + 1] - starts[i]);
            else if (!wanted && attached[i])
                MPI_Win_detach(win, memory + starts[i]);
            attached[i] = wanted;
        }
        MPI_Barrier(MPI_COMM_WORLD);
        for (int i = 0; i < REGIONS; i++) {
            const MPI_Aint size = starts[i + 1] - starts[i], offset = round % 3 * (size - 1) / 2;
            unsigned char got = 0;
            MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win);
            MPI_Get(&got, 1, MPI_BYTE, right, theirs + starts[i] + offset, 1, MPI_BYTE, win);
            MPI_Win_unlock(right, win);
            if (attached[i])
                CHECK_EQ(got, 1 + i % 200);
            else
                CHECK_RAISED(MPI_ERR_RMA_RANGE);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Win_free(&win);
    free(memory);
    return finish();
}
