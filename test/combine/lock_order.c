/* Exclusive locks through handles that hold overlapping members in different orders never deadlock, and exclude each
 * other and locks on the members themselves. */
#include "members.h"

enum { WINDOWS = 3, ROUNDS = 40 };

int main(int argc, char **argv)
{
    struct window w[WINDOWS], pair[WINDOWS];
    int64_t value[2];
    int added[WINDOWS] = {0};

    start(&argc, &argv);
    for (int i = 0; i < WINDOWS; i++)
        w[i] = make_window(i, WORDS(1), "");
    for (int i = 0; i < WINDOWS; i++) /* (0, 1), (1, 2), (2, 0): taken as given, these would form a cycle */
        pair[i] = combine(2, (MPI_Win[]){w[(i + rank % 2) % WINDOWS].win, w[(i + 1 - rank % 2) % WINDOWS].win});

    for (int round = 0; round < ROUNDS; round++) {
        int first = (rank + round) % WINDOWS, count = round % 4 == rank % 4 ? 1 : 2;
        MPI_Win handle = count == 1 ? w[first].win : pair[first].win;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, handle);
        for (int i = 0; i < count; i++) {
            get_words(&w[(first + i) % WINDOWS], &value[i], 1, 0, 0);
            MPI_Win_flush(0, w[(first + i) % WINDOWS].win);
            value[i]++;
            put_words(&w[(first + i) % WINDOWS], &value[i], 1, 0, 0);
            added[(first + i) % WINDOWS]++;
        }
        MPI_Win_unlock(0, handle);
    }

    MPI_Allreduce(MPI_IN_PLACE, added, WINDOWS, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < WINDOWS; i++) {
        sync_own_memory(&w[i]);
        CHECK_EQ(w[i].words[0], rank == 0 ? added[i] : 0);
        drop_window(&w[i]);
    }
    for (int i = 0; i < WINDOWS; i++)
        drop_window(&pair[i]);
    return finish();
}
