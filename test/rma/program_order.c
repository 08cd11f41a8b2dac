/* On one host, a put or get in a passive-target epoch does not overtake an earlier put to the same bytes. MPI does not
 * promise that, but programs that rely on it work on the stock components.
 * test: rows=two,four mistakes paths */
#include "fixture.h"

enum { MOST = 80 * 1024, TURNS = 40 };

static const int sizes[] = {8, 1024, 2048, 8192, 32768, MOST};

static void overwrite(const struct window *w, int first_size, int second_size)
{
    static char earlier[MOST], later[MOST], got[MOST];
    const MPI_Aint place = w->first[0] + (MPI_Aint)w->rank * MOST;

    for (int turn = 1; turn <= TURNS; turn++) {
        memset(earlier, turn, first_size);
        memset(later, -turn, second_size);
        MPI_Put(earlier, first_size, MPI_BYTE, 0, place, first_size, MPI_BYTE, w->win);
        MPI_Get(got, second_size, MPI_BYTE, 0, place, second_size, MPI_BYTE, w->win);
        MPI_Win_flush(0, w->win);
        const int both = first_size < second_size ? first_size : second_size;
        CHECK(memcmp(got, earlier, both) == 0);

        MPI_Put(earlier, first_size, MPI_BYTE, 0, place, first_size, MPI_BYTE, w->win);
        MPI_Put(later, second_size, MPI_BYTE, 0, place, second_size, MPI_BYTE, w->win);
        MPI_Win_flush(0, w->win);
        MPI_Get(got, second_size, MPI_BYTE, 0, place, second_size, MPI_BYTE, w->win);
        MPI_Win_flush(0, w->win);
        CHECK(memcmp(got, later, second_size) == 0);
    }
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(CREATED, (MPI_Aint)nranks * MOST, "");

    MPI_Win_lock_all(0, w.win);
    for (int i = 0; rank && i < LENGTH(sizes) * LENGTH(sizes); i++)
        overwrite(&w, sizes[i / LENGTH(sizes)], sizes[i % LENGTH(sizes)]);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_unlock_all(w.win);
    drop_window(&w);
    return finish();
}
