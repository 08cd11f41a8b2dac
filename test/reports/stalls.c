/* Each kind of wait is reported once, with its call, its window and its cause, and then goes on. In each case rank 0 is
 * kept waiting until it has printed its report.
 * test: paths rows=four,hosts launch=3 mca=osc_ext_stall_report=1 timeout=180 */
#include "capture.h"
#include <mpix_osc_ext.h>

static const char stalled[] = "osc ext: stalled: ";
static int memory[4];

static MPI_Win named_window(const char *name, const char *hints)
{
    MPI_Info info = info_from(hints);
    MPI_Win win;

    MPI_Win_create(memory, sizeof memory, sizeof *memory, info, MPI_COMM_WORLD, &win);
    MPI_Win_set_name(win, name);
    MPI_Info_free(&info);
    return win;
}

static void await_report(bool in_mpi)
{
    while (!strstr(printed_by(0), stalled)) {
        usleep(5000);
        if (in_mpi)
            linger();
    }
}

/* Collective. True on rank 0, whose one report is then in `printed`. */
static bool has_report(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    release();
    if (rank == 0)
        CHECK_PRINTED(1, stalled);
    return rank == 0;
}

static void put_under_lock(int type, int target, MPI_Win win)
{
    MPI_Win_lock(type, target, 0, win);
    MPI_Put(&rank, 1, MPI_INT, target, 0, 1, MPI_INT, win);
    MPI_Win_flush(target, win);
}

static void lock_is_held(int type, bool holder_in_mpi)
{
    MPI_Win win = named_window("table", "");

    if (rank == 2)
        put_under_lock(type, 1, win);
    capture("lock");
    if (rank == 0)
        put_under_lock(MPI_LOCK_EXCLUSIVE, 1, win);
    if (rank == 2)
        await_report(holder_in_mpi);
    if (rank != 1)
        MPI_Win_unlock(1, win);
    if (has_report())
        CHECK_PRINTED(1,
                      "MPI_Win_flush on window \"table\" has waited 1 s for an exclusive lock on rank 1, which is held "
                      "by rank 2\n");
    MPI_Win_free(&win);
}

/* Rank 1 takes its second lock without waiting, so that it can give up its first. */
static void cycle_with_lock_all(void)
{
    MPI_Win win = named_window("first", ""), other = named_window("second", "");
    MPI_Request request;

    if (rank == 0) {
        put_under_lock(MPI_LOCK_EXCLUSIVE, 2, other);
        MPI_Win_lock_all(0, win);
    } else if (rank == 1) {
        put_under_lock(MPI_LOCK_EXCLUSIVE, 2, win);
    }
    capture("cycle");
    if (rank == 0) {
        MPI_Put(&rank, 1, MPI_INT, 2, 0, 1, MPI_INT, win);
        MPI_Win_unlock_all(win);
        MPI_Win_unlock(2, other);
    } else if (rank == 1) {
        MPIX_Win_ilock(MPI_LOCK_EXCLUSIVE, 2, 0, other, &request);
        await_report(true);
        MPI_Win_unlock(2, win);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Win_unlock(2, other);
    }
    if (has_report()) {
        CHECK_PRINTED(1,
                      "a shared lock on rank 2, which is held by rank 1; this is a deadlock, a cycle of locks in which "
                      "rank 0 waits for rank 1, which waits for rank 0\n");
        CHECK_PRINTED(1, "rank 1 waits in MPIX_Win_ilock on window \"second\" for the lock on rank 2\n");
        CHECK_PRINTED(1, "osc_ext_lock_all");
    }
    MPI_Win_free(&win);
    MPI_Win_free(&other);
}

/* Rank 0's own partner in the barrier has entered it. The name tries to end the line and the quotation. */
static void fence_on_another_window(void)
{
    MPI_Win win = named_window("a\"\n\033[2J%s\xff\xc3\xa9", ""), other = named_window("other", "");
    MPI_Request request;

    capture("fence");
    if (rank == 1) {
        MPIX_Win_ifence(0, other, &request);
        await_report(true);
    }
    MPI_Win_fence(0, win);
    rank == 1 ? MPI_Wait(&request, MPI_STATUS_IGNORE) : MPI_Win_fence(0, other);
    if (has_report()) {
        CHECK_PRINTED(
            1, "%s",
            "MPI_Win_fence on window \"a\\\"\\u000a\\u001b[2J%s\\u00ff\xc3\xa9\" has waited 1 s for rank 1 to "
            "enter the same call\n");
        CHECK_PRINTED(1, "rank 1 waits in MPIX_Win_ifence on window \"other\"\n");
    }
    MPI_Win_free(&win);
    MPI_Win_free(&other);
}

static void post_or_complete_is_missing(bool post)
{
    MPI_Win win = named_window("halo", "");
    MPI_Group zero = group_of_one(MPI_COMM_WORLD, 0), all, others;

    MPI_Win_get_group(win, &all);
    MPI_Group_difference(all, zero, &others);
    capture("post");
    if (rank == 2)
        await_report(false);
    if ((rank == 0) == post) {
        MPI_Win_start(rank ? zero : others, 0, win);
        MPI_Win_complete(win);
    } else {
        MPI_Win_post(rank ? zero : others, 0, win);
        MPI_Win_wait(win);
    }
    if (has_report())
        CHECK_PRINTED(1, "%s on window \"halo\" has waited 1 s for rank 2 to call %s",
                      post ? "MPI_Win_complete" : "MPI_Win_wait", post ? "MPI_Win_post" : "MPI_Win_complete");
    MPI_Group_free(&zero);
    MPI_Group_free(&all);
    MPI_Group_free(&others);
    MPI_Win_free(&win);
}

static void window_is_not_created(void)
{
    MPI_Request request;
    int got;

    capture("creation");
    if (rank == 1)
        await_report(false);
    MPI_Win win = named_window("", "");
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
        MPI_Rget(&got, 1, MPI_INT, 1, 0, 1, MPI_INT, win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Win_unlock(1, win);
    }
    if (has_report())
        CHECK_PRINTED(1,
                      "MPI_Rget on window 1 of its communicator (MPI_Win_create) has waited 1 s for rank 1 to create "
                      "the window\n");
    MPI_Win_free(&win);
}

static void window_is_not_rebound(void)
{
    MPI_Win win = named_window("moving", "");

    capture("rebind");
    if (rank == 1)
        await_report(true);
    MPIX_Win_rebind(win, memory + 1, sizeof *memory, sizeof *memory);
    if (rank == 0) {
        put_under_lock(MPI_LOCK_SHARED, 1, win);
        MPI_Win_unlock(1, win);
    }
    if (has_report())
        CHECK_PRINTED(1, "for rank 1 to rebind the window");
    MPI_Win_free(&win);
}

static void other_counter_has_moved(bool by_request)
{
    MPI_Win win = named_window("queue", "osc_ext_num_notify=3");
    MPI_Request request;

    MPI_Win_lock_all(0, win);
    capture("counter");
    if (rank == 1) {
        MPIX_Win_flush_notify(0, 1, win);
        MPIX_Win_flush_notify(0, 2, win);
        await_report(false);
        MPIX_Win_flush_notify(0, 1, win);
    } else if (rank == 0 && by_request) {
        MPIX_Win_notify_threshold(win, 1, 2, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (rank == 0) {
        MPIX_Win_wait_notify(win, 1, 2);
    }
    if (has_report())
        CHECK_PRINTED(
            1,
            "%s on window \"queue\" has waited 1 s for counter 1 to reach 2, and it is at 1, while counter 2 is at 1\n",
            by_request ? "MPIX_Win_notify_threshold" : "MPIX_Win_wait_notify");
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

static void request_lies_by(void)
{
    MPI_Win win = named_window("idle", "osc_ext_num_notify=1");
    MPI_Request request;

    capture("no wait");
    MPIX_Win_notify_threshold(win, 0, 1, &request);
    linger();
    usleep(1300 * 1000);
    for (int i = 0; i < 20; i++)
        linger();
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    release();
    CHECK_PRINTED(0, stalled);
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    window_is_not_created();
    lock_is_held(MPI_LOCK_EXCLUSIVE, false);
    lock_is_held(MPI_LOCK_SHARED, true);
    cycle_with_lock_all();
    fence_on_another_window();
    post_or_complete_is_missing(true);
    post_or_complete_is_missing(false);
    window_is_not_rebound();
    other_counter_has_moved(false);
    other_counter_has_moved(true);
    request_lies_by();
    return finish();
}
