/* On one host, peers' parts of shared and allocated windows can be loaded and stored. Shared parts adjoin, unless
 * alloc_shared_noncontig puts each on a page of its own.
 * test: rows=one,two,four,no-cma,eager,seven */
#include "fixture.h"

static void run(enum flavor flavor, bool noncontig)
{
    struct window w = make_window(flavor, WORDS(3 + rank), noncontig ? "alloc_shared_noncontig=true" : "");
    int64_t *part, *next = NULL;
    MPI_Aint size;
    int unit;

    begin_epoch(&w, LOCK_ALL);
    for (int member = 0; member < w.size; member++) {
        MPI_Win_shared_query(w.win, member, &size, &unit, &part);
        CHECK_EQ(size, WORDS(3 + member));
        CHECK(member != w.rank || part == w.words);
        if (noncontig)
            CHECK_EQ((uintptr_t)part % sysconf(_SC_PAGESIZE), 0);
        else if (flavor == SHARED && member > 0)
            CHECK(part == next);
        next = part + 3 + member;
        if (member == w.right)
            fill(part, 3 + member, w.rank, 0);
    }
    end_epoch(&w, LOCK_ALL);
    CHECK_FILLED(w.words, 3 + rank, w.left, 0);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    run(SHARED, false);
    run(SHARED, true);
    run(ALLOCATED, false);
    return finish();
}
