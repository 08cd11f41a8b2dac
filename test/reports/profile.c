/* The summary has each window's calls, bytes and waits. Its waiting time is that of many short waits too. A hint needs
 * a share of the run, and no_locks is not suggested for a window that any rank has locked.
 * test: rows=four,hosts launch=3 mca=osc_ext_summary=1 */
#include "capture.h"

enum { FLUSHES = 3000 };

static double seconds_after(const char *part, const char *then)
{
    const char *at = strstr(printed, part);
    CHECK(at && (at = strstr(at, then)));
    return strtod(at + strlen(then), NULL);
}

/* Rank 2 is late for each free. The windows go on for as long as the run has taken so far. */
static void free_late(const char *name, bool locked, int late_us, int fewest, double began)
{
    const double end = 2 * MPI_Wtime() - began;

    for (int made = 1, more = 1; more; made++) {
        MPI_Win win;
        MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
        MPI_Win_set_name(win, name);
        if (rank == 1 && locked) {
            MPI_Win_lock_all(0, win);
            MPI_Win_unlock_all(win);
        }
        if (rank == 2)
            usleep(late_us);
        MPI_Win_free(&win);
        more = made < fewest || (fewest > 1 && MPI_Wtime() < end);
        MPI_Bcast(&more, 1, MPI_INT, 2, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    double began, flushing = 0;
    MPI_Win win;

    start(&argc, &argv);
    began = MPI_Wtime();
    open_window(ALLOCATED, 8, 1, &win);
    MPI_Win_set_name(win, "busy");
    MPI_Win_lock_all(0, win);
    for (int i = 0; rank == 0 && i < FLUSHES; i++) {
        MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
        flushing -= MPI_Wtime();
        MPI_Win_flush(1, win);
        flushing += MPI_Wtime();
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    free_late("unbalanced", false, 400 * 1000, 1, began);
    free_late("locked", true, 1500, 100, began);
    free_late("lockless", false, 1500, 100, began);
    capture("profile");
    MPI_Finalize();
    release();
    if (rank != 0)
        return 0;

    CHECK_PRINTED(1, "MPI_Put%*d calls, %d bytes by ", 31, FLUSHES, 4 * FLUSHES);
    CHECK_PRINTED(1, "MPI_Win_flush%*d calls", 25, FLUSHES);
    if (strstr(printed, "bytes by messages")) {
        const double waited = seconds_after("MPI_Win_flush ", "calls, ");
        CHECK(waited > flushing / 10 && waited <= flushing + 0.001);
        CHECK(seconds_after(" windows, ", "fetches, ") >= waited);
        CHECK_EQ(seconds_after("profile: window \"busy\"", "most for rank "), 1);
    }
    CHECK_EQ(seconds_after("profile: window \"unbalanced\"", "most for rank "), 2);
    CHECK_PRINTED(1, "hint: ");
    CHECK_PRINTED(1, "hint: window \"lockless\"");
    return 0;
}
