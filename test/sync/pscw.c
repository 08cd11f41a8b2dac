/* Post, start, complete, wait and test: nothing lands before the post, assertions hold, posts from several targets
 * match the right starts, and test says no until every origin has completed. */
#include "fixture.h"

static void late_post(const struct window *w, MPI_Group from, MPI_Group to, int round)
{
    int64_t value = stamp(w->rank, round, 0);

    if (w->rank == round % w->size)
        linger();
    w->words[0] = -1;
    MPI_Win_post(from, 0, w->win);
    MPI_Win_start(to, 0, w->win);
    put_words(w, &value, 1, w->right, 0);
    MPI_Win_complete(w->win);
    MPI_Win_wait(w->win);
    CHECK_FILLED(w->words, 1, w->left, round);
}

static void with_assertions(const struct window *w, MPI_Group from, MPI_Group to, int round)
{
    int64_t got = 0;

    MPI_Win_post(from, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT, w->win);
    MPI_Barrier(w->comm);
    MPI_Win_start(to, MPI_MODE_NOCHECK, w->win);
    get_words(w, &got, 1, w->right, 0);
    MPI_Win_complete(w->win);
    MPI_Win_wait(w->win);
    CHECK_FILLED(&got, 1, w->rank, round);
}

/* Rank 0 visits the targets from the last to the first, while all their posts are there already. */
static void posts_wait_their_turn(const struct window *w)
{
    MPI_Group first = group_of_one(w->comm, 0);

    MPI_Win_post(first, 0, w->win);
    MPI_Barrier(w->comm);
    for (int target = w->size - 1; target >= 0 && w->rank == 0; target--) {
        MPI_Group one = group_of_one(w->comm, target);
        int64_t value = stamp(target, 9, 0);
        MPI_Win_start(one, 0, w->win);
        put_words(w, &value, 1, target, 0);
        MPI_Win_complete(w->win);
        MPI_Group_free(&one);
    }
    MPI_Win_wait(w->win);
    CHECK_FILLED(w->words, 1, w->rank, 9);
    MPI_Group_free(&first);
}

/* The origins complete one after the other, some of them without an operation. */
static void test_needs_all(const struct window *w)
{
    MPI_Group first = group_of_one(w->comm, 0);
    int64_t one = 1;
    int done = 0;

    w->words[0] = 0;
    if (w->rank == 0)
        MPI_Win_post(w->group, 0, w->win);
    for (int origin = 0; origin < w->size; origin++) {
        if (w->rank == 0) {
            linger();
            MPI_Win_test(w->win, &done);
            CHECK(!done);
        }
        MPI_Barrier(w->comm);
        if (w->rank == origin) {
            MPI_Win_start(first, 0, w->win);
            if (origin % 2 == 0)
                MPI_Accumulate(&one, 1, WORD, 0, at(w, 0, 0), 1, WORD, MPI_SUM, w->win);
            MPI_Win_complete(w->win);
        }
    }
    while (w->rank == 0 && !done)
        MPI_Win_test(w->win, &done);
    CHECK_EQ(w->words[0], w->rank == 0 ? (w->size + 1) / 2 : 0);
    MPI_Group_free(&first);
}

enum { ROUNDS = 20 };

/* Adds 1 at each of the ranks first .. first + count - 1, which must be the members of `group`. */
static void add_in_epoch(MPI_Group group, int first, int count, int use_test, MPI_Win win)
{
    int one = 1, done = 0;

    MPI_Win_post(group, 0, win);
    MPI_Win_start(group, 0, win);
    for (int target = first; target < first + count; target++)
        MPI_Accumulate(&one, 1, MPI_INT, target, 0, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_complete(win);
    if (use_test)
        for (; !done; sched_yield())
            MPI_Win_test(win, &done);
    else
        MPI_Win_wait(win);
}

/* Post-start-complete-wait works with empty groups, with the caller alone and with every rank,
 * in any succession, whether the exposure ends by MPI_Win_wait or MPI_Win_test. */
static void empty_and_self_groups(enum flavor flavor)
{
    MPI_Group self, world;
    MPI_Win win;
    int *counter = open_window(flavor, sizeof(int), sizeof(int), &win), want = 0;

    MPI_Comm_group(MPI_COMM_SELF, &self);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int round = 0; round < ROUNDS; round++) {
        add_in_epoch(MPI_GROUP_EMPTY, 0, 0, round % 2, win);
        CHECK_EQ(*counter, want);
        add_in_epoch(self, rank, 1, round % 2, win);
        want += 1;
        CHECK_EQ(*counter, want);
        add_in_epoch(world, 0, nranks, round % 2, win);
        want += nranks;
        CHECK_EQ(*counter, want);
    }
    MPI_Group_free(&self);
    MPI_Group_free(&world);
    close_window(flavor, counter, &win);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(1), "");
        MPI_Group from = group_of_one(w.comm, w.left), to = group_of_one(w.comm, w.right);
        for (int round = 0; round < 4; round++) {
            late_post(&w, from, to, round);
            with_assertions(&w, from, to, round);
        }
        posts_wait_their_turn(&w);
        test_needs_all(&w);
        MPI_Group_free(&from);
        MPI_Group_free(&to);
        drop_window(&w);
    }
    empty_and_self_groups(CREATED);
    empty_and_self_groups(ALLOCATED);
    return finish();
}
