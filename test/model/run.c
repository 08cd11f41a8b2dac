/* Runs one rank's steps of a program. */
#include "run.h"

#include <string.h>
#include <time.h>

#include "model.h"
#include "mpix_osc_ext.h"
#include "report.h"
#include "scratch.h"

int rank_in_window(const struct run *run, const struct step *step)
{
    const struct comm *comm = &run->program->comms[run->program->windows[step->window].comm];
    return step->peer == NONE ? MPI_PROC_NULL : comm->rank_of[step->peer];
}

/* For a target datatype whose first slot lies `shift` bytes on. */
MPI_Aint displacement(const struct run *run, const struct step *step, int shift)
{
    if (run->program->windows[step->window].flavor != FLAVOR_DYNAMIC)
        return (step->offset - shift) / step->unit;
    return MPI_Aint_add(run->slabs_of[step->peer], (MPI_Aint)step->window * SLAB + GUARD + step->offset - shift);
}

static uint8_t *address(const struct run *run, const struct step *step)
{
    uint8_t *base = run->bases[step->window];
    if (step->peer != run->rank) {
        MPI_Aint size = 0;
        int unit = 0;
        MPI_Win_shared_query(run->wins[step->window], rank_in_window(run, step), &size, &unit, &base);
        if (size < step->offset + step->size)
            fail("wrong size from MPI_Win_shared_query: %ld", (long)size);
    }
    return base + step->offset;
}

static void lag(const struct run *run, int microseconds, bool inside_mpi)
{
    if (!inside_mpi) {
        nanosleep(&(struct timespec){.tv_nsec = 1000L * microseconds}, NULL);
        return;
    }
    int found = 0;
    for (const double end = MPI_Wtime() + 1e-6 * microseconds; MPI_Wtime() < end;)
        MPI_Iprobe(MPI_ANY_SOURCE, 1, run->comms[0], &found, MPI_STATUS_IGNORE);
}

static void post_or_start(const struct run *run, const struct step *step)
{
    int ranks[MAX_RANKS];
    int count = 0;
    EACH (rank, step->set)
        ranks[count++] = rank;
    MPI_Group world = MPI_GROUP_NULL;
    MPI_Group group = MPI_GROUP_EMPTY;
    MPI_Comm_group(run->comms[0], &world);
    if (count)
        MPI_Group_incl(world, count, ranks, &group);
    if (step->kind == STEP_POST)
        MPI_Win_post(group, step->asserts, run->wins[step->window]);
    else
        MPI_Win_start(group, step->asserts, run->wins[step->window]);
    if (count)
        MPI_Group_free(&group);
    MPI_Group_free(&world);
}

/* Returns whether the call completes the caller's operations. */
static bool synchronise(const struct run *run, const struct step *step)
{
    MPI_Win win = run->wins[step->window];
    const int rank = rank_in_window(run, step);
    switch (step->kind) {
    case STEP_POST:
    case STEP_START:
        post_or_start(run, step);
        return false;
    case STEP_WAIT:
        MPI_Win_wait(win);
        return false;
    case STEP_TEST:
        for (int done = 0; !done;) {
            MPI_Win_test(win, &done);
            if (!done && run->plain)
                lag(run, 1, true); /* osc/sm drives no progress here */
        }
        return false;
    case STEP_LOCK_SHARED:
    case STEP_LOCK_EXCLUSIVE:
        MPI_Win_lock(step->kind == STEP_LOCK_SHARED ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, rank, step->asserts, win);
        return false;
    case STEP_LOCK_ALL:
        MPI_Win_lock_all(step->asserts, win);
        return false;
    case STEP_SYNC:
        MPI_Win_sync(win);
        return false;
    case STEP_FENCE:
        MPI_Win_fence(step->asserts, win);
        return true;
    case STEP_COMPLETE:
        MPI_Win_complete(win);
        return true;
    case STEP_UNLOCK:
        MPI_Win_unlock(rank, win);
        return true;
    case STEP_UNLOCK_ALL:
        MPI_Win_unlock_all(win);
        return true;
    case STEP_FLUSH:
        MPI_Win_flush(rank, win);
        return true;
    case STEP_FLUSH_ALL:
        MPI_Win_flush_all(win);
        return true;
    case STEP_FLUSH_LOCAL:
        MPI_Win_flush_local(rank, win);
        return true;
    case STEP_FLUSH_LOCAL_ALL:
        MPI_Win_flush_local_all(win);
        return true;
    default:
        MPIX_Win_flush_notify(rank, step->counter, win);
        return true;
    }
}

/* Reads the words from the target, or starts to write them there. */
static void move_words(const struct run *run, const struct step *step, void *words, bool writing)
{
    MPI_Win win = run->wins[step->window];
    const int rank = rank_in_window(run, step);
    const int size = step->size;
    if (step->variant) {
        memcpy(writing ? address(run, step) : words, writing ? words : address(run, step), size);
    } else if (writing) {
        MPI_Put(words, size, MPI_BYTE, rank, displacement(run, step, 0), size, MPI_BYTE, win);
    } else {
        MPI_Get(words, size, MPI_BYTE, rank, displacement(run, step, 0), size, MPI_BYTE, win);
        MPI_Win_flush(rank, win);
    }
}

static void increment(const struct run *run, const struct step *step)
{
    uint8_t *words = scratch(step->size);
    move_words(run, step, words, false);
    model_increment(words, step->size);
    if (step->value)
        lag(run, step->value, false);
    move_words(run, step, words, true);
}

static void snapshot(const struct run *run, const struct step *step)
{
    uint64_t *words = scratch(step->size);
    const uint64_t *before = (const uint64_t *)step->bytes;
    move_words(run, step, words, false);
    const uint64_t increments = words[0] - before[0];
    for (size_t i = 0; i < step->size / sizeof *words; i++)
        if (words[i] - before[i] != increments || increments > (uint64_t)step->value)
            fail("wrong word %zu under a shared lock: it grew by %lld, the first by %lld, in at most %d increments", i,
                 (long long)(words[i] - before[i]), (long long)increments, step->value);
}

static void read_counter(const struct run *run, const struct step *step)
{
    MPI_Win win = run->wins[step->window];
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Count value = 0;
    if (step->variant == READ_WAIT)
        MPIX_Win_wait_notify(win, step->counter, step->value);
    if (step->variant == READ_REQUEST) {
        MPIX_Win_notify_threshold(win, step->counter, step->value, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    do {
        MPI_Count part = 0;
        if (step->variant == READ_RESET || step->variant == READ_DRAIN)
            MPIX_Win_reset_notify_value(win, step->counter, &part);
        else
            MPIX_Win_get_notify_value(win, step->counter, &value);
        value += part;
    } while (value < step->value && (step->variant == READ_POLL || step->variant == READ_DRAIN));
    expect_number("counter", value, step->value);
}

/* The origin's next notified operation on this rank. */
static const struct step *next_to_arrive(struct run *run, int window, int source)
{
    const struct comm *comm = &run->program->comms[run->program->windows[window].comm];
    if (source < 0 || source >= __builtin_popcount(comm->ranks))
        fail("wrong source of an arrival: %d", source);
    const struct step **last = &run->arrived[window][source];
    for (const struct step *step = *last ? (*last)->next : run->program->steps; step; step = step->next)
        if ((step->kind == STEP_TRANSFER || step->kind == STEP_FLUSH_NOTIFY) && step->counter != NONE &&
            step->window == window && step->peer == run->rank && comm->rank_of[step->rank] == source)
            return *last = step;
    fail("wrong arrival: rank %d of the window has notified no more", source);
}

static void take_arrivals(struct run *run, const struct step *step)
{
    MPI_Win win = run->wins[step->window];
    MPIX_Arrival arrival;
    int found = 0;
    for (int taken = 0; taken < step->value; taken++) {
        do
            MPIX_Win_next_arrival(win, step->variant ? 0 : -1, &found, &arrival);
        while (!found && step->variant);
        expect_number("flag of an arrival", found, 1);
        const struct step *sent = next_to_arrive(run, step->window, arrival.source);
        const struct layout *target = sent->transfer ? &sent->transfer->target : NULL;
        int size = 0;
        if (target)
            MPI_Type_size(elements[target->element].type, &size);
        expect_number("index of an arrival", arrival.idx, sent->counter);
        expect_number("displacement of an arrival", arrival.disp, target ? displacement(run, sent, target->shift) : 0);
        expect_number("size of an arrival", arrival.bytes, target ? (long)size * target->count : 0);
    }
    MPIX_Win_next_arrival(win, 0, &found, &arrival);
    expect_number("flag after the last arrival", found, 0);
}

static void run_step(struct run *run, const struct step *step)
{
    int count = 0;
    switch (step->kind) {
    case STEP_LAG:
        lag(run, step->value, step->variant);
        break;
    case STEP_SEND:
        MPI_Send(NULL, 0, MPI_BYTE, step->peer, 0, run->comms[0]);
        break;
    case STEP_RECEIVE:
        MPI_Recv(NULL, 0, MPI_BYTE, step->peer, 0, run->comms[0], MPI_STATUS_IGNORE);
        break;
    case STEP_SPLIT:
        MPI_Comm_split(run->comms[0], step->value, run->program->comms[step->value].rank_of[run->rank],
                       &run->comms[step->value]);
        break;
    case STEP_COMM_FREE:
        MPI_Comm_free(&run->comms[step->value]);
        break;
    case STEP_TRANSFER:
        start_transfer(run, step);
        break;
    case STEP_REQUESTS:
        settle_requests(run, step);
        break;
    case STEP_LOAD:
        expect_bytes("window memory", address(run, step), step->bytes, step->size, step->offset);
        break;
    case STEP_STORE:
        memcpy(address(run, step), step->bytes, step->size);
        break;
    case STEP_INCREMENT:
        increment(run, step);
        break;
    case STEP_SNAPSHOT:
        snapshot(run, step);
        break;
    case STEP_SET_COUNTERS:
        MPIX_Win_set_num_notify(run->wins[step->window], MPI_INFO_NULL, step->value);
        break;
    case STEP_COUNT_COUNTERS:
        MPIX_Win_get_num_notify(run->wins[step->window], rank_in_window(run, step), &count);
        expect_number("number of counters", count, step->value);
        break;
    case STEP_COUNTER:
        read_counter(run, step);
        break;
    case STEP_ARRIVALS:
        take_arrivals(run, step);
        break;
    default:
        if (step->kind >= STEP_CREATE && step->kind <= STEP_DETACH)
            run_window_step(run, step);
        else if (step->nonblocking)
            start_twin(run, step);
        else if (synchronise(run, step))
            settle_transfers(run, step->members, step->peer);
    }
}

void run_program(struct run *run)
{
    for (int i = 0; i < MAX_WINDOWS; i++)
        run->wins[i] = MPI_WIN_NULL;
    for (const struct step *step = run->program->steps; step; step = step->next) {
        if (step->rank != run->rank)
            continue;
        settle_twins(run, step);
        if (!helper_takes(run, step)) {
            report_step(run->program, step);
            run_step(run, step);
        }
    }
    join_helper(run);
    settle_twins(run, NULL);
    settle_transfers(run, ~0U, NONE); /* those to MPI_PROC_NULL may be left */
    free_types(run);
    report_step(run->program, NULL);

    MPI_Allreduce(MPI_IN_PLACE, &run->race_digest, 1, MPI_UINT64_T, MPI_SUM, run->comms[0]);
    if (run->race_digest != run->program->race_digest)
        fail("wrong results of racing operations: no order of them fetches these values");
    buffers_release(run);
}
