/* Units and sizes differ between ranks. RMA calls scale by the target's unit, and MPI_Win_shared_query gives the
 * target's unit and memory on every flavour that has them, or size 0 where loads cannot reach. */
#include "fixture.h"

enum { SLOTS = 5 };

static int unit_of(int member)
{
    return (int)WORDS(2 * member + 1);
}

static void run(enum flavor flavor, const char *hints)
{
    struct window w = plan_window(flavor, MPI_COMM_WORLD);
    MPI_Aint length = (MPI_Aint)SLOTS * unit_of(w.rank), size;
    int64_t *own = zeroed(length, 1), *memory = own, *theirs, values[SLOTS];
    MPI_Info info = info_from(hints);
    int unit;

    if (flavor == CREATED)
        MPI_Win_create(own, length, unit_of(w.rank), info, w.comm, &w.win);
    else
        (flavor == SHARED ? MPI_Win_allocate_shared : MPI_Win_allocate)(length, unit_of(w.rank), info, w.comm, &memory,
                                                                        &w.win);
    CHECK_EQ(*(int *)attribute(w.win, MPI_WIN_DISP_UNIT), unit_of(w.rank));
    for (enum epoch kind = FENCE; kind < EPOCHS; kind++) {
        fill(values, SLOTS, w.rank, kind);
        begin_epoch(&w, kind);
        for (int i = 0; i < SLOTS; i++)
            if (i % 2)
                MPI_Put(&values[i], 1, WORD, w.right, i, 1, WORD, w.win);
            else
                MPI_Accumulate(&values[i], 1, WORD, w.right, i, 1, WORD, MPI_REPLACE, w.win);
        end_epoch(&w, kind);
        for (MPI_Aint i = 0; i < SLOTS; i++)
            CHECK_EQ(memory[i * (2 * w.rank + 1)], stamp(w.left, kind, i));
    }

    begin_epoch(&w, LOCK_ALL);
    for (int member = 0; member < w.size; member++) {
        MPI_Win_shared_query(w.win, member, &size, &unit, &theirs);
        if (size == 0 && flavor != SHARED)
            continue;
        CHECK_EQ(size, SLOTS * unit_of(member));
        CHECK_EQ(unit, unit_of(member));
        CHECK_EQ(theirs[2 * member + 1], stamp((member + w.size - 1) % w.size, EPOCHS - 1, 1));
    }
    end_epoch(&w, LOCK_ALL);
    MPI_Win_free(&w.win);
    MPI_Info_free(&info);
    MPI_Group_free(&w.group);
    MPI_Comm_free(&w.comm);
    free(w.first);
    free(own);
}

/* Each rank has its own window size and displacement unit, not all powers of two;
 * a displacement is scaled by the target's unit, never the origin's. */
static void all_calls_to_all_targets(enum flavor flavor)
{
    MPI_Win win;
    int stride = 2 * rank + 1, count = stride * (nranks + 1);
    int *memory = open_window(flavor, count * sizeof(int), stride * sizeof(int), &win);
    int value = 100 + rank, extra = 1000, slot = rank + 1, got;

    MPI_Win_lock_all(0, win);
    for (int target = 0; target < nranks; target++) {
        MPI_Put(&value, 1, MPI_INT, target, slot, 1, MPI_INT, win);
        MPI_Win_flush(target, win);
        MPI_Fetch_and_op(&extra, &got, MPI_INT, target, slot, MPI_SUM, win);
        MPI_Win_flush(target, win);
        CHECK_EQ(got, value);
        MPI_Accumulate(&extra, 1, MPI_INT, target, slot, 1, MPI_INT, MPI_SUM, win);
        MPI_Win_flush(target, win);
        MPI_Get(&got, 1, MPI_INT, target, slot, 1, MPI_INT, win);
        MPI_Win_flush(target, win);
        CHECK_EQ(got, value + 2 * extra);
    }
    settle(win);
    for (int i = 0; i < count; i++) {
        int origin = i / stride - 1;
        CHECK_EQ(memory[i], origin >= 0 && i % stride == 0 ? 100 + origin + 2 * extra : 0);
    }
    MPI_Win_unlock_all(win);
    close_window(flavor, memory, &win);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    run(SHARED, "");
    run(SHARED, "alloc_shared_noncontig=true");
    run(CREATED, "");
    run(ALLOCATED, "");
    all_calls_to_all_targets(CREATED);
    all_calls_to_all_targets(ALLOCATED);
    return finish();
}
