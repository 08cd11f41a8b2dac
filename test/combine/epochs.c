/* Every synchronisation call on a combined handle acts on each member, with ranks in the handle's terms. */
#include "members.h"

static void flushes(const struct set *s, bool all)
{
    int64_t got[MEMBERS] = {0};

    begin_epoch(&s->all, LOCK_ALL);
    put_on_each(s, 10 + all);
    for (int target = 0; target < nranks; target++)
        all ? MPI_Win_flush_all(s->all.win) : MPI_Win_flush(target, s->all.win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(s->all.win);
    check_each(s, 10 + all);

    for (int m = 0; m < s->count; m++)
        get_words(&s->member[m], &got[m], 1, s->member[m].right, 0);
    for (int target = 0; target < nranks; target++)
        all ? MPI_Win_flush_local_all(s->all.win) : MPI_Win_flush_local(target, s->all.win);
    for (int m = 0; m < s->count; m++)
        CHECK_EQ(got[m], stamp(s->member[m].rank, 10 + all, s->member[m].flavor));
    end_epoch(&s->all, LOCK_ALL);
}

/* Epochs to one rank: a member that lacks it, or lacks the caller, takes no part. */
static void to_right_only(const struct set *s, enum epoch kind)
{
    MPI_Group from = group_of_one(MPI_COMM_WORLD, left), to = group_of_one(MPI_COMM_WORLD, right);
    int64_t value = stamp(rank, 20 + kind, 0);
    int done = 0;

    for (int m = 0; m < s->count; m++)
        s->member[m].words[0] = 0;
    if (kind == PSCW) {
        MPI_Win_post(from, 0, s->all.win);
        MPI_Win_start(to, 0, s->all.win);
    } else {
        begin_epoch(&s->all, kind);
    }
    for (int m = 0; m < s->count; m++)
        if (rank_in(s, m, right) != MPI_UNDEFINED)
            put_words(&s->member[m], &value, 1, rank_in(s, m, right), 0);
    if (kind == PSCW) {
        MPI_Win_complete(s->all.win);
        while (!done)
            MPI_Win_test(s->all.win, &done);
    } else {
        end_epoch(&s->all, kind);
    }
    for (int m = 0; m < s->count; m++)
        CHECK_EQ(s->member[m].words[0], rank_in(s, m, left) == MPI_UNDEFINED ? 0 : stamp(left, 20 + kind, 0));
    MPI_Group_free(&from);
    MPI_Group_free(&to);
}

/* A lock of one rank opens an epoch in only the members that have it, if any. That is enough for the flushes of all. */
static void flush_all_under_one_lock(const struct set *s)
{
    int64_t value = stamp(rank, 30, 0);

    begin_epoch(&s->all, EXCLUSIVE);
    for (int m = 0; m < s->count; m++)
        if (rank_in(s, m, right) != MPI_UNDEFINED)
            put_words(&s->member[m], &value, 1, rank_in(s, m, right), 0);
    CHECK_EQ(MPI_Win_flush_local_all(s->all.win), MPI_SUCCESS);
    value = 0;
    CHECK_EQ(MPI_Win_flush_all(s->all.win), MPI_SUCCESS);
    end_epoch(&s->all, EXCLUSIVE);
    for (int m = 0; m < s->count; m++)
        CHECK_EQ(s->member[m].words[0], rank_in(s, m, left) == MPI_UNDEFINED ? 0 : stamp(left, 30, 0));
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (int leave_out_last = 0; leave_out_last < 2; leave_out_last++) {
        struct set s = make_set(WORDS(1), leave_out_last);
        for (int round = 0; round < 2 * EXCLUSIVE; round++) {
            begin_epoch(&s.all, round % EXCLUSIVE);
            put_on_each(&s, round);
            end_epoch(&s.all, round % EXCLUSIVE);
            check_each(&s, round);
            if (s.count) /* one member's own fences, in between, put it ahead of the others */
                check_ring(&s.member[round % 3], FENCE);
        }
        flushes(&s, false);
        flushes(&s, true);
        to_right_only(&s, PSCW);
        to_right_only(&s, EXCLUSIVE);
        flush_all_under_one_lock(&s);
        drop_set(&s);
    }
    return finish();
}
