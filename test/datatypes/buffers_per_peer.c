/* What an origin holds for a target grows with what is pending: a word to each target takes little heap, as a record
 * or as an errand, with or without a layout, and large operations leave nothing behind for each.
 * test: rows=four,no-cma launch=12 */
#include "fixture.h"

#include <malloc.h>

enum { MOST_PER_TARGET = 3 * 1024, MANY = 1000, MOST_SHARED = 192 * 1024 };

static long heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

/* Returns the growth of the heap while a word and a strided pair are pending to every other rank. */
static long growth_when_pending(const struct window *w, enum epoch kind, MPI_Datatype pair)
{
    const int64_t words[3] = {stamp(0, kind, 0), stamp(0, kind, 1), stamp(0, kind, 2)};
    long growth = 0;

    begin_epoch(w, kind);
    for (int target = 1; rank == 0 && target < nranks; target++) {
        const long before = heap_bytes();
        put_words(w, words, 1, target, 0);
        MPI_Put(words + 1, 2, WORD, target, at(w, target, 1), 1, pair, w->win);
        growth += target > 1 ? heap_bytes() - before : 0; /* the first also makes what all share */
    }
    end_epoch(w, kind);
    CHECK(rank == 0 || (w->words[0] == words[0] && w->words[1] == words[1] && w->words[3] == words[2]));
    return growth;
}

/* Returns the growth of the heap after many words have gone to each rank in turn. */
static long growth_when_done(const struct window *w)
{
    static int64_t words[MANY];
    const long before = heap_bytes();

    fill(words, MANY, 0, 0);
    begin_epoch(w, LOCK_ALL);
    for (int target = 1; rank == 0 && target < nranks; target++) {
        for (int i = 0; i < MANY; i++)
            put_words(w, words + i, 1, target, i);
        MPI_Win_flush(target, w->win);
    }
    end_epoch(w, LOCK_ALL);
    if (rank != 0)
        CHECK_FILLED(w->words, MANY, 0, 0);
    return heap_bytes() - before;
}

int main(int argc, char **argv)
{
    MPI_Datatype pair;

    start(&argc, &argv);
    struct window w = make_window(CREATED, WORDS(MANY), "");
    MPI_Type_vector(2, 1, 2, WORD, &pair);
    MPI_Type_commit(&pair);

    const long active = growth_when_pending(&w, FENCE, pair), passive = growth_when_pending(&w, LOCK_ALL, pair);
    const long done = growth_when_done(&w);
    if (rank == 0) {
        printf("the heap grew by %ld and %ld bytes for %d targets, and by %ld\n", active, passive, nranks - 2, done);
        CHECK(active < (nranks - 2) * MOST_PER_TARGET);
        CHECK(passive < (nranks - 2) * MOST_PER_TARGET);
        CHECK(done < MOST_SHARED + nranks * MOST_PER_TARGET);
    }
    MPI_Type_free(&pair);
    drop_window(&w);
    return finish();
}
