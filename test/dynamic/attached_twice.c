/* A region can be attached again, exactly as it is, and then stays until it has been detached as often.
 * test: rows=two,hosts */
#include "fixture.h"

enum { TIMES = 3 };

int main(int argc, char **argv)
{
    int64_t word;

    start(&argc, &argv);
    struct window w = make_window(DYNAMIC, WORDS(1), "");
    record_errors(w.win);
    for (int i = 1; i < TIMES; i++)
        CHECK_EQ(MPI_Win_attach(w.win, w.bytes, w.length), MPI_SUCCESS);
    for (int i = 0; i < TIMES; i++) {
        check_ring(&w, EXCLUSIVE);
        CHECK_EQ(MPI_Win_detach(w.win, w.bytes), MPI_SUCCESS);
    }
    CHECK_FAILS(MPI_Win_detach(w.win, w.bytes), MPI_ERR_RMA_RANGE);
    begin_epoch(&w, FENCE);
    get_words(&w, &word, 1, right, 0);
    end_epoch(&w, FENCE);
    CHECK_RAISED(MPI_ERR_RMA_RANGE);
    drop_window(&w);
    return finish();
}
