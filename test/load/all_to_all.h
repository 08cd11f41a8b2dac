/* Every rank of a communicator puts to, and adds at, every other, in each flavour and kind of epoch. */
#ifndef ALL_TO_ALL_H
#define ALL_TO_ALL_H

#include "fixture.h"

static inline void all_to_all(MPI_Comm comm)
{
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = plan_window(flavor, comm);
        create_planned(&w, WORDS(w.size + 1), "");
        share_addresses(&w);
        for (enum epoch kind = FENCE; kind < EXCLUSIVE; kind++) {
            const int64_t value = stamp(w.rank, kind, 0), one = 1;
            begin_epoch(&w, kind);
            for (int target = 0; target < w.size; target++) {
                put_words(&w, &value, 1, target, w.rank);
                MPI_Accumulate(&one, 1, WORD, target, at(&w, target, w.size), 1, WORD, MPI_SUM, w.win);
            }
            end_epoch(&w, kind);
            for (int origin = 0; origin < w.size; origin++)
                CHECK_FILLED(&w.words[origin], 1, origin, kind);
            CHECK_EQ(w.words[w.size], (int)(kind + 1) * w.size);
        }
        check_ring(&w, EXCLUSIVE);
        drop_window(&w);
    }
}

#endif
