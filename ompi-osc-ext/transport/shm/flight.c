/* Long errands. Each is made in place in a mailbox, and is called a flight until this process has seen it done. Two
 * are under way at a time, so that the target works on one while this process packs or unpacks the other. Those of a
 * put or get may outlast their call. So flights leave the first mailbox alone, and batches always have a way. */
#include "transport/shm/mailbox.h"

#include <stdlib.h>

enum {
    FIRST_MAILBOX = 1,
    PARTS = 4,
    LEAST_PORTION = 8 * 1024,
    BYTES_PER_SAMPLE = 256 * 1024,
    ROUND = 1024 * 1024 /* of a large copy, so that a target that helps is kept from its own call only briefly */
};

typedef struct {
    ext_mailbox *box, *offered; /* the first is NULL after the landing; the second is what ext_mailbox_offer gave */
    ext_errands batch;
    struct ext_errand_result result;
    ext_span scattered; /* the result, if it has a layout */
    portion part;
    bool only_reads;
} flight;

struct ext_flights {
    flight each[2];
    int older;
    size_t timed_size, timed_bytes; /* for ext_choice_note */
    uint64_t timed_ns;
};

static void land(flight *landing, ext_segment *owner)
{
    if (!landing->box)
        return;
    ext_mailbox_finish(&landing->batch, owner, landing->offered);
    if (landing->scattered.layout)
        ext_unpack(landing->scattered, landing->part.position, landing->part.result, landing->part.bytes);
    ext_mailbox_give(landing->box);
    landing->box = landing->offered = NULL;
}

static void land_both(struct ext_flights *flights, ext_segment *owner)
{
    land(&flights->each[flights->older], owner);
    land(&flights->each[!flights->older], owner);
}

/* False if there is no mailbox. `is_first` says that the other flight is of an earlier operation. */
static bool launch(struct ext_flights *flights, ext_segment *owner, remainder_of_op *op, size_t most, bool is_first)
{
    flight *next = &flights->each[flights->older], *other = &flights->each[!flights->older];

    land(next, owner);
    if (!(next->box = ext_mailbox_take(owner->header, FIRST_MAILBOX)) && other->box) {
        land(other, owner);
        next->box = ext_mailbox_take(owner->header, FIRST_MAILBOX);
    }
    if (!next->box)
        return false;
    next->batch = (ext_errands){.bytes = next->box->bytes, .room = EXT_MAILBOX_SIZE, .results = &next->result};
    next->part = ext_errands_add_portion(&next->batch, owner, op, most);
    next->batch.blocks *= 2; /* the target may take the other first, and a thread that wakes does both */
    next->scattered = op->result;
    next->only_reads = op->action.kind == EXT_GET;
    /* MPI promises no order between puts and gets, but on one host programs get away with relying on it. */
    if (is_first && !(next->only_reads && other->only_reads) && (!other->offered || ext_mailbox_is_offered(other->box)))
        land(other, owner);
    next->offered = ext_mailbox_offer(&next->batch, owner->header, next->box);
    flights->older = !flights->older;
    return true;
}

/* An operation is cut only as finely as keeps both processes at work, and into equal parts. */
static void launch_all(struct ext_flights *flights, ext_segment *owner, remainder_of_op *op)
{
    const uint64_t start = op->position, size = op->end - start;
    const bool overlaps = flights->each[!flights->older].box;
    const uint64_t parts =
        ext_max((size + MOST_BYTES - 1) / MOST_BYTES, overlaps ? 1 : ext_min(size / LEAST_PORTION, PARTS));
    const size_t most = ext_round_up((size + parts - 1) / parts, EXT_CACHE_LINE);

    for (bool has_mailbox = true; has_mailbox && op->position < op->end;)
        has_mailbox = launch(flights, owner, op, most, op->position == start);
}

static void note_time(struct ext_flights *flights, ext_segment *owner)
{
    if (flights->timed_bytes)
        ext_choice_note(&owner->choice, flights->timed_size, false, flights->timed_bytes, flights->timed_ns);
    flights->timed_bytes = flights->timed_ns = 0;
}

void ext_flights_land(ext_errands *batch, ext_segment *owner)
{
    struct ext_flights *flights = batch->flights;

    ext_errands_await_taken(batch);
    if (!flights)
        return;
    const uint64_t began = ext_now_ns();
    land_both(flights, owner);
    flights->timed_ns += ext_now_ns() - began;
    note_time(flights, owner);
    free(flights);
    batch->flights = NULL;
}

void ext_flights_stream(ext_errands *batch, ext_segment *owner, remainder_of_op *op, bool may_stay)
{
    const size_t size = op->end - op->position;

    if (!may_stay) {
        struct ext_flights flights = {0};
        ext_flights_land(batch, owner);
        launch_all(&flights, owner, op);
        land_both(&flights, owner);
        return;
    }
    ext_errands_await_taken(batch);
    if (!batch->flights)
        batch->flights = ext_zalloc(sizeof *batch->flights);
    struct ext_flights *flights = batch->flights;
    const uint64_t began = ext_now_ns();

    launch_all(flights, owner, op);
    if (op->target.layout || op->operand.layout) /* its time says nothing about contiguous copies */
        return;
    flights->timed_size = size;
    flights->timed_bytes += size - (op->end - op->position);
    flights->timed_ns += ext_now_ns() - began;
    if (flights->timed_bytes >= BYTES_PER_SAMPLE)
        note_time(flights, owner);
}

/* ---- Large copies ---- */

static void copy_by_cma(ext_segment *owner, const remainder_of_op *op)
{
    const bool put = op->action.kind == EXT_PUT;
    char *local = (char *)op->operand.address + op->position;
    ext_cursor cursor;

    ext_cursor_seek(&cursor, op->target, op->position);
    if (cursor.node)
        ext_cma_copy(owner, &cursor, local, op->end - op->position, put);
    else
        ext_mailbox_share_copy(owner, cursor.address, local, op->end - op->position, put);
}

void ext_errands_copy(ext_segment *owner, ext_action action, ext_span target, ext_span local, size_t bytes)
{
    for (size_t done = 0, size; done < bytes; done += size) {
        size = bytes - done < (size_t)2 * ROUND ? bytes - done : ROUND;
        remainder_of_op op = {action, target, local, local, done, done + size};
        const bool by_cma = ext_choice_is_cma(&owner->choice, size) || !ext_errands_are_served(owner);
        const uint64_t began = ext_now_ns();
        if (!by_cma)
            ext_flights_stream(&(ext_errands){0}, owner, &op, false);
        if (op.position < op.end)
            copy_by_cma(owner, &op);
        ext_choice_note(&owner->choice, size, by_cma, size, ext_now_ns() - began);
    }
}
