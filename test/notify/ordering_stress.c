/* Every rank streams payloads that change in content, size and layout to every rank, with no flush. A consumer takes
 * counts by resetting, which races with arrivals. The counter never runs ahead of its data and no count is lost. */
#include "fixture.h"

/* Each origin has DEPTH slots at each target, each with a counter there and one at home that says it is free again.
 * One more counter takes an extra notification from everybody. */
enum { DEPTH = 3, MOST = 16000, ROUNDS = 60 };

struct slot {
    int sent, freed, received;
    int64_t data[MOST];
};

static MPI_Datatype every_second;

static int count_in(int round, int index)
{
    static const int counts[] = {1, 2, 30, 1000, 1, 5000, 3, MOST};
    return counts[(round + index) % LENGTH(counts)];
}

static bool is_strided(int round, int count)
{
    return round % 3 == 0 && 2 * count <= MOST;
}

static int take(const struct window *w, int idx)
{
    MPI_Count value;
    MPIX_Win_reset_notify_value(w->win, idx, &value);
    return (int)value;
}

static void produce(const struct window *w, struct slot *s, int peer, int index)
{
    int count = count_in(s->sent, index), there = w->rank * DEPTH + index;
    MPI_Datatype type = is_strided(s->sent, count) ? every_second : WORD;
    MPI_Aint disp = at(w, peer, (MPI_Aint)there * MOST);

    fill(s->data, count, w->rank, s->sent);
    if (s->sent % 5 == 4)
        MPIX_Accumulate_notify(s->data, count, WORD, peer, disp, count, type, MPI_REPLACE, there, w->win);
    else
        MPIX_Put_notify(s->data, count, WORD, peer, disp, count, type, there, w->win);
    MPIX_Put_notify(NULL, 0, WORD, peer, disp, 0, WORD, 2 * w->size * DEPTH, w->win);
    s->sent++;
}

static void consume(const struct window *w, struct slot *s, int peer, int index)
{
    const int64_t *words = &w->words[(long)(peer * DEPTH + index) * MOST];
    int count = count_in(s->received, index), stride = is_strided(s->received, count) ? 2 : 1;

    for (long i = count - 1; i >= 0; i--) /* the end of a transfer is what would be late */
        CHECK(words[i * stride] == stamp(peer, s->received, i));
    s->received++;
    MPIX_Put_notify(NULL, 0, WORD, peer, at(w, peer, 0), 0, WORD, (w->size + w->rank) * DEPTH + index, w->win);
}

static void run(const struct window *w)
{
    int slots = w->size * DEPTH, rounds = ROUNDS / w->size, extra = 0;
    struct slot *slot = zeroed(slots, sizeof(*slot));

    MPIX_Win_set_num_notify(w->win, MPI_INFO_NULL, 2 * slots + 1);
    begin_epoch(w, LOCK_ALL);
    for (bool busy = true; busy; sched_yield()) {
        busy = false;
        for (int i = 0; i < slots; i++) {
            struct slot *s = &slot[i];
            int arrived = take(w, i);
            CHECK(arrived <= 1);
            if (arrived)
                consume(w, s, i / DEPTH, i % DEPTH);
            s->freed += take(w, slots + i);
            CHECK(s->freed <= s->sent);
            if (s->freed == s->sent && s->sent < rounds)
                produce(w, s, i / DEPTH, i % DEPTH);
            busy |= s->freed < rounds || s->received < rounds;
        }
        extra += take(w, 2 * slots);
    }
    end_epoch(w, LOCK_ALL);
    CHECK_EQ(extra + take(w, 2 * slots), slots * rounds);
    for (int i = 0; i < 2 * slots; i++)
        CHECK_EQ(take(w, i), 0);
    free(slot);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    MPI_Type_create_resized(WORD, 0, WORDS(2), &every_second);
    MPI_Type_commit(&every_second);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(nranks * DEPTH * MOST), "");
        run(&w);
        drop_window(&w);
    }
    MPI_Type_free(&every_second);
    return finish();
}
