/* osc_ext_check reports each mistake once, with its bytes and lines, and says nothing of its correct twin. Ranks 0 and
 * 2 access rank 1.
 * test: mistakes rows=four,hosts,pml-ucx launch=3 mca=osc_ext_check=1 */
#include "capture.h"
#include <mpix_osc_ext.h>

enum { WORDS = 1 << 16, TARGET = 1 };

static const char finding[] = "osc ext: check: ";
static MPI_Win win;
static int *words, source[WORDS], result[WORDS];
static int lines[2]; /* of the calls that are involved */

#define FIRST(call) (lines[0] = __LINE__, call)
#define SECOND(call) (lines[1] = __LINE__, call)
#define PUT(at, count) MPI_Put(source, count, MPI_INT, TARGET, at, count, MPI_INT, win)
#define GET(at, count) MPI_Get(result, count, MPI_INT, TARGET, at, count, MPI_INT, win)

/* Has rank 2 go on only once rank 0's operation has surely been applied, in a way that orders nothing for MPI. */
static void in_turn(void)
{
    if (rank == 0)
        fputs("turn\n", stderr);
    while (rank != 0 && !strstr(printed_by(0), "turn\n"))
        usleep(1000);
}

static void puts_in_one_fence_epoch(bool wrong)
{
    MPI_Win_fence(0, win);
    for (int round = 0; round < 3; round++) {
        if (rank == 0)
            FIRST(PUT(0, 40000));
        if (rank == 2)
            SECOND(PUT(wrong ? 2 : 40000, 20000));
        MPI_Win_fence(0, win);
    }
}

static void strides_that_meet(bool wrong)
{
    MPI_Datatype thirds;

    MPI_Type_vector(100, 1, 3, MPI_INT, &thirds);
    MPI_Type_commit(&thirds);
    MPI_Win_fence(0, win);
    if (rank == 0)
        FIRST(MPI_Put(source, 100, MPI_INT, TARGET, 0, 1, thirds, win));
    if (rank == 2)
        SECOND(MPI_Get(result, 100, MPI_INT, TARGET, wrong ? 294 : 1, 1, thirds, win));
    MPI_Win_fence(0, win);
    MPI_Type_free(&thirds);
}

static void flush_is_missing(bool wrong)
{
    MPI_Win_lock_all(0, win);
    if (rank == 0) {
        FIRST(PUT(1, 1));
        wrong ? MPI_Win_flush_local(TARGET, win) : MPI_Win_flush(TARGET, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 2) {
        SECOND(GET(1, 1));
        MPI_Win_flush(TARGET, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_unlock_all(win);
}

static void own_flush_is_missing(bool wrong)
{
    if (rank != 0)
        return;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, win);
    FIRST(PUT(1, 1));
    if (!wrong)
        MPI_Win_flush_all(win);
    SECOND(GET(1, 1));
    MPI_Win_unlock(TARGET, win);
}

/* Rank 0 sends one message before its put and one after. Both are there when rank 2 takes one. */
static void wrong_message_is_awaited(bool wrong)
{
    MPI_Win_lock_all(0, win);
    if (rank == 0) {
        MPI_Send(NULL, 0, MPI_INT, 2, 10, MPI_COMM_WORLD);
        FIRST(PUT(1, 1));
        MPI_Win_flush(TARGET, win);
        MPI_Send(NULL, 0, MPI_INT, 2, 11, MPI_COMM_WORLD);
    }
    in_turn();
    if (rank == 2) {
        MPI_Request request;
        linger();
        MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, wrong ? 10 : 11, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        SECOND(GET(1, 1));
        MPI_Win_flush(TARGET, win);
        MPI_Recv(NULL, 0, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Win_unlock_all(win);
}

static void locks_are_both_shared(bool wrong)
{
    if (rank == 0) {
        MPI_Win_lock(wrong ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, TARGET, 0, win);
        FIRST(PUT(1, 1));
        MPI_Win_unlock(TARGET, win);
    } else if (rank == 2) {
        MPI_Win_lock(MPI_LOCK_SHARED, TARGET, 0, win);
        SECOND(GET(1, 1));
        MPI_Win_unlock(TARGET, win);
    }
}

static void flag_is_not_awaited(bool wrong)
{
    const int one = 1;

    MPI_Win_lock_all(0, win);
    if (rank == 0) {
        FIRST(PUT(1, 1));
        MPI_Win_flush(TARGET, win);
        MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
        MPI_Win_flush(0, win);
    } else if (rank == 2) {
        for (int flag = 0; !wrong && !flag; MPI_Win_flush(0, win))
            MPI_Fetch_and_op(NULL, &flag, MPI_INT, 0, 0, MPI_NO_OP, win);
        SECOND(GET(1, 1));
    }
    MPI_Win_unlock_all(win);
}

static void notification_is_not_awaited(bool wrong)
{
    MPI_Win_lock_all(0, win);
    if (rank == 0)
        FIRST(MPIX_Put_notify(source, 1, MPI_INT, TARGET, 1, 1, MPI_INT, 0, win));
    if (rank == TARGET && !wrong)
        MPIX_Win_wait_notify(win, 0, 1);
    if (rank == TARGET)
        tell(2, MPI_COMM_WORLD);
    if (rank == 2) {
        hear(TARGET, MPI_COMM_WORLD);
        SECOND(GET(1, 1));
    }
    MPI_Win_unlock_all(win);
}

static void one_exposure_for_both(bool wrong)
{
    MPI_Group all, groups[3], origins;

    MPI_Win_get_group(win, &all);
    for (int i = 0; i < 3; i++)
        groups[i] = group_of_one(MPI_COMM_WORLD, i);
    MPI_Group_difference(all, groups[TARGET], &origins);
    for (int origin = 0; rank == TARGET && origin <= (wrong ? 0 : 2); origin += 2) {
        MPI_Win_post(wrong ? origins : groups[origin], 0, win);
        MPI_Win_wait(win);
    }
    if (rank != TARGET) {
        MPI_Win_start(groups[TARGET], 0, win);
        rank == 0 ? FIRST(PUT(1, 1)) : SECOND(GET(1, 1));
        MPI_Win_complete(win);
    }
    for (int i = 0; i < 3; i++)
        MPI_Group_free(&groups[i]);
    MPI_Group_free(&origins);
    MPI_Group_free(&all);
}

static void types_differ(bool wrong)
{
    MPI_Datatype type = wrong ? MPI_FLOAT : MPI_INT32_T;

    MPI_Win_fence(0, win);
    if (rank == 0)
        FIRST(MPI_Accumulate(source, 2, MPI_INT, TARGET, 0, 2, MPI_INT, MPI_SUM, win));
    if (rank == 2)
        SECOND(MPI_Accumulate(source, 2, type, TARGET, 1, 2, type, MPI_SUM, win));
    MPI_Win_fence(0, win);
}

static void ops_differ(bool wrong)
{
    MPI_Win_fence(0, win);
    if (rank == 0)
        FIRST(MPI_Accumulate(source, 1, MPI_INT, TARGET, 1, 1, MPI_INT, MPI_SUM, win));
    if (rank == 2)
        SECOND(MPI_Fetch_and_op(source, result, MPI_INT, TARGET, 1, wrong ? MPI_MAX : MPI_NO_OP, win));
    MPI_Win_fence(0, win);
}

static void store_in_fence_epoch(bool wrong)
{
    MPI_Win_fence(0, win);
    if (rank == 0)
        FIRST(GET(1, 1));
    if (rank == TARGET)
        words[wrong ? 1 : 2] = -1;
    MPI_Win_fence(0, win);
}

/* Rank 0 holds rank 2 up in the first fence, where it already hears from the target's second. */
static void store_before_late_get(bool wrong)
{
    MPI_Request request;

    if (rank == 0)
        MPIX_Win_ifence(0, win, &request);
    in_turn();
    if (rank == 0) {
        usleep(100 * 1000);
        MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): of the ifence
    } else {
        MPI_Win_fence(0, win);
    }
    if (rank == 2)
        FIRST(GET(1, 1));
    if (rank == TARGET)
        words[wrong ? 1 : 2] = -1;
    MPI_Win_fence(0, win);
}

static void store_after_put(bool wrong)
{
    MPI_Win_lock_all(0, win);
    if (rank == 0) {
        FIRST(PUT(1, 1));
        MPI_Win_flush(TARGET, win);
    }
    in_turn();
    if (!wrong)
        MPI_Barrier(MPI_COMM_WORLD);
    if (rank == TARGET)
        words[1] = -1;
    MPI_Win_unlock_all(win);
}

static void store_is_not_published(bool wrong)
{
    MPI_Win_lock_all(0, win);
    if (rank == TARGET) {
        words[1] = -1;
        MPI_Win_sync(win);
        MPIX_Win_flush_notify(0, 0, win);
    } else if (rank == 0) {
        if (!wrong)
            MPIX_Win_wait_notify(win, 0, 1);
        FIRST(GET(1, 1));
    }
    MPI_Win_unlock_all(win);
}

static void sync_stands_in_for_flush(bool wrong)
{
    MPI_Win_lock_all(0, win);
    if (rank == 0) {
        FIRST(PUT(1, 1));
        MPI_Get(result, 1, MPI_INT, TARGET, 2, 1, MPI_INT, win);
        wrong ? MPI_Win_flush_local(TARGET, win) : MPI_Win_flush(TARGET, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(win);
    if (rank == TARGET)
        words[1] = -1;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_unlock_all(win);
}

/* A message that comes after the get is received into the bytes that it has read. */
static void store_before_receive(bool wrong)
{
    const int value = -1;
    MPI_Request request;

    MPI_Win_lock_all(0, win);
    if (rank == 0) {
        FIRST(GET(1, 2));
        MPI_Win_flush(TARGET, win);
        MPI_Send(&value, 1, MPI_INT, TARGET, 10, MPI_COMM_WORLD);
    }
    in_turn();
    if (rank == TARGET) {
        words[wrong ? 2 : 3] = -1;
        MPI_Irecv(&words[1], 1, MPI_INT, 0, 10, MPI_COMM_WORLD, &request);
        for (int done = 0; !done; MPI_Win_sync(win))
            MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Win_unlock_all(win);
}

static void put_lands_in_origin_buffer(bool wrong)
{
    MPI_Win_fence(0, win);
    if (rank == TARGET)
        FIRST(MPI_Put(&words[1], 1, MPI_INT, 2, 0, 1, MPI_INT, win));
    if (rank == 0)
        SECOND(PUT(wrong ? 1 : 2, 1));
    MPI_Win_fence(0, win);
}

static void origin_buffer_changes(bool wrong)
{
    MPI_Request request;

    if (rank != 0)
        return;
    MPI_Win_lock_all(0, win);
    FIRST(MPI_Rput(source, 20000, MPI_INT, TARGET, 0, 20000, MPI_INT, win, &request));
    source[wrong ? 19999 : 20000]++;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    source[0]++;
    MPI_Win_unlock_all(win);
}

static void result_is_overwritten(bool wrong)
{
    MPI_Win_fence(0, win);
    if (rank == 0) {
        FIRST(GET(0, 3));
        result[wrong ? 2 : 3] += 5;
    }
    MPI_Win_fence(0, win);
}

static void result_is_used_again(bool wrong)
{
    if (rank != 0)
        return;
    MPI_Win_lock_all(0, win);
    FIRST(GET(0, 2));
    if (!wrong)
        MPI_Win_flush_local_all(win);
    SECOND(MPI_Put(result + 1, 1, MPI_INT, 2, 0, 1, MPI_INT, win));
    MPI_Win_unlock_all(win);
}

#define CASE(function, reporter, report)                                                                               \
    {                                                                                                                  \
#function, function, reporter, report                                                                          \
    }

static const struct {
    const char *name;
    void (*run)(bool wrong);
    int reporter;
    const char *report;
} cases[] = {
    CASE(puts_in_one_fence_epoch, TARGET, "race on bytes 8 to 80007 of rank 1 in window \"grid\""),
    CASE(strides_that_meet, TARGET, "race on 8 of the bytes 1176 to 1191 of rank 1"),
    CASE(flush_is_missing, TARGET, "race on bytes 4 to 7 of rank 1"),
    CASE(own_flush_is_missing, TARGET, "no flush or unlock lies between them"),
    CASE(wrong_message_is_awaited, TARGET, "conflicts with MPI_Get by rank 2"),
    CASE(locks_are_both_shared, TARGET, "MPI_Put by rank 0"),
    CASE(flag_is_not_awaited, TARGET, "MPI_Get by rank 2"),
    CASE(notification_is_not_awaited, TARGET, "MPIX_Put_notify by rank 0"),
    CASE(one_exposure_for_both, TARGET, "the same exposure epoch"),
    CASE(types_differ, TARGET, "their predefined datatypes differ"),
    CASE(ops_differ, TARGET, "their ops differ"),
    CASE(store_in_fence_epoch, TARGET, "a store by rank 1"),
    CASE(store_before_late_get, TARGET, "a store by rank 1"),
    CASE(store_after_put, TARGET, "conflicts with a store by rank 1"),
    CASE(store_is_not_published, TARGET, "a store by rank 1"),
    CASE(sync_stands_in_for_flush, TARGET, "conflicts with a store by rank 1"),
    CASE(store_before_receive, TARGET, "race on bytes 8 to 11"),
    CASE(put_lands_in_origin_buffer, TARGET, "the origin buffer of MPI_Put by rank 1"),
    CASE(origin_buffer_changes, 0, "origin buffer changed before completion, in window \"grid\": the 80000 bytes"),
    CASE(result_is_overwritten, 0, "result buffer changed before completion"),
    CASE(result_is_used_again, 0, "result buffer used again before completion"),
};

static void run_case(int index, bool wrong)
{
    const bool reports = wrong && rank == cases[index].reporter;
    MPI_Info info = info_from("osc_ext_num_notify=1");

    lines[0] = lines[1] = 0;
    MPI_Win_allocate(WORDS * sizeof(int), sizeof(int), info, MPI_COMM_WORLD, &words, &win);
    MPI_Info_free(&info);
    MPI_Win_set_name(win, "grid");
    capture(cases[index].name);
    cases[index].run(wrong);
    MPI_Win_free(&win);
    MPI_Allreduce(MPI_IN_PLACE, lines, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    release();
    CHECK_PRINTED(reports, finding);
    CHECK_PRINTED(reports, "%s", cases[index].report);
    for (int i = 0; i < 2 && reports && lines[i]; i++)
        CHECK_PRINTED(lines[0] == lines[1] ? 2 : 1, "races.c:%d", lines[i]);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (int i = 0; i < LENGTH(cases); i++) {
        run_case(i, false);
        run_case(i, true);
    }
    return finish();
}
