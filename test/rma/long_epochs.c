/* Far more small operations in one epoch than any queue holds, from all ranks to all at once, all complete. */
#include "fixture.h"

enum { COUNT = 4000, SUM = 2 * COUNT };

static void run(const struct window *w, enum epoch kind)
{
    static int64_t data[COUNT], got[COUNT];
    int64_t one = 1;

    fill(data, COUNT, w->rank, kind);
    fill(&w->words[COUNT], COUNT, w->rank, kind);
    w->words[SUM] = 0;
    begin_epoch(w, kind);
    for (int i = 0; i < COUNT; i++) {
        int target = i % w->size;
        put_words(w, &data[i], 1, w->right, i);
        get_words(w, &got[i], 1, w->left, COUNT + i);
        MPI_Accumulate(&one, 1, WORD, target, at(w, target, SUM), 1, WORD, MPI_SUM, w->win);
    }
    end_epoch(w, kind);
    CHECK_FILLED(w->words, COUNT, w->left, kind);
    CHECK_FILLED(got, COUNT, w->left, kind);
    CHECK_EQ(w->words[SUM], w->size * (int)((COUNT - w->rank + w->size - 1) / w->size));
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(SUM + 1), "");
        for (enum epoch kind = FENCE; kind <= LOCK_ALL; kind++)
            run(&w, kind);
        drop_window(&w);
    }
    return finish();
}
