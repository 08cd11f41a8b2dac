/* The same seeded random epochs, run once through a combined handle and once through the members of an equal set, leave
 * the same memory and fetch the same values. An argument gives one seed to repeat. */
#include "members.h"

/* A member's memory has a slice for each origin to put and get in, and then one that all of them sum into. */
enum { SLICE = 1200, OPERATIONS = 5, ROUNDS = 12, SEEDS = 3 };

static int64_t operand[MEMBERS][OPERATIONS][SLICE];
static int64_t fetched[2][MEMBERS][OPERATIONS][SLICE];

/* Operation i keeps to the i-th part of the origin's slice, so that nothing in an epoch conflicts. */
static void operate(const struct set *s, uint64_t seed, int round, int side)
{
    enum { PART = SLICE / OPERATIONS };

    for (int m = 0; m < s->count; m++) {
        const struct window *w = &s->member[m];
        for (int i = draw(&seed, OPERATIONS + 2); i < OPERATIONS; i++) {
            int target = draw(&seed, w->size), count = draw(&seed, 2) ? 1 + draw(&seed, PART) : 1,
                what = draw(&seed, 4);
            MPI_Aint own = (MPI_Aint)w->rank * SLICE + (MPI_Aint)i * PART, common = (MPI_Aint)nranks * SLICE;
            int64_t *from = operand[m][i], *to = fetched[side][m][i];
            fill(from, count, rank, round);
            if (what == 0)
                put_words(w, from, count, target, own);
            else if (what == 1)
                get_words(w, to, count, target, own);
            else if (what == 2)
                MPI_Get_accumulate(from, count, WORD, to, count, WORD, target, at(w, target, own), count, WORD,
                                   MPI_BXOR, w->win);
            else
                MPI_Accumulate(from, count, WORD, target, at(w, target, common), count, WORD, MPI_SUM, w->win);
        }
    }
}

static void run(int seed)
{
    static char description[32];
    MPI_Aint length = WORDS((nranks + 1) * SLICE);
    struct set combined = make_set(length, seed % 2), plain = make_set(length, seed % 2);
    uint64_t common = seed;
    int changed = 0;

    snprintf(description, sizeof(description), "seed %d", seed);
    in_case = description;
    for (int round = 0; round < ROUNDS; round++) {
        enum epoch kind = draw(&common, EXCLUSIVE);
        uint64_t own = common + stamp(rank, round, 0);

        begin_epoch(&combined.all, kind);
        operate(&combined, own, round, 0);
        end_epoch(&combined.all, kind);

        for (int m = 0; m < plain.count; m++)
            begin_epoch(&plain.member[m], kind);
        operate(&plain, own, round, 1);
        for (int m = 0; m < plain.count; m++)
            end_epoch(&plain.member[m], kind);

        CHECK(memcmp(fetched[0], fetched[1], sizeof(fetched[0])) == 0);
        for (int m = 0; m < plain.count; m++) {
            CHECK(memcmp(combined.member[m].bytes, plain.member[m].bytes, length) == 0);
            changed |= plain.member[m].words[(long)nranks * SLICE] != 0;
        }
    }
    CHECK(changed || plain.count == 0);
    drop_set(&combined);
    drop_set(&plain);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    if (argc > 1)
        run((int)strtol(argv[1], NULL, 10));
    for (int seed = 1; seed <= SEEDS && argc == 1; seed++)
        run(seed);
    return finish();
}
