/* Each kind of epoch on a combined handle costs the same number of messages with 200 members as with 2.
 * test: ranks=2 */
#include "members.h"
#include "pvars.h"

enum { MANY = 200 };

static struct window member[MANY];
static enum epoch kind;

/* Two members carry data, whichever handle is used, so that locks cannot stay lazy. */
static void epoch(const struct window *all)
{
    int64_t value = stamp(rank, kind, 0);

    begin_epoch(all, kind);
    for (int m = 0; m < 2; m++)
        put_words(&member[m], &value, 1, right, 0);
    if (kind >= LOCK_ALL)
        MPI_Win_flush(right, all->win);
    end_epoch(all, kind);
    for (int m = 0; m < 2; m++)
        CHECK_FILLED(member[m].words, 1, left, kind);
}

int main(int argc, char **argv)
{
    MPI_Win wins[MANY];

    start_counting(&argc, &argv);
    struct window plan = plan_window(ALLOCATED, MPI_COMM_WORLD);
    for (int m = 0; m < MANY; m++) {
        member[m] = plan;
        member[m].flavor = m % 2 ? CREATED : ALLOCATED;
        create_planned(&member[m], WORDS(1), "");
        wins[m] = member[m].win;
    }
    struct window few = combine(2, wins), many = combine(MANY, wins);
    for (kind = FENCE; kind < EPOCHS; kind++) {
        long long with_few = fewest_messages_in(epoch, &few), with_many = fewest_messages_in(epoch, &many);
        CHECK(with_few > 0 || kind >= LOCK_ALL);
        CHECK_EQ(with_many, with_few);
    }

    drop_window(&few);
    drop_window(&many);
    for (int m = 0; m < MANY; m++) {
        MPI_Win_free(&wins[m]);
        if (member[m].flavor == CREATED)
            free(member[m].bytes - GUARD_BYTES);
    }
    drop_window(&plan);
    return finish_counting();
}
