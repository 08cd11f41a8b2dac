/* Single-element, bulk and strided sums from all ranks, the owner included, hit the same elements at once: no update
 * is lost and no fetched value is seen twice. Checked for integers, doubles, and a type too wide for CPU atomics. */
#include "predefined.h"

enum { COUNT = 600, ROUNDS = 40, HOT = 2 };

static int by_value(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void run(const struct window *w, const struct predefined *t, enum epoch kind)
{
    static number ones[COUNT], single[ROUNDS], bulk[ROUNDS][HOT + 1];
    MPI_Aint disp = w->first[0], hot = disp + (MPI_Aint)HOT * t->size;
    int mine[2 * ROUNDS], *all = zeroed(w->size, sizeof(mine));
    MPI_Datatype evens;

    in_case = t->name;
    MPI_Type_vector(COUNT / 2, 1, 2, t->type, &evens);
    MPI_Type_commit(&evens);
    for (int i = 0; i < COUNT; i++) {
        store(t, ones, i, 1);
        store(t, w->bytes, i, 0);
    }

    begin_epoch(w, kind);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Fetch_and_op(ones, &single[round], t->type, 0, hot, MPI_SUM, w->win);
        MPI_Accumulate(ones, COUNT, t->type, 0, disp, COUNT, t->type, MPI_SUM, w->win);
        MPI_Accumulate(ones, 1, t->type, 0, hot, 1, t->type, MPI_SUM, w->win);
        MPI_Accumulate(ones, COUNT / 2, t->type, 0, disp, 1, evens, MPI_SUM, w->win);
        MPI_Get_accumulate(ones, HOT + 1, t->type, bulk[round], HOT + 1, t->type, 0, disp, HOT + 1, t->type, MPI_SUM,
                           w->win);
        if (kind == LOCK_ALL && round % 4 == w->rank % 4)
            MPI_Win_flush(0, w->win);
    }
    end_epoch(w, kind);

    for (int i = 0; i < COUNT && w->rank == 0; i++)
        CHECK_EQ(creall(load(t, w->bytes, i)), w->size * ROUNDS * (1 + (i % 2 == 0) + (i <= HOT) + 2 * (i == HOT)));
    for (int round = 0; round < ROUNDS; round++) {
        mine[round] = (int)load(t, &single[round], 0);
        mine[ROUNDS + round] = (int)load(t, bulk[round], HOT);
    }
    MPI_Allgather(mine, LENGTH(mine), MPI_INT, all, LENGTH(mine), MPI_INT, w->comm);
    qsort(all, (size_t)w->size * LENGTH(mine), sizeof(int), by_value);
    for (int i = 1; i < w->size * LENGTH(mine); i++)
        CHECK(all[i - 1] < all[i]);
    MPI_Type_free(&evens);
    free(all);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    measure_predefined();
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, (MPI_Aint)COUNT * WIDEST, "");
        for (const struct predefined *t = predefined; t < predefined + LENGTH(predefined); t++)
            if (t->type == MPI_INT || t->type == MPI_INT64_T || t->type == MPI_DOUBLE || t->type == MPI_LONG_DOUBLE) {
                run(&w, t, LOCK_ALL);
                run(&w, t, FENCE);
            }
        drop_window(&w);
    }
    return finish();
}
