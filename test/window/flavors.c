/* Each flavour has the standard's attributes and group, and carries a put in every kind of epoch,
 * on all ranks and on a communicator of one. */
#include "fixture.h"

static void run(enum flavor flavor, MPI_Comm comm)
{
    static const int constant[] = {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_ALLOCATE, MPI_WIN_FLAVOR_DYNAMIC,
                                   MPI_WIN_FLAVOR_SHARED};
    struct window w = make_window_on(comm, flavor, WORDS(1 + rank), "");
    MPI_Group group;
    int likeness;

    CHECK_EQ(*(int *)attribute(w.win, MPI_WIN_CREATE_FLAVOR), constant[flavor]);
    CHECK_EQ(*(int *)attribute(w.win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
    CHECK_EQ(*(int *)attribute(w.win, MPI_WIN_DISP_UNIT), 1);
    CHECK_EQ(*(MPI_Aint *)attribute(w.win, MPI_WIN_SIZE), flavor == DYNAMIC ? 0 : w.length);
    CHECK(attribute(w.win, MPI_WIN_BASE) == (flavor == DYNAMIC ? MPI_BOTTOM : w.bytes));
    MPI_Win_get_group(w.win, &group);
    MPI_Group_compare(group, w.group, &likeness);
    CHECK_EQ(likeness, MPI_IDENT);
    MPI_Group_free(&group);
    CHECK(MPI_Win_f2c(MPI_Win_c2f(w.win)) == w.win);
    check_usable(&w);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        run(flavor, MPI_COMM_WORLD);
        run(flavor, MPI_COMM_SELF);
    }
    return finish();
}
