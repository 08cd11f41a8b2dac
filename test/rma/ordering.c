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

enum { ROUNDS = 10, LARGE = 20000, LAST = LARGE - 1 };

static void run_with_lock(int lock_type, MPI_Win win)
{
    static int64_t written[ROUNDS][LARGE], read_back[ROUNDS][LARGE];
    int64_t single[ROUNDS], peeked[ROUNDS], swapped[ROUNDS];

    MPI_Win_lock(lock_type, right, 0, win);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < LARGE; i++)
            written[round][i] = (round + 1) * LARGE + i;
        single[round] = -round - 1;
        memset(read_back[round], 0, sizeof read_back[round]);

        MPI_Accumulate(written[round], LARGE, MPI_INT64_T, right, 0, LARGE, MPI_INT64_T, MPI_REPLACE, win);
        MPI_Fetch_and_op(NULL, &peeked[round], MPI_INT64_T, right, LAST, MPI_NO_OP, win);
        MPI_Accumulate(&single[round], 1, MPI_INT64_T, right, LAST, 1, MPI_INT64_T, MPI_REPLACE, win);
        MPI_Get_accumulate(NULL, 0, MPI_INT64_T, read_back[round], LARGE, MPI_INT64_T, right, 0, LARGE, MPI_INT64_T,
                           MPI_NO_OP, win);
        MPI_Fetch_and_op(&written[round][0], &swapped[round], MPI_INT64_T, right, LAST, MPI_REPLACE, win);
    }
    MPI_Win_unlock(right, win);

    for (int round = 0; round < ROUNDS; round++) {
        CHECK_EQ(peeked[round], written[round][LAST]);
        for (int i = 0; i < LARGE; i++)
            CHECK_EQ(read_back[round][i], i == LAST ? single[round] : written[round][i]);
        CHECK_EQ(swapped[round], single[round]);
    }
}

/* Overlapping accumulate calls from one origin take effect in program order with no flush between them,
 * even when a large one is followed by a single-element one or the reverse. */
static void large_and_single_in_turn(enum flavor flavor)
{
    MPI_Win win;
    void *memory = open_window(flavor, LARGE * sizeof(int64_t), sizeof(int64_t), &win);

    run_with_lock(MPI_LOCK_SHARED, win);
    run_with_lock(MPI_LOCK_EXCLUSIVE, win);
    close_window(flavor, memory, &win);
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
    large_and_single_in_turn(CREATED);
    large_and_single_in_turn(ALLOCATED);
    return finish();
}
