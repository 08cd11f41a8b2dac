/* The random numbers from which programs are made: the same on every rank and platform. */
#ifndef MODEL_RANDOM_H
#define MODEL_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

/* The finaliser of SplitMix64. */
static inline uint64_t mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static inline uint64_t random_bits(struct random *random)
{
    random->state += 0x9e3779b97f4a7c15U;
    return mix(random->state);
}

/* From `low` to `high`, both included. */
static inline int between(struct random *random, int low, int high)
{
    return high <= low ? low : low + (int)(random_bits(random) % (uint64_t)(high - low + 1));
}

static inline bool one_in(struct random *random, int n)
{
    return between(random, 1, n) == 1;
}

/* Sets of ranks, windows, calls and operations are bit masks. */
static inline unsigned bit(int member)
{
    return (unsigned)(1ULL << (member + 1) >> 1); /* empty for -1 */
}

static inline bool has(unsigned set, int member)
{
    return (set & bit(member)) != 0;
}

/* The smallest member above `after`, or -1. */
static inline int next_member(unsigned set, int after)
{
    return __builtin_ffs((int)(set & (~0U << (after + 1)))) - 1;
}

/* One member, or -1 if there is none. */
static inline int one_of(struct random *random, unsigned set)
{
    int member = next_member(set, -1);
    for (int skip = between(random, 0, __builtin_popcount(set) - 1); skip > 0; skip--)
        member = next_member(set, member);
    return member;
}

/* Each member with a chance of a half. */
static inline unsigned some_of(struct random *random, unsigned set)
{
    return set & (unsigned)random_bits(random);
}

/* Each member with a chance of three quarters. */
static inline unsigned most_of(struct random *random, unsigned set)
{
    const uint64_t bits = random_bits(random);
    return set & (unsigned)(bits | bits >> 32);
}

/* `set` is evaluated in every turn. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `member` is being declared. */
#define EACH(member, set) for (int member = next_member(set, -1); (member) >= 0; (member) = next_member(set, member))

#endif
