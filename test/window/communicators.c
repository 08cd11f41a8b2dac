/* Windows match by their order of creation on their communicator. They outlive it, and are not confused with those of
 * a later communicator that reuses its context id, whether that has the same ranks or another order of them. */
#include "fixture.h"

enum { COMMS = 12, EACH = 3 };

int main(int argc, char **argv)
{
    static int64_t memory[COMMS][EACH];
    MPI_Win win[COMMS][EACH];

    start(&argc, &argv);
    for (int c = 0; c < COMMS; c++) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, 0, c % 3 ? rank : -rank, &comm);
        for (int i = 0; i < EACH; i++)
            MPI_Win_create(&memory[c][i], WORDS(1), 1, MPI_INFO_NULL, comm, &win[c][i]);
        MPI_Comm_free(&comm);
    }
    for (int c = COMMS - 1; c >= 0; c--)
        for (int i = 0; i < EACH; i++) {
            int target = c % 3 ? right : nranks - 1 - right;
            int64_t value = stamp(rank, c, i);
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win[c][i]);
            MPI_Put(&value, 1, WORD, target, 0, 1, WORD, win[c][i]);
            MPI_Win_unlock(target, win[c][i]);
        }
    for (int i = 0; i < EACH; i++)
        for (int c = 0; c < COMMS; c++)
            MPI_Win_free(&win[c][i]);
    for (int c = 0; c < COMMS; c++)
        CHECK_FILLED(memory[c], EACH, left, c);
    return finish();
}
