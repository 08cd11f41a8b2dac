/* An active epoch of many gets ends at the origin although the target makes no MPI call after its own closing one.
 * test: ranks=2 */
#include "window/outside_mpi.h"

enum { GETS = 400, EACH = 512 };

static void run(enum epoch kind)
{
    static int64_t got[GETS][EACH];
    struct window w = make_window(CREATED, WORDS(EACH), "");
    int file = open_common_file(&w);

    fill(w.words, EACH, rank, kind);
    begin_epoch(&w, kind);
    for (int i = 0; i < GETS && rank == 0; i++)
        MPI_Get_accumulate(NULL, 0, WORD, got[i], EACH, WORD, 1, 0, EACH, WORD, MPI_NO_OP, w.win);
    end_epoch(&w, kind);
    if (rank == 0)
        CHECK_EQ(write(file, "+", 1), 1);
    if (rank == 1)
        await_length(file, 1);
    for (int i = 0; i < GETS && rank == 0; i++)
        CHECK_FILLED(got[i], EACH, 1, kind);
    close(file);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    run(FENCE);
    run(PSCW);
    return finish();
}
