/* The program's own memory stays registered between the windows that are made over it, and a window that is used once
 * registers nothing. The kernel's count of pinned memory shows both.
 * test: rows=hosts launch=2 */
#include "fabric.h"
#include "load/usage.h"

enum { KIB = 32 * 1024, USES = 4 };

/* Returns what is pinned after so many uses of a new window. */
static long pinned_with_window(void *memory, int uses)
{
    int64_t word;
    MPI_Win win;

    MPI_Win_create(memory, (MPI_Aint)KIB * 1024, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    for (int i = 0; i < uses; i++) {
        MPI_Get(&word, 1, WORD, right, 0, 1, WORD, win);
        MPI_Win_flush(right, win);
    }
    MPI_Win_unlock_all(win);
    MPI_Barrier(MPI_COMM_WORLD);
    const long pinned = status_field("VmPin:");
    MPI_Win_free(&win);
    return pinned;
}

int main(int argc, char **argv)
{
    start_counting(&argc, &argv);
    if (!gets_keys(CREATED)) {
        stop_counting();
        return skip("the network has no RDMA");
    }
    void *memory = zeroed(KIB, 1024);
    const long before = status_field("VmPin:");

    CHECK_BELOW(pinned_with_window(memory, 1) - before, KIB / 2);
    for (int round = 0; round < 3; round++) {
        const long copies_in_use = (pinned_with_window(memory, USES) - before) / KIB;
        const long copies_after = (status_field("VmPin:") - before) / KIB;
        CHECK_EQ(copies_in_use, 1);
        CHECK_EQ(copies_after, 1);
    }
    free(memory);
    return finish_counting();
}
