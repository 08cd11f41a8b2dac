/* Two readers whose shared locks overlap let a writer in within a bounded number of their turns, whatever they lock
 * on another window between those turns or during them.
 * test: rows=four,hosts,ucx launch=4 timeout=120 */
#include "fixture.h"

enum { TARGET, WRITER, FIRST_READER, READERS = 2, HOLD_US = 120000, MOST_TURNS = 40 };

enum aside { SHARED_BETWEEN, EXCLUSIVE_BETWEEN, SHARED_DURING, ASIDES };

static void hold(int microseconds)
{
    int found;
    for (double end = MPI_Wtime() + 1e-6 * microseconds; MPI_Wtime() < end; usleep(200))
        MPI_Iprobe(MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void visit(const struct window *w, int lock_type)
{
    MPI_Win_lock(lock_type, TARGET, 0, w->win);
    fetch_op(w, MPI_NO_OP, 0, TARGET, 0);
    MPI_Win_unlock(TARGET, w->win);
}

static void read_until_written(const struct window *data, const struct window *other, enum aside aside)
{
    hold(HOLD_US * (rank - FIRST_READER) / READERS); /* so that they never let go together */
    for (int turns = 0, written = 0; !written; turns++) {
        CHECK(turns < MOST_TURNS);
        MPI_Win_lock(MPI_LOCK_SHARED, TARGET, 0, data->win);
        written = fetch_op(data, MPI_NO_OP, 0, TARGET, 0) != 0;
        if (turns == 0)
            tell(WRITER, MPI_COMM_WORLD);
        if (aside == SHARED_DURING)
            visit(other, MPI_LOCK_SHARED);
        hold(written ? 0 : HOLD_US);
        MPI_Win_unlock(TARGET, data->win);
        if (aside != SHARED_DURING)
            visit(other, aside == EXCLUSIVE_BETWEEN ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED);
    }
}

int main(int argc, char **argv)
{
    static const char *const names[ASIDES] = {"shared between", "exclusive between", "shared during"};

    start(&argc, &argv);
    for (enum aside aside = SHARED_BETWEEN; aside < ASIDES; aside++) {
        const enum flavor flavor = aside % 2 ? CREATED : ALLOCATED;
        struct window data = make_window(flavor, WORDS(1), ""), other = make_window(flavor, WORDS(1), "");

        in_case = names[aside];
        check_ring(&other, LOCK_ALL);
        if (rank == WRITER) {
            for (int i = 0; i < READERS; i++)
                hear(MPI_ANY_SOURCE, MPI_COMM_WORLD);
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, data.win);
            CHECK_EQ(fetch_op(&data, MPI_REPLACE, 1, TARGET, 0), 0);
            MPI_Win_unlock(TARGET, data.win);
        } else if (rank >= FIRST_READER) {
            read_until_written(&data, &other, aside);
        }
        drop_window(&data);
        drop_window(&other);
    }
    return finish();
}
