/* Each accumulate has an irregular datatype of its own, which is freed at once. Neither the operations that wait for a
 * slow target nor the target's copies of the datatypes take memory in proportion to their number.
 * test: rows=two,hosts launch=2 timeout=120 */
#include "usage.h"

enum { BLOCKS = 20000, OPERATIONS = 400, MOST_KIB = 64 * 1024 };

static void accumulate_scattered(const struct window *w, const int64_t *ones, uint64_t *random)
{
    static int places[BLOCKS];
    MPI_Datatype type;

    for (int i = 0; i < BLOCKS; i++)
        places[i] = 4 * i + draw(random, 3);
    MPI_Type_create_indexed_block(BLOCKS, 1, places, WORD, &type);
    MPI_Type_commit(&type);
    MPI_Accumulate(ones, BLOCKS, WORD, 0, 0, 1, type, MPI_SUM, w->win);
    MPI_Type_free(&type);
}

/* A large datatype whose operations are over does not count against those that wait for a target's creation. */
static void after_a_large_type(void)
{
    enum { MANY_BLOCKS = 600000, PUTS = 40 };
    int *lengths = zeroed(MANY_BLOCKS, sizeof(int)), *places = zeroed(MANY_BLOCKS, sizeof(int));
    struct window w = make_window(CREATED, 4 * (MPI_Aint)MANY_BLOCKS, "");
    const char pair[2] = {1, 2};
    MPI_Datatype type;

    for (int i = 0; i < MANY_BLOCKS; i++) {
        lengths[i] = 1 + i % 2;
        places[i] = 4 * i;
    }
    MPI_Type_indexed(MANY_BLOCKS, lengths, places, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    begin_epoch(&w, FENCE);
    MPI_Put(places, MANY_BLOCKS / 2 * 3, MPI_BYTE, right, 0, 1, type, w.win);
    end_epoch(&w, FENCE);
    MPI_Type_free(&type);
    drop_window(&w);
    free(lengths);
    free(places);

    MPI_Type_vector(2, 1, 2, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    w = plan_window(CREATED, MPI_COMM_WORLD);
    if (rank == 0)
        hear(1, w.comm);
    create_planned(&w, 4 * (MPI_Aint)PUTS, "");
    if (rank == 1) {
        MPI_Win_lock_all(0, w.win);
        for (MPI_Aint i = 0; i < PUTS; i++)
            MPI_Put(pair, 2, MPI_BYTE, 0, 4 * i, 1, type, w.win);
        tell(0, w.comm);
        MPI_Win_unlock_all(w.win);
    }
    MPI_Win_free(&w.win);
    CHECK_EQ(w.bytes[4 * PUTS - 2], rank == 0 ? 2 : 0);
    MPI_Type_free(&type);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    static int64_t ones[BLOCKS];
    uint64_t random = 1;
    int64_t sum = 0;

    start(&argc, &argv);
    struct window w = make_window(CREATED, WORDS(4 * BLOCKS), "");
    for (int i = 0; i < BLOCKS; i++)
        ones[i] = 1;
    check_usable(&w);
    const long before = usage_now().peak_kib;
    MPI_Win_fence(0, w.win);
    if (rank == 0)
        sleep(2);
    for (int i = 0; rank == 1 && i < OPERATIONS; i++)
        accumulate_scattered(&w, ones, &random);
    MPI_Win_fence(0, w.win);

    for (int i = 0; i < 4 * BLOCKS; i++)
        sum += w.words[i];
    CHECK_EQ(sum, rank == 0 ? BLOCKS * OPERATIONS : 0);
    const long growth = usage_now().peak_kib - before;
    printf("rank %d's peak grew by %ld KiB\n", rank, growth);
    CHECK_BELOW(growth, MOST_KIB);
    drop_window(&w);
    after_a_large_type();
    return finish();
}
