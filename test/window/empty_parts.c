/* On every flavour, ranks with size 0 and a NULL base take part in every kind of epoch, accept operations that
 * move nothing, and reach the one rank that has memory, if there is one. */
#include "fixture.h"

static void run(enum flavor flavor, bool last_has_memory)
{
    struct window w = plan_window(flavor, MPI_COMM_WORLD);
    int last = w.size - 1;
    int64_t one = 1;

    create_planned(&w, last_has_memory && w.rank == last ? WORDS(1) : 0, "");
    share_addresses(&w);
    for (enum epoch kind = FENCE; kind < EXCLUSIVE; kind++) {
        begin_epoch(&w, kind);
        put_words(&w, NULL, 0, w.right, 0);
        get_words(&w, NULL, 0, w.right, 0);
        if (last_has_memory)
            MPI_Accumulate(&one, 1, WORD, last, at(&w, last, 0), 1, WORD, MPI_SUM, w.win);
        end_epoch(&w, kind);
        if (w.length)
            CHECK_EQ(w.words[0], (kind + 1) * w.size);
    }
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        run(flavor, true);
        run(flavor, false);
    }
    return finish();
}
