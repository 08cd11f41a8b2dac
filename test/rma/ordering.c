/* With no flush between them, one origin's accumulate-class calls on the same words take effect in program order,
 * whatever their sizes and layouts and so whichever paths they take. A local copy predicts every fetched value. */
#include "fixture.h"

enum { COUNT = 12000, STEPS = 60 };

struct step {
    int count, stride;
    int64_t *operands, *fetched, *predicted;
};

static struct step issue(const struct window *w, uint64_t *seed, int index, int64_t *model)
{
    static const int counts[] = {1, 1, 1, 2, 100, COUNT / 2};
    struct step s = {counts[draw(seed, LENGTH(counts))], 1 + draw(seed, 2), NULL, NULL, NULL};
    enum { WRITE, SWAP, READ, CSWAP } what = draw(seed, s.count == 1 ? 4 : 3);
    MPI_Op op = what == READ ? MPI_NO_OP : MPI_REPLACE;
    MPI_Aint disp = at(w, w->right, 0);
    MPI_Datatype layout;

    s.operands = zeroed(3L * s.count, sizeof(int64_t));
    s.fetched = s.operands + s.count;
    s.predicted = s.fetched + s.count;
    fill(s.operands, s.count, w->rank, index);
    for (long i = 0; i < s.count; i++) {
        s.predicted[i] = what == WRITE ? 0 : model[i * s.stride];
        if (what != READ)
            model[i * s.stride] = s.operands[i];
    }

    MPI_Type_vector(s.count, 1, s.stride, WORD, &layout);
    MPI_Type_commit(&layout);
    if (what == WRITE)
        MPI_Accumulate(s.operands, s.count, WORD, w->right, disp, 1, layout, op, w->win);
    else if (what == CSWAP)
        MPI_Compare_and_swap(s.operands, s.predicted, s.fetched, WORD, w->right, disp, w->win);
    else if (s.count == 1)
        MPI_Fetch_and_op(s.operands, s.fetched, WORD, w->right, disp, op, w->win);
    else
        MPI_Get_accumulate(s.operands, s.count, WORD, s.fetched, s.count, WORD, w->right, disp, 1, layout, op, w->win);
    MPI_Type_free(&layout);
    return s;
}

static void run(const struct window *w, enum epoch kind)
{
    static int64_t model[COUNT], got[COUNT];
    uint64_t seed = stamp(w->rank, kind, w->flavor);
    struct step steps[STEPS];

    memset(model, 0, sizeof(model));
    memset(w->words, 0, sizeof(model));
    begin_epoch(w, kind);
    for (int i = 0; i < STEPS; i++)
        steps[i] = issue(w, &seed, i, model);
    end_epoch(w, kind);
    for (int i = 0; i < STEPS; i++) {
        CHECK(memcmp(steps[i].fetched, steps[i].predicted, WORDS(steps[i].count)) == 0);
        free(steps[i].operands);
    }
    begin_epoch(w, kind);
    get_words(w, got, COUNT, w->right, 0);
    end_epoch(w, kind);
    CHECK(memcmp(got, model, sizeof(model)) == 0);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(COUNT), "");
        for (enum epoch kind = FENCE; kind < EPOCHS; kind++)
            run(&w, kind);
        drop_window(&w);
    }
    return finish();
}
