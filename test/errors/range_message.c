/* Rank 0 reaches past the end of rank 1's memory with three calls, each on a new window, so that between hosts only the
 * target can tell. range_message.sh reads the messages.
 * test: rows=two,hosts,no-cma,hosts-rma launch=2 */
#include "fixture.h"

enum { SIZE = 4200, UNIT = 8, DISPLACEMENT = 7770 };

int main(int argc, char **argv)
{
    static int64_t memory[SIZE], words[5];

    start(&argc, &argv);
    for (int call = 0; call < 3; call++) {
        MPI_Win win;

        MPI_Win_create(memory, SIZE, UNIT, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
        record_errors(win);
        if (rank == 0) {
            MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
            if (call == 0)
                MPI_Put(words, 3 + call, WORD, 1, DISPLACEMENT + call, 3 + call, WORD, win);
            else if (call == 1)
                MPI_Get(words, 3 + call, WORD, 1, DISPLACEMENT + call, 3 + call, WORD, win);
            else
                MPI_Accumulate(words, 3 + call, WORD, 1, DISPLACEMENT + call, 3 + call, WORD, MPI_SUM, win);
            MPI_Win_unlock(1, win);
            CHECK_RAISED(MPI_ERR_RMA_RANGE);
        }
        MPI_Win_free(&win);
    }
    return finish();
}
