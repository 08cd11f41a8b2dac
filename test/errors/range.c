/* An access that leaves the target's memory raises MPI_ERR_RMA_RANGE at the origin, by the call or by what completes
 * it. The epoch still closes, nothing outside is touched, and the window stays usable. */
#include "fixture.h"

enum { COUNT = 8, HUGE_COUNT = 50000 };

static const char *const mistakes[] = {
    "put just past the end",     "get over the end by one byte",  "large accumulate",
    "fetch_and_op past the end", "compare_and_swap past the end", "stride past the end",
    "stride before the start",   "displacement that overflows",
};

static void make_mistake(const struct window *w, int which)
{
    static int64_t data[HUGE_COUNT] = {-1, -1}, got[2];
    MPI_Aint end = at(w, w->right, COUNT);
    MPI_Datatype apart;

    MPI_Type_vector(2, 1, which == 5 ? COUNT : -1, WORD, &apart);
    MPI_Type_commit(&apart);
    if (which == 0)
        put_words(w, data, 1, w->right, COUNT);
    else if (which == 1)
        MPI_Get(got, 1, WORD, w->right, end - WORDS(1) + 1, 1, WORD, w->win);
    else if (which == 2)
        MPI_Accumulate(data, HUGE_COUNT, WORD, w->right, end - WORDS(1), HUGE_COUNT, WORD, MPI_REPLACE, w->win);
    else if (which == 3)
        MPI_Fetch_and_op(data, got, WORD, w->right, end, MPI_SUM, w->win);
    else if (which == 4)
        MPI_Compare_and_swap(data, &data[2], got, WORD, w->right, end, w->win);
    else if (which == 7)
        MPI_Put(data, 2, WORD, w->right, PTRDIFF_MAX - 7, 2, WORD, w->win);
    else
        MPI_Put(data, 2, WORD, w->right, at(w, w->right, 0), 1, apart, w->win);
    MPI_Type_free(&apart);
}

/* Only even ranks err, so that an error raised at the target would show; odd ranks' parts adjoin on a shared window. */
static void run(const struct window *w, enum epoch kind, int which)
{
    in_case = mistakes[which];
    memset(w->words, 0, WORDS(COUNT));
    begin_epoch(w, kind);
    if (w->rank % 2 == 0)
        make_mistake(w, which);
    end_epoch(w, kind);
    if (w->rank % 2 == 0)
        CHECK_RAISED(MPI_ERR_RMA_RANGE);
    CHECK_EQ(errors_seen, 0);
    for (int i = 0; i < COUNT && w->left % 2 == 1; i++)
        CHECK_EQ(w->words[i], 0);
    check_ring(w, kind);
}

/* A displacement that is in range only if its product with the unit wraps round. */
static void wrapping_product(void)
{
    int64_t memory = 0, value = 1;
    MPI_Win win;

    in_case = "product that overflows";
    MPI_Win_create(&memory, WORDS(1), sizeof(int64_t), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    record_errors(win);
    MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win);
    CHECK_FAILS(MPI_Put(&value, 1, WORD, right, -1, 1, WORD, win), MPI_ERR_DISP);
    MPI_Put(&value, 1, WORD, right, (MPI_Aint)1 << 61, 1, WORD, win);
    MPI_Win_unlock(right, win);
    CHECK_RAISED(MPI_ERR_RMA_RANGE);
    MPI_Win_free(&win);
    CHECK_EQ(memory, 0);
}

/* The last block's offset wraps round to the first's, so that Open MPI's bounds look harmless. */
static void wrapping_datatype(enum flavor flavor)
{
    static int64_t data[10];
    struct window w = make_window(flavor, WORDS(COUNT), "");
    MPI_Datatype pair, types[2];

    in_case = "datatype that overflows";
    MPI_Type_vector(2, 1, 2, WORD, &pair);
    MPI_Type_create_hvector(5, 1, (MPI_Aint)1 << 62, pair, &types[0]);
    MPI_Type_create_hvector(5, 2, (MPI_Aint)1 << 62, WORD, &types[1]);
    record_errors(w.win);
    begin_epoch(&w, LOCK_ALL);
    const MPI_Aint first = at(&w, w.right, 0);
    for (int i = 0; i < 2; i++) {
        MPI_Type_commit(&types[i]);
        CHECK_FAILS(MPI_Put(data, 10, WORD, w.right, first, 1, types[i], w.win), MPI_ERR_TYPE);
        CHECK_FAILS(MPI_Get(data, 1, types[0], w.right, first, 10, WORD, w.win), MPI_ERR_TYPE);
        CHECK_FAILS(MPI_Accumulate(data, 10, WORD, w.right, first, 1, types[i], MPI_SUM, w.win), MPI_ERR_TYPE);
        get_words(&w, data, 1, w.right, 0); /* which opens the fast paths for the second turn */
        MPI_Win_flush(w.right, w.win);
    }
    end_epoch(&w, LOCK_ALL);
    MPI_Type_free(&types[0]);
    MPI_Type_free(&types[1]);
    MPI_Type_free(&pair);
    check_usable(&w);
    drop_window(&w);
}

/* MPI_Win_set_info may complete the operation, but can raise no error, so that is left for the unlock. */
static void across_set_info(enum flavor flavor)
{
    struct window w = make_window(flavor, WORDS(1), "");
    int64_t one = 1;

    record_errors(w.win);
    begin_epoch(&w, LOCK_ALL);
    put_words(&w, &one, 1, w.right, 1);
    set_hints(w.win, "osc_ext_ops=put,get,fetch_and_op");
    end_epoch(&w, LOCK_ALL);
    CHECK_RAISED(MPI_ERR_RMA_RANGE);
    check_usable(&w);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        for (enum epoch kind = FENCE; kind < EPOCHS; kind++) {
            /* A new window, so that the first mistake is made before the origin knows the target's size. */
            struct window w = make_window(flavor, WORDS(COUNT), "");
            record_errors(w.win);
            for (int i = 0; i < LENGTH(mistakes); i++)
                run(&w, kind, (i + (int)kind) % LENGTH(mistakes));
            check_usable(&w);
            drop_window(&w);
        }
    }
    wrapping_product();
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        wrapping_datatype(flavor);
        across_set_info(flavor);
    }
    return finish();
}
