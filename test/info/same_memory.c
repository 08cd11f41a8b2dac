/* Windows with different keys over the same memory work when they are synchronised in between. */
#include "atomics.h"

enum { VIEWS = LENGTH(restrictions) + 1 };

static void run(enum flavor flavor)
{
    struct window owner = make_window(flavor, WORDS(SLOTS), ""), view[VIEWS];
    int64_t next = 0;

    for (int i = 0; i < VIEWS; i++) {
        MPI_Info info = info_from(i < LENGTH(restrictions) ? restrictions[i] : "accumulate_ordering=none");
        view[i] = plan_window(ALLOCATED, owner.comm); /* so that dropping it leaves the memory alone */
        MPI_Win_create(owner.words, owner.length, 1, info, view[i].comm, &view[i].win);
        MPI_Info_free(&info);
    }
    for (int i = 0; i < 2 * VIEWS; i++) {
        const struct window *w = i % 2 ? &owner : &view[i / 2];
        begin_epoch(w, LOCK_ALL);
        next = draw_tickets(w, next);
        end_epoch(w, LOCK_ALL);
        CHECK_EQ(owner.words[COUNTER], owner.rank == 0 ? next : 0);
    }
    for (int i = 0; i < VIEWS; i++)
        drop_window(&view[i]);
    drop_window(&owner);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        run(flavor);
    return finish();
}
