/* Each kind of epoch on a combined handle costs the same number of messages with 200 members as with 2, and with a
 * put on each of the 200 no more than one plain window that takes as many puts.
 * test: paths ranks=2 */
#include "members.h"
#include "pvars.h"

enum { MANY = 200 };

static struct window member[MANY];
static enum epoch kind;
static int puts_per_epoch;

/* Data moves, so that locks cannot stay lazy. A plain window takes all the puts itself. Only rank 0 is an origin:
 * between two origins, timing decides whether a reply shares a packet with a request. */
static void epoch(const struct window *all)
{
    int64_t value = stamp(rank, kind, 0);
    bool plain = all == &member[0], takes_part = rank == 0 || kind < LOCK_ALL;

    if (takes_part)
        begin_epoch(all, kind);
    else
        MPI_Barrier(all->comm); /* that of begin_epoch */
    for (int m = 0; m < puts_per_epoch && rank == 0; m++)
        put_words(&member[plain ? 0 : m], &value, 1, 1, m);
    if (kind >= LOCK_ALL && rank == 0)
        MPI_Win_flush(1, all->win);
    if (takes_part) {
        end_epoch(all, kind);
    } else {
        MPI_Barrier(all->comm);
        sync_own_memory(all);
    }
    for (int m = 0; m < puts_per_epoch && rank == 1; m++)
        CHECK_EQ(member[plain ? 0 : m].words[m], stamp(0, kind, 0));
}

int main(int argc, char **argv)
{
    MPI_Win wins[MANY];

    start_counting(&argc, &argv);
    struct window plan = plan_window(ALLOCATED, MPI_COMM_WORLD);
    for (int m = 0; m < MANY; m++) {
        member[m] = plan;
        member[m].flavor = m % 2 ? ALLOCATED : CREATED;
        create_planned(&member[m], WORDS(MANY), "");
        wins[m] = member[m].win;
    }
    struct window few = combine(2, wins), many = combine(MANY, wins);
    for (kind = FENCE; kind < EPOCHS; kind++) {
        puts_per_epoch = 2;
        long long with_few = fewest_messages_in(epoch, &few), with_many = fewest_messages_in(epoch, &many);
        CHECK(with_few > 0 || kind >= LOCK_ALL);
        CHECK_EQ(with_many, with_few);

        puts_per_epoch = MANY;
        long long with_plain = fewest_messages_in(epoch, &member[0]), with_all = fewest_messages_in(epoch, &many);
        CHECK_AT_MOST(with_all, with_plain);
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
