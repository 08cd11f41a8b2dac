/* Windows work under same_size, same_disp_unit and osc_ext_only_rank, with either exchange, and the range check holds.
 * A rank that breaks an assertion gets an error where it can see that alone, and so does an origin that sees it. */
#include "fixture.h"

static void uniform(enum flavor flavor, const char *hints)
{
    struct window w = make_window(flavor, WORDS(1), in_case = hints);
    int64_t one = 1;

    record_errors(w.win);
    begin_epoch(&w, LOCK_ALL);
    put_words(&w, &one, 1, w.right, 1);
    end_epoch(&w, LOCK_ALL);
    CHECK_RAISED(MPI_ERR_RMA_RANGE);
    check_usable(&w);
    drop_window(&w);
}

static void only_last_rank(enum flavor flavor, const char *exchange)
{
    static char hints[100];
    struct window w = plan_window(flavor, MPI_COMM_WORLD);
    int last = w.size - 1;
    int64_t one = 1, other[1];

    snprintf(hints, sizeof(hints), "osc_ext_only_rank=%d;osc_ext_exchange=%s", last, exchange);
    create_planned(&w, w.rank == last ? WORDS(1) : 0, in_case = hints);
    share_addresses(&w);
    record_errors(w.win);
    if (flavor == DYNAMIC && w.rank != last)
        CHECK_FAILS(MPI_Win_attach(w.win, other, WORDS(1)), MPI_ERR_RMA_ATTACH);
    for (enum epoch kind = FENCE; kind < EXCLUSIVE; kind++) {
        begin_epoch(&w, kind);
        MPI_Accumulate(&one, 1, WORD, last, at(&w, last, 0), 1, WORD, MPI_SUM, w.win);
        if (last != 0)
            put_words(&w, &one, 1, 0, 0);
        end_epoch(&w, kind);
        if (last != 0)
            CHECK_RAISED(MPI_ERR_RMA_RANGE);
        if (w.rank == last)
            CHECK_EQ(w.words[0], (kind + 1) * w.size);
    }
    if (flavor == CREATED && w.rank != last)
        CHECK_FAILS(MPIX_Win_rebind(w.win, other, WORDS(1), 1), MPI_ERR_SIZE);
    drop_window(&w);
}

/* Every rank but rank 0 gives memory that it has said it won't. Without locks, rank 0 can free its window alone. */
static void memory_on_another_rank(enum flavor flavor)
{
    MPI_Info info = info_from("osc_ext_only_rank=0;no_locks=true;osc_ext_exchange=deferred");
    int64_t word = 0, *memory;
    MPI_Comm comm;
    MPI_Win win;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    record_comm_errors(comm);
    int status = flavor == CREATED ? MPI_Win_create(&word, WORDS(1), 1, info, comm, &win)
                                   : MPI_Win_allocate(WORDS(1), 1, info, comm, &memory, &win);
    CHECK_EQ(status == MPI_SUCCESS, rank == 0);
    if (rank == 0)
        MPI_Win_free(&win);
    else
        CHECK_RAISED(MPI_ERR_WIN); /* Open MPI's core makes this of every failed creation */

    /* The failed creation counted, so the next windows on the communicator still match. */
    struct window w = plan_window(ALLOCATED, comm);
    MPI_Win_allocate(WORDS(1), 1, MPI_INFO_NULL, comm, &w.words, &w.win);
    check_usable(&w);
    drop_window(&w);
    MPI_Comm_free(&comm);
    MPI_Info_free(&info);
}

/* The keys bind each rebind: all ranks may change together, and origins then use the new size and unit. */
static void rebind_together(void)
{
    struct window w = make_window(CREATED, WORDS(1), in_case = "same_size=true;same_disp_unit=true");
    int64_t memory[3] = {0}, value = stamp(rank, 0, 0);

    check_ring(&w, FENCE);
    MPIX_Win_rebind(w.win, memory, sizeof(memory), sizeof(int64_t));
    begin_epoch(&w, LOCK_ALL);
    MPI_Put(&value, 1, WORD, right, 2, 1, WORD, w.win);
    end_epoch(&w, LOCK_ALL);
    CHECK_FILLED(&memory[2], 1, left, 0);
    drop_window(&w);
}

/* Rank 0 differs from the others. An origin that has a target's descriptor sees that, and moves no data. */
static void broken_uniformity(const char *hints, MPI_Aint odd_size, int odd_unit, int class)
{
    MPI_Info info = info_from(in_case = hints);
    int64_t one = 1, *memory;
    MPI_Win win;
    int counters;

    MPI_Win_allocate(rank == 0 ? odd_size : WORDS(1), rank == 0 ? odd_unit : 1, info, MPI_COMM_WORLD, &memory, &win);
    *memory = 0;
    record_errors(win);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int round = 0; round < 2 && rank != 0; round++) {
        MPIX_Win_get_num_notify(win, 0, &counters); /* fetches the descriptor */
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
        MPI_Put(&one, 1, WORD, 0, 0, 1, WORD, win);
        MPI_Win_unlock(0, win);
        CHECK_RAISED(class);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(*memory, 0);
    MPI_Win_free(&win);
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        uniform(flavor, "same_size=true;same_disp_unit=true");
        uniform(flavor, "same_size=true;same_disp_unit=true;osc_ext_exchange=eager");
        uniform(flavor, "same_size=true;osc_ext_exchange=eager");
        only_last_rank(flavor, "deferred");
        only_last_rank(flavor, "eager");
    }
    memory_on_another_rank(CREATED);
    memory_on_another_rank(ALLOCATED);
    rebind_together();
    broken_uniformity("same_size=true", WORDS(2), 1, MPI_ERR_SIZE);
    broken_uniformity("same_disp_unit=true", WORDS(1), 8, MPI_ERR_DISP);
    return finish();
}
