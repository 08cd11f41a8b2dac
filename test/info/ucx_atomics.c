/* Where every origin goes through a UCX transport with atomics, each restricting hint selects them, and only that does.
 * test: paths rows=ucx */
#include "atomics.h"
#include "pvars.h"

static long long ucx_atomics_for_tickets(const struct window *w, int64_t *next)
{
    long long before = count_of(OPS_UCX_ATOMIC);

    begin_epoch(w, LOCK_ALL);
    *next = draw_tickets(w, *next);
    long long used = count_of(OPS_UCX_ATOMIC) - before;
    take_turns(w);
    end_epoch(w, LOCK_ALL);
    return used;
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    for (int i = 0; i < LENGTH(restrictions); i++) {
        struct window w = make_window(ALLOCATED, WORDS(SLOTS), in_case = restrictions[i]);
        int64_t next = 0;
        for (int round = 0; round < 2; round++) {
            long long used = ucx_atomics_for_tickets(&w, &next);
            if (rank != 0)
                CHECK_EQ(used, TICKETS);
            set_hints(w.win, NO_RESTRICTION);
            CHECK_EQ(ucx_atomics_for_tickets(&w, &next), 0);
            set_hints(w.win, restrictions[i]);
        }
        drop_window(&w);
    }
    return finish_counting();
}
