/* What a rank owes to one that it has never been in contact with leaves before the call returns. Rank 1 makes no MPI
 * call after the one that incurs the debt, until rank 0 has said through a file that it has been paid. A process has
 * one first contact, so first_debts.sh launches each case by itself.
 * test: rows=two,hosts,no-cma,ucx launch=2 mca=osc_ext_progress_thread=0 */
#include "window/outside_mpi.h"

enum { CREDITOR, DEBTOR };

static int file;

/* The debtor stays outside MPI from here until the creditor has come here too. */
static void settle_up(void)
{
    if (rank == CREDITOR)
        CHECK_EQ(write(file, "+", 1), 1);
    else
        await_length(file, 1);
}

static void post(const struct window *w, MPI_Group other)
{
    const int64_t word = stamp(CREDITOR, 1, 0);

    if (rank == DEBTOR) {
        MPI_Win_post(other, 0, w->win);
        settle_up();
        MPI_Win_wait(w->win);
        CHECK_EQ(w->words[0], word);
    } else {
        MPI_Win_start(other, 0, w->win);
        put_words(w, &word, 1, DEBTOR, 0);
        MPI_Win_complete(w->win);
        settle_up();
    }
}

/* With MPI_MODE_NOCHECK no post has come, so this is the first that the debtor sees of the creditor. */
static void complete(const struct window *w, MPI_Group other)
{
    if (rank == CREDITOR)
        MPI_Win_post(other, MPI_MODE_NOCHECK, w->win);
    MPI_Barrier(w->comm);
    if (rank == DEBTOR) {
        MPI_Win_start(other, MPI_MODE_NOCHECK, w->win);
        MPI_Win_complete(w->win);
    } else {
        MPI_Win_wait(w->win);
    }
    settle_up();
}

static void fetch(const struct window *w, int64_t *got)
{
    MPI_Get_accumulate(NULL, 0, WORD, got, 1, WORD, DEBTOR, at(w, DEBTOR, 0), 1, WORD, MPI_NO_OP, w->win);
}

static void result_at_fence(const struct window *w, MPI_Group other)
{
    int64_t got = 0;

    (void)other;
    MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
    if (rank == CREDITOR)
        fetch(w, &got);
    else
        linger();
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    settle_up();
    CHECK_EQ(got, rank == CREDITOR ? stamp(DEBTOR, 0, 0) : 0);
}

static void result_at_wait(const struct window *w, MPI_Group other)
{
    int64_t got = 0;

    if (rank == DEBTOR)
        MPI_Win_post(other, MPI_MODE_NOCHECK, w->win);
    MPI_Barrier(w->comm);
    if (rank == DEBTOR) {
        MPI_Win_wait(w->win);
    } else {
        MPI_Win_start(other, MPI_MODE_NOCHECK, w->win);
        fetch(w, &got);
        MPI_Win_complete(w->win);
        CHECK_EQ(got, stamp(DEBTOR, 0, 0));
    }
    settle_up();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        enum flavor flavor;
        void (*run)(const struct window *w, MPI_Group other);
    } cases[] = {{"post", ALLOCATED, post},
                 {"post-created", CREATED, post},
                 {"complete", ALLOCATED, complete},
                 {"fence", CREATED, result_at_fence},
                 {"wait", DYNAMIC, result_at_wait}};
    int which = 0;

    start(&argc, &argv);
    CHECK_EQ(argc, 2);
    while (strcmp(argv[1], cases[which].name) != 0)
        CHECK(++which < LENGTH(cases));
    in_case = argv[1];
    struct window w = make_window(cases[which].flavor, WORDS(1), "");
    MPI_Group other = group_of_one(w.comm, !rank);
    fill(w.words, 1, rank, 0);
    file = open_common_file(&w);
    cases[which].run(&w, other);
    close(file);
    MPI_Group_free(&other);
    drop_window(&w);
    return finish();
}
