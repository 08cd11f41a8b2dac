/* With accumulate_ordering=none, or a restricted set of ops, sums of all sizes still are atomic and complete. */
#include "fixture.h"

enum { COUNT = 3000, ROUNDS = 12 };

static void run(const struct window *w, enum epoch kind)
{
    static int64_t ones[COUNT];
    int64_t old[ROUNDS];

    memset(w->words, 0, WORDS(COUNT));
    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    begin_epoch(w, kind);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Accumulate(ones, COUNT, WORD, 0, at(w, 0, 0), COUNT, WORD, MPI_SUM, w->win);
        MPI_Fetch_and_op(ones, &old[round], WORD, 0, at(w, 0, 0), MPI_SUM, w->win);
    }
    end_epoch(w, kind);
    for (int i = 0; i < COUNT && w->rank == 0; i++)
        CHECK_EQ(w->words[i], w->size * ROUNDS * (i == 0 ? 2 : 1));
    for (int a = 0; a < ROUNDS; a++)
        for (int b = 0; b < a; b++)
            CHECK(old[a] != old[b]);
}

int main(int argc, char **argv)
{
    static const char *const hints[] = {"accumulate_ordering=none", "which_accumulate_ops=sum",
                                        "accumulate_ops=same_op;accumulate_ordering=none;which_accumulate_ops=sum"};

    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        for (int i = 0; i < LENGTH(hints); i++) {
            struct window w = make_window(flavor, WORDS(COUNT), in_case = hints[i]);
            run(&w, LOCK_ALL);
            run(&w, FENCE);
            drop_window(&w);
        }
    return finish();
}
