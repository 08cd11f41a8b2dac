/* The heap that a window takes at a rank is within 10% on a ring of all ranks of what it is on a ring of two, and at
 * most 2 KiB for a created window. Sizes and units differ between ranks, and each rank touches its neighbours.
 * test: paths rows=four launch=16 timeout=180 */
#include "fixture.h"
#include <malloc.h>

enum { WINDOWS = 128, MOST_BYTES_CREATED = 2048 };

static double heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static void open_and_touch(MPI_Win *wins, enum flavor flavor, MPI_Comm comm)
{
    static int64_t memory[4];
    int64_t got[2], *base;
    MPI_Info info = info_from("alloc_shared_noncontig=true");
    MPI_Aint at_after = 0, at_before = 0;
    int me, size;

    MPI_Comm_rank(comm, &me);
    MPI_Comm_size(comm, &size);
    int after = (me + 1) % size, before = (me + size - 1) % size;
    for (int i = 0; i < WINDOWS; i++)
        if (flavor == CREATED)
            MPI_Win_create(memory, WORDS(1 + me % 4), 1 + me, MPI_INFO_NULL, comm, &wins[i]);
        else if (flavor == ALLOCATED)
            MPI_Win_allocate(WORDS(1 + me % 4), 1 + me, MPI_INFO_NULL, comm, &base, &wins[i]);
        else if (flavor == SHARED)
            MPI_Win_allocate_shared(WORDS(1 + me % 4), 1 + me, info, comm, &base, &wins[i]);
        else
            MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &wins[i]);
    MPI_Info_free(&info);
    if (flavor == DYNAMIC) {
        MPI_Aint mine;
        for (int i = 0; i < WINDOWS; i++)
            MPI_Win_attach(wins[i], memory, WORDS(1 + me % 4));
        MPI_Get_address(memory, &mine);
        MPI_Sendrecv(&mine, 1, MPI_AINT, before, 0, &at_after, 1, MPI_AINT, after, 0, comm, MPI_STATUS_IGNORE);
        MPI_Sendrecv(&mine, 1, MPI_AINT, after, 0, &at_before, 1, MPI_AINT, before, 0, comm, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(comm);
    for (int i = 0; i < WINDOWS; i++) {
        MPI_Win_lock_all(0, wins[i]);
        MPI_Get(&got[0], 1, WORD, after, at_after, 1, WORD, wins[i]);
        MPI_Get(&got[1], 1, WORD, before, at_before, 1, WORD, wins[i]);
        MPI_Win_unlock_all(wins[i]);
    }
    MPI_Barrier(comm);
}

/* The mean over the ranks. A first batch, which stays open, pays for what belongs to the process and uses up whatever
 * earlier windows left in caches. */
static double bytes_per_window(enum flavor flavor, int ring, MPI_Win (*wins)[WINDOWS])
{
    MPI_Comm comm;

    MPI_Comm_split(MPI_COMM_WORLD, rank / ring, rank, &comm);
    open_and_touch(wins[0], flavor, comm);
    double bytes = -heap_in_use();
    open_and_touch(wins[1], flavor, comm);
    bytes += heap_in_use();
    MPI_Comm_free(&comm);
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return bytes / nranks / WINDOWS;
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"created", "allocated", "dynamic", "shared, noncontiguous"};
    static MPI_Win wins[FLAVORS][4][WINDOWS];

    start(&argc, &argv);
    /* The sanitizers' allocators tell mallinfo2 nothing. */
    if (heap_in_use() == 0)
        return skip("mallinfo2 does not see this allocator");
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        double small = bytes_per_window(flavor, 2, &wins[flavor][0]);
        double large = bytes_per_window(flavor, nranks, &wins[flavor][2]);
        if (rank == 0)
            printf("%s: %.0f bytes at 2 ranks, %.0f at %d\n", names[flavor], small, large, nranks);
        fflush(stdout);
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK(small > 0 && large <= 1.1 * small);
        CHECK(flavor != CREATED || large <= MOST_BYTES_CREATED);
    }
    for (int i = 0; i < FLAVORS * 4 * WINDOWS; i++)
        MPI_Win_free(&wins[i / (4 * WINDOWS)][i / WINDOWS % 4][i % WINDOWS]);
    return finish();
}
