/* Who signals whom in a barrier. In each round a rank may send one signal, and then may wait for one.
 *
 * The plain form is a dissemination: in round k, each rank signals the one 2^k above it. Where several ranks share each
 * of several hosts, only one rank of each host takes part in that. The others report to it beforehand, through a tree,
 * and are released down that tree afterwards. */
#ifndef EXT_WINDOW_ROUNDS_H
#define EXT_WINDOW_ROUNDS_H

#include "window/window.h"

/* A rank files the signals of a barrier in 32 slots. No round uses this one. */
enum { EXT_SPARE_SLOT = 31 };

typedef struct {
    int to, from; /* or -1; after the last round, both are */
    uint8_t slot, awaited_slot;
} ext_round;

/* This rank's rounds. NULL stands for the plain form. */
typedef struct ext_rounds {
    int count;
    ext_round each[];
} ext_rounds;

ext_rounds *ext_rounds_plan(const ext_window *window);

static inline const ext_rounds *ext_rounds_of(const ext_window *window)
{
    ext_family *family = window->family;
    if (EXT_UNLIKELY(!family->planned))
        family->rounds = ext_rounds_plan(window);
    family->planned = true;
    return family->rounds;
}

/* Among `count` that disseminate, for the one at `place`. */
static inline ext_round ext_dissemination_round(int place, int count, int index)
{
    const int64_t distance = (int64_t)1 << index, above = place + distance, below = place - distance;
    if (distance >= count)
        return (ext_round){-1, -1, 0, 0};
    return (ext_round){(int)(above < count ? above : above - count), (int)(below < 0 ? below + count : below),
                       (uint8_t)index, (uint8_t)index};
}

static inline ext_round ext_round_at(const ext_rounds *rounds, const ext_window *window, int index)
{
    if (!rounds)
        return ext_dissemination_round(window->rank, window->ranks, index);
    return index < rounds->count ? rounds->each[index] : (ext_round){-1, -1, 0, 0};
}

/* Whether this rank signals that one in some round. */
static inline bool ext_rounds_signal(const ext_rounds *rounds, const ext_window *window, int rank)
{
    const int distance = rank - window->rank + (rank < window->rank ? window->ranks : 0);

    for (int i = 0; rounds && i < rounds->count; i++)
        if (rounds->each[i].to == rank)
            return true;
    return !rounds && distance && !(distance & (distance - 1));
}

#endif
