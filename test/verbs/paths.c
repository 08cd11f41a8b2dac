/* Puts, gets and restricted atomics on created and allocated windows, for paths.sh to count. The device serves the puts
 * and gets while the target is outside MPI.
 * test: rows=two slow */
#include "fixture.h"

enum { COUNT = 32 * 1024, PATIENCE_MS = 60 * 1000 };

static void check_transfers(const struct window *w, int64_t *buffer)
{
    fill(buffer, COUNT, w->rank, 1);
    put_words(w, buffer, COUNT, w->right, 0);
    quiesce(w);
    CHECK_FILLED(w->words, COUNT, w->left, 1);
    memset(buffer, 0, WORDS(COUNT));
    get_words(w, buffer, COUNT, w->right, 0);
    quiesce(w);
    CHECK_FILLED(buffer, COUNT, w->rank, 1);
}

/* Rank 1 stays outside MPI until it sees the put that rank 0 makes after a get and a flush. */
static void check_absent_target(const struct window *w, int64_t *buffer)
{
    static const int64_t released = 1;
    const volatile int64_t *flag = &w->words[COUNT];

    if (w->rank == 0) {
        hear(1, w->comm);
        memset(buffer, 0, WORDS(COUNT));
        get_words(w, buffer, COUNT, 1, 0);
        MPI_Win_flush(1, w->win);
        CHECK_FILLED(buffer, COUNT, 0, 1);
        put_words(w, &released, 1, 1, COUNT);
    } else if (w->rank == 1) {
        tell(0, w->comm);
        for (int waited = 0; *flag != released && waited < PATIENCE_MS; waited++)
            usleep(1000);
        CHECK_EQ(*flag, released);
    }
    quiesce(w);
}

static void check_atomics(const struct window *w)
{
    CHECK_EQ(fetch_op(w, MPI_SUM, 5, w->right, COUNT + 1), 0);
    CHECK_EQ(swap_if(w, 5, 12, w->right, COUNT + 1), 5);
    CHECK_EQ(fetch_op(w, MPI_BXOR, 6, w->right, COUNT + 1), 12);
    quiesce(w);
    CHECK_EQ(w->words[COUNT + 1], 10);
}

int main(int argc, char **argv)
{
    int64_t *buffer = zeroed(COUNT, sizeof *buffer);

    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor <= ALLOCATED; flavor++) {
        struct window w = make_window(flavor, WORDS(COUNT + 2), "acc_single_intrinsic=true");
        begin_epoch(&w, LOCK_ALL);
        check_transfers(&w, buffer);
        check_absent_target(&w, buffer);
        check_atomics(&w);
        end_epoch(&w, LOCK_ALL);
        drop_window(&w);
    }
    free(buffer);
    return finish();
}
