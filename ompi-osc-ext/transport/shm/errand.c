/* The mailbox protocol. An origin takes the mailbox's `owner` lock, copies its batch in and sets OFFERED. Whoever
 * moves the state on from there runs the batch: the target (to TAKEN, and DONE with the results in place) or, after a
 * short wait, the origin (to WITHDRAWN). The target's next poll clears WITHDRAWN; until then origins offer only costly
 * batches. For those they wake the target's progress thread or, if it has none, leave word that it should start one. */
#include "transport/shm/errand.h"

#include "base/report.h"
#include "base/settings.h"
#include "base/thread.h"
#include "transport/shm/cma.h"
#include "transport/shm/ring.h"

#include <errno.h>
#include <stdlib.h>

enum { IDLE = 0, OFFERED = 1, TAKEN = 2, DONE = 4, WITHDRAWN = 8 };

enum {
    MOST_NODES = 255,
    MOST_PLACES = 3072,
    MOST_BYTES = 24 * 1024,
    MOST_FETCHED = 16 * 1024, /* with both operand and result */
    LEAST_ROOM = 256,
    MOST_ROOM_KEPT = 1024, /* by a batch that is empty */
    MOST_RESULTS = 128,
    LEAST_SHARED = 128 * 1024,
    SHARED_ROUND = 2 * 1024 * 1024,
    FIRST_LINE = 64 - 8, /* the bytes that share the polled cache line */
    PATIENCE_NS = 3000,  /* about one system call */
    PATIENCE_PER_BLOCK_NS = 200,
    MOST_PATIENCE_NS = 500000,
    COSTLY = 128,        /* blocks, which take longer by cross-memory attach than a thread takes to wake */
    BLOCKS_PER_CALL = 3, /* what a system call costs */
    MOST_JOINED = 64     /* errands in one such call */
};

/* Followed by its target, its operand and room for its result, each padded to 8. The target is an address or, if there
 * are nodes, a root with runs and lists, and their places. One word's errand fits one line. */
typedef struct {
    ext_action action;
    uint8_t node_count;
    uint16_t place_count, bytes;
} errand;

/* What a mailbox holds in place of a batch when its size is 0: a part of a large copy. */
typedef struct {
    uintptr_t origin, target;
    uint64_t bytes;
    int32_t pid, error;
    bool put;
} share;

struct ext_errand_result {
    void *to;
    uint32_t at, bytes;
};

/* What a thread's batches share. Pages of it that are never used take no memory. */
struct ext_errand_space {
    ext_errands spare; /* the memory of a large batch that has run, or the small one of the batch that took it */
    ext_node nodes[MOST_NODES];
    int32_t places[MOST_PLACES];
    struct iovec here[MOST_JOINED], there[MOST_JOINED];
    _Alignas(max_align_t) char values[MOST_BYTES]; /* a target's, while they are combined here */
};

_Static_assert(sizeof(errand) + MOST_NODES * sizeof(ext_node) + MOST_PLACES * sizeof(int32_t) + 2 * MOST_FETCHED <=
                   EXT_MAILBOX_SIZE,
               "the largest errand fits a mailbox");

static struct ext_errand_space *space(void)
{
    ext_thread *me = ext_me();
    if (EXT_UNLIKELY(!me->errand_space)) {
        me->errand_space = ext_alloc(sizeof *me->errand_space);
        me->errand_space->spare = (ext_errands){0};
    }
    return me->errand_space;
}

/* ---- The memory of batches ---- */

static void swap_memory(ext_errands *a, ext_errands *b)
{
    const ext_errands was = *a;
    a->bytes = b->bytes;
    a->room = b->room;
    a->results = b->results;
    b->bytes = was.bytes;
    b->room = was.room;
    b->results = was.results;
}

/* Gives the batch room for `size` bytes in all, and for as many results as those can ask for. */
static void grow(ext_errands *batch, size_t size)
{
    const size_t least_with_result = sizeof(errand) + sizeof(uintptr_t) + sizeof(uint64_t);
    ext_errands *spare = &space()->spare;

    if (size > MOST_ROOM_KEPT && spare->room >= size) {
        if (batch->size) {
            memcpy(spare->bytes, batch->bytes, batch->size);
            memcpy(spare->results, batch->results, batch->result_count * sizeof *batch->results);
        }
        swap_memory(batch, spare);
        return;
    }
    batch->room = ext_min(ext_max(ext_max(size, 4 * batch->room), LEAST_ROOM), EXT_MAILBOX_SIZE);
    batch->bytes = ext_realloc(batch->bytes, batch->room);
    batch->results =
        ext_realloc(batch->results, ext_min(batch->room / least_with_result, MOST_RESULTS) * sizeof *batch->results);
    if (batch->size < FIRST_LINE) /* that much is always copied */
        memset(batch->bytes + batch->size, 0, FIRST_LINE - batch->size);
}

/* Of the memory of batches that have run, only the largest stays. */
static void shrink(ext_errands *batch)
{
    ext_errands *spare = &space()->spare;

    if (batch->room > spare->room)
        swap_memory(batch, spare);
    if (batch->room > MOST_ROOM_KEPT)
        ext_errands_destroy(batch);
}

void ext_errands_destroy(ext_errands *batch)
{
    free(batch->bytes);
    free(batch->results);
    batch->bytes = NULL;
    batch->results = NULL;
    batch->room = batch->size = batch->result_count = batch->blocks = 0;
}

static void free_space(ext_thread *thread)
{
    if (thread->errand_space)
        ext_errands_destroy(&thread->errand_space->spare);
    free(thread->errand_space);
    thread->errand_space = NULL;
}

void ext_errands_close(void)
{
    ext_threads_visit(free_space);
    ext_cma_close();
}

/* ---- Running ---- */

typedef struct {
    char *target, *operand, *result, *end;
} errand_parts;

EXT_INLINE size_t target_size(const errand *head)
{
    return head->node_count ? head->node_count * sizeof(ext_node) + ext_round_up(head->place_count * sizeof(int32_t), 8)
                            : sizeof(uintptr_t);
}

EXT_INLINE size_t operand_size(const errand *head)
{
    return ext_round_up(ext_operand_size(head->action, head->bytes), 8);
}

EXT_INLINE size_t result_size(const errand *head)
{
    return ext_has_result(head->action) ? ext_round_up(head->bytes, 8) : 0;
}

EXT_INLINE errand_parts parts_of(const errand *head, char *at)
{
    errand_parts parts = {.target = at + sizeof *head};
    parts.operand = parts.target + target_size(head);
    parts.result = parts.operand + operand_size(head);
    parts.end = parts.result + result_size(head);
    return parts;
}

EXT_INLINE void seek_target(ext_cursor *cursor, const errand *head)
{
    if (head->node_count)
        ext_cursor_over(cursor, (const ext_node *)(head + 1));
    else
        ext_cursor_seek(cursor, (ext_span){*(const uintptr_t *)(head + 1), NULL}, 0);
}

static ext_exclusion exclusion_of(const errand *head, ext_header *owner)
{
    ext_exclusion found = {&owner->accumulate_locks, UINT64_MAX, 0, false};
    ext_cursor target;

    seek_target(&target, head);
    for (size_t done = 0; ext_is_atomic(head->action) && done < head->bytes;) {
        const ext_run piece = ext_cursor_take(&target, head->bytes - done);
        /* Of strided blocks, only the first and the last can be outermost. */
        for (uint64_t i = 0; i < piece.count; i += piece.places || i ? 1 : ext_max(piece.count - 1, 1)) {
            found.start = ext_min(found.start, ext_run_block(&piece, i));
            found.end = ext_max(found.end, ext_run_block(&piece, i) + piece.length);
        }
        done += piece.length * piece.count;
    }
    return found;
}

static void run_here(char *bytes, size_t size)
{
    for (char *at = bytes; at < bytes + size;) {
        const errand *head = (const errand *)at;
        const errand_parts parts = parts_of(head, at);
        ext_cursor target;
        seek_target(&target, head);
        ext_apply(head->action, &target, parts.operand, parts.result, head->bytes,
                  exclusion_of(head, ext.segment->header));
        at = parts.end;
    }
}

static void copy_by_cma(const ext_segment *owner, const errand *head, void *packed, bool write)
{
    ext_cursor target;
    seek_target(&target, head);
    ext_cma_copy(owner, &target, packed, head->bytes, write);
}

static void accumulate_by_cma(const ext_segment *owner, const errand *head, errand_parts parts)
{
    char *values = space()->values;
    ext_cursor copy = {.address = (uintptr_t)values};

    const ext_exclusion exclusion = exclusion_of(head, owner->header);
    ext_claim *claim = ext_exclude(&exclusion);
    copy_by_cma(owner, head, values, false);
    ext_apply(head->action, &copy, parts.operand, parts.result, head->bytes, (ext_exclusion){0});
    if (head->action.kind != EXT_FETCH || memcmp(values, parts.result, head->bytes) != 0)
        copy_by_cma(owner, head, values, true);
    ext_admit(claim);
}

/* Runs the put or get of one block at `at`, and those like it that follow. Returns their end. */
static char *copy_joined(const ext_segment *owner, char *at, const char *end)
{
    struct ext_errand_space *lists = space();
    const uint8_t kind = ((const errand *)at)->action.kind;
    size_t count = 0;

    for (const errand *head;
         at < end && count < MOST_JOINED && (head = (const errand *)at)->action.kind == kind && !head->node_count;
         count++) {
        const errand_parts parts = parts_of(head, at);
        lists->here[count] = (struct iovec){kind == EXT_PUT ? parts.operand : parts.result, head->bytes};
        lists->there[count] = (struct iovec){*(void **)parts.target, head->bytes};
        at = parts.end;
    }
    ext_cma_copy_lists(owner, lists->there, lists->here, count, kind == EXT_PUT);
    return at;
}

static void run_by_cma(ext_errands *batch, const ext_segment *owner)
{
    for (char *at = batch->bytes; at < batch->bytes + batch->size;) {
        const errand *head = (const errand *)at;
        const errand_parts parts = parts_of(head, at);
        char *next = parts.end;
        if (ext_is_atomic(head->action))
            accumulate_by_cma(owner, head, parts);
        else if (!head->node_count)
            next = copy_joined(owner, at, batch->bytes + batch->size);
        else if (head->action.kind == EXT_PUT)
            copy_by_cma(owner, head, parts.operand, true);
        else
            copy_by_cma(owner, head, parts.result, false);
        if (ext_errands_offered()) /* or two busy origins would keep each other on system calls */
            ext_errands_serve();
        at = next;
    }
}

bool ext_errands_offered(void)
{
    unsigned states = 0;
    for (int i = 0; i < EXT_MAILBOXES; i++)
        states |= atomic_load_explicit(&ext.segment->header->mailboxes[i].state, memory_order_relaxed);
    return states & (OFFERED | WITHDRAWN);
}

int ext_errands_serve(void)
{
    int served = 0;
    for (int i = 0; i < EXT_MAILBOXES; i++) {
        ext_mailbox *box = &ext.segment->header->mailboxes[i];
        unsigned state = atomic_load_explicit(&box->state, memory_order_relaxed);
        if (state == OFFERED && atomic_compare_exchange_strong_explicit(&box->state, &state, TAKEN,
                                                                        memory_order_acquire, memory_order_relaxed)) {
            share *part = (share *)box->bytes;
            if (box->size)
                run_here(box->bytes, box->size);
            else
                part->error = ext_settings.cma
                                  ? ext_cma_try(part->pid, part->origin, (void *)part->target, part->bytes, !part->put)
                                  : EPERM;
            atomic_store_explicit(&box->state, DONE, memory_order_release);
            served++;
        } else if (state == WITHDRAWN) {
            atomic_compare_exchange_strong_explicit(&box->state, &state, IDLE, memory_order_relaxed,
                                                    memory_order_relaxed);
        }
    }
    return served;
}

static bool is_polled(ext_mailbox *box)
{
    return box && atomic_load_explicit(&box->state, memory_order_relaxed) != WITHDRAWN;
}

static void offer(ext_mailbox *box, size_t size)
{
    box->size = (uint32_t)size;
    atomic_store_explicit(&box->state, OFFERED, memory_order_release);
    ext_count_own(&ext_me()->offers, 1);
}

/* True if the target has done it, false if the offer is withdrawn. */
static bool await_service(ext_mailbox *box, uint64_t patience)
{
    uint64_t deadline = 0;
    for (unsigned turns = 0;; ext_spin_turn(&turns)) {
        unsigned state = atomic_load_explicit(&box->state, memory_order_acquire);
        if (state == DONE)
            return true;
        if (ext_errands_offered())
            ext_errands_serve(); /* the target may be offering to us */
        if (state != OFFERED || (patience && turns % 16 != 15))
            continue;
        const uint64_t now = ext_now_ns();
        if (!deadline)
            deadline = now + patience;
        if (now >= deadline && atomic_compare_exchange_strong_explicit(&box->state, &state, WITHDRAWN,
                                                                       memory_order_relaxed, memory_order_relaxed))
            return false;
    }
}

/* The room for large results is left out, since its cache lines would only travel there and back. */
static void copy_in(const ext_errands *batch, ext_mailbox *box)
{
    size_t done = FIRST_LINE;

    for (const struct ext_errand_result *result = batch->results; result < batch->results + batch->result_count;
         result++) {
        if (result->bytes < 4 * FIRST_LINE)
            continue;
        if (result->at > done)
            memcpy(box->bytes + done, batch->bytes + done, result->at - done);
        done = result->at + result->bytes;
    }
    if (batch->size > done)
        memcpy(box->bytes + done, batch->bytes + done, batch->size - done);
    memcpy(box->bytes, batch->bytes, FIRST_LINE);
}

static ext_mailbox *take_mailbox(ext_header *header)
{
    for (int i = 0; i < EXT_MAILBOXES; i++)
        if (!atomic_exchange_explicit(&header->mailboxes[i].owner, 1, memory_order_acquire))
            return &header->mailboxes[i];
    return NULL;
}

static void deliver_results(const ext_errands *batch, const char *from)
{
    for (size_t i = 0; i < batch->result_count; i++)
        ext_copy(batch->results[i].to, from + batch->results[i].at, batch->results[i].bytes);
}

/* `box` is the caller's, or NULL. Returns it if the batch is on offer there. */
static ext_mailbox *begin_run(const ext_errands *batch, ext_header *owner, ext_mailbox *box)
{
    if (box && !is_polled(box) && batch->blocks < COSTLY) {
        ext_spin_unlock(&box->owner);
        return NULL;
    }
    if (box) {
        if (batch->bytes != box->bytes)
            copy_in(batch, box);
        offer(box, batch->size);
        if (batch->blocks >= COSTLY && owner->has_progress_thread)
            ext_ring_wake(owner);
    }
    return box;
}

/* The batch keeps its memory. */
static void end_run(ext_errands *batch, ext_segment *owner, ext_mailbox *box)
{
    const bool served =
        box && await_service(box, ext_min(PATIENCE_NS + batch->blocks * PATIENCE_PER_BLOCK_NS, MOST_PATIENCE_NS));

    if (served)
        deliver_results(batch, box->bytes);
    const bool lies_there = box && batch->bytes == box->bytes;
    if (box && !lies_there)
        ext_spin_unlock(&box->owner);
    if (!served) {
        if (box && batch->blocks >= COSTLY)
            atomic_store_explicit(&owner->header->wants_progress_thread, true, memory_order_relaxed);
        run_by_cma(batch, owner);
        deliver_results(batch, batch->bytes);
    }
    if (lies_there)
        ext_spin_unlock(&box->owner);
    batch->size = batch->result_count = batch->blocks = 0;
}

static void run(ext_errands *batch, ext_segment *owner)
{
    ext_errands_await_taken(batch);
    end_run(batch, owner, begin_run(batch, owner->header, take_mailbox(owner->header)));
}

void ext_errands_run(ext_errands *batch, ext_segment *owner)
{
    if (batch->size)
        run(batch, owner);
    else
        ext_errands_await_taken(batch);
    if (EXT_UNLIKELY(batch->room > MOST_ROOM_KEPT))
        shrink(batch);
}

bool ext_errands_take(ext_errands *batch, ext_errands *taken)
{
    if (batch->is_taken)
        return false;
    *taken = (ext_errands){.size = batch->size, .result_count = batch->result_count, .blocks = batch->blocks};
    swap_memory(batch, taken);
    batch->size = batch->result_count = batch->blocks = 0;
    batch->batches_taken++;
    atomic_store_explicit(&batch->is_taken, true, memory_order_relaxed);
    return true;
}

void ext_errands_run_taken(ext_errands *batch, ext_errands *taken, ext_segment *owner)
{
    ext_errands_run(taken, owner);
    atomic_store_explicit(&batch->is_taken, false, memory_order_release);
}

void ext_errands_give_back(ext_errands *batch, ext_errands *taken)
{
    if (!batch->room)
        swap_memory(batch, taken);
    ext_errands_destroy(taken);
}

void ext_errands_await_taken(const ext_errands *batch)
{
    for (unsigned turns = 0; EXT_UNLIKELY(batch->is_taken);)
        ext_spin_turn(&turns);
}

static void copy_block(const ext_segment *owner, uintptr_t remote, char *local, size_t bytes, bool put)
{
    ext_cursor cursor = {.address = remote};
    ext_cma_copy(owner, &cursor, local, bytes, put);
}

/* In rounds, so that a target is kept from its own call only briefly. */
void ext_errands_share_copy(ext_segment *owner, uintptr_t remote, char *local, size_t bytes, bool put)
{
    for (size_t done = 0; done < bytes;) {
        const size_t round = ext_min(bytes - done, SHARED_ROUND), half = round / 2;
        ext_mailbox *box = round >= LEAST_SHARED ? take_mailbox(owner->header) : NULL;
        size_t own = round;

        if (is_polled(box)) {
            share *part = (share *)box->bytes;
            *part = (share){(uintptr_t)local + done, remote + done, half, ext.segment->card.pid, 0, put};
            offer(box, 0);
            copy_block(owner, remote + done + half, local + done + half, round - half, put);
            own = await_service(box, 0) && !part->error ? 0 : half;
        }
        if (box)
            ext_spin_unlock(&box->owner);
        copy_block(owner, remote + done, local + done, own, put);
        done += round;
    }
}

/* ---- Adding ---- */

EXT_OUT_OF_LINE static void make_room(ext_errands *batch, ext_segment *owner, size_t size)
{
    if (batch->size + size > EXT_MAILBOX_SIZE || batch->result_count == MOST_RESULTS)
        run(batch, owner);
    if (batch->size + size > batch->room)
        grow(batch, batch->size + size);
}

/* An accumulate takes a system call to read, and one to write. */
EXT_INLINE size_t cost_in_blocks(ext_action action, size_t blocks)
{
    return ext_is_atomic(action) ? 2 * (blocks + BLOCKS_PER_CALL) : blocks;
}

/* Adds an errand for the buffers' bytes from `position` on. The caller fills in its target. */
EXT_INLINE errand_parts append(ext_errands *batch, ext_segment *owner, errand head, ext_span operand, ext_span result,
                               uint64_t position)
{
    const size_t size = sizeof head + target_size(&head) + operand_size(&head) + result_size(&head);
    if (EXT_UNLIKELY(batch->size + size > batch->room || batch->result_count == MOST_RESULTS))
        make_room(batch, owner, size);
    char *at = batch->bytes + batch->size;
    const errand_parts parts = parts_of(&head, at);

    *(errand *)at = head;
    if (parts.result != parts.operand)
        ext_pack(operand, position, parts.operand, ext_operand_size(head.action, head.bytes));
    batch->size += size;
    /* A scattered result passes through its own place in the batch, which is then run at once. */
    if (ext_has_result(head.action))
        batch->results[batch->result_count++] =
            (struct ext_errand_result){.to = result.layout ? parts.result : (void *)(result.address + position),
                                       .at = (uint32_t)(parts.result - batch->bytes),
                                       .bytes = head.bytes};
    return parts;
}

/* Describes as many of the target's `bytes` as one errand holds, in the shared nodes and places. Returns the number of
 * blocks. What is described beyond the errand's last whole element is never walked. */
static size_t describe(errand *head, ext_span target, uint64_t position, size_t bytes)
{
    struct ext_errand_space *to = space();
    size_t described = 0, blocks = 0;
    ext_cursor cursor;

    ext_cursor_seek(&cursor, target, position);
    for (head->node_count = 1; described < bytes && head->node_count < MOST_NODES && head->place_count < MOST_PLACES;) {
        const ext_run piece = ext_cursor_take(&cursor, bytes - described);
        ext_node *node = &to->nodes[head->node_count++];
        *node = (ext_node){.kind = EXT_RUN,
                           .offset = piece.offset,
                           .length = piece.length,
                           .count = piece.count,
                           .stride = piece.stride};
        if (piece.places) {
            node->kind = EXT_LIST;
            node->first_place = head->place_count;
            node->count = ext_min(piece.count, MOST_PLACES - head->place_count);
            memcpy(to->places + head->place_count, piece.places, node->count * sizeof(int32_t));
            head->place_count += (uint16_t)node->count;
        }
        described += node->length * node->count;
        blocks += node->count;
    }
    to->nodes[0] = (ext_node){.kind = EXT_LOOP, .items = head->node_count - 1U, .count = UINT64_MAX};
    head->bytes = (uint16_t)ext_portion(head->action, bytes, described);
    if (blocks == 1)
        head->node_count = 0;
    return blocks;
}

static void write_target(const errand *head, char *to)
{
    const struct ext_errand_space *from = space();
    const size_t node_bytes = head->node_count * sizeof(ext_node);

    if (!head->node_count) {
        *(uintptr_t *)to = (uintptr_t)from->nodes[1].offset;
        return;
    }
    memcpy(to, from->nodes, node_bytes);
    memcpy(to + node_bytes, from->places, head->place_count * sizeof(int32_t));
}

/* An operation, and the packed bytes of it that are left. */
typedef struct {
    ext_action action;
    ext_span target, operand, result;
    uint64_t position, end;
} remainder_of_op;

/* An errand that has been added. Its result passes through `result` if it is to be scattered. */
typedef struct {
    uint64_t position;
    size_t bytes;
    const char *result;
} portion;

static portion add_portion(ext_errands *batch, ext_segment *owner, remainder_of_op *op)
{
    const size_t limit = op->action.kind == EXT_FETCH ? MOST_FETCHED : MOST_BYTES;
    errand head = {.action = op->action};
    const size_t blocks =
        describe(&head, op->target, op->position, ext_portion(op->action, op->end - op->position, limit));
    const errand_parts parts = append(batch, owner, head, op->operand, op->result, op->position);

    write_target(&head, parts.target);
    batch->blocks += cost_in_blocks(op->action, blocks);
    op->position += head.bytes;
    return (portion){op->position - head.bytes, head.bytes, parts.result};
}

typedef struct {
    ext_errands own, in_box, *batch; /* which is one of those, or NULL */
    ext_mailbox *box;
    portion part;
} flight;

static void land(flight *landing, ext_segment *owner, ext_span result)
{
    if (!landing->batch)
        return;
    end_run(landing->batch, owner, landing->box);
    landing->batch = NULL;
    if (result.layout)
        ext_unpack(result, landing->part.position, landing->part.result, landing->part.bytes);
}

/* Keeps two errands on offer, so that the target works on one while this process packs or unpacks the other. */
static void stream(ext_segment *owner, remainder_of_op *op)
{
    flight flights[2] = {0};

    for (int turn = 0; op->position < op->end; turn = !turn) {
        flight *next = &flights[turn], *other = &flights[!turn];
        land(next, owner, op->result);
        ext_mailbox *box = take_mailbox(owner->header);
        if (!box) {
            land(other, owner, op->result);
            box = take_mailbox(owner->header);
        }
        next->batch = &next->own;
        if (is_polled(box) && !ext_has_result(op->action)) { /* it will be offered, so it is made in place */
            next->in_box = (ext_errands){.bytes = box->bytes, .room = EXT_MAILBOX_SIZE};
            next->batch = &next->in_box;
        }
        next->part = add_portion(next->batch, owner, op);
        next->batch->blocks *= 2; /* the target may take the other first, and a thread that wakes does both */
        next->box = begin_run(next->batch, owner->header, box);
    }
    for (flight *last = flights; last < flights + 2; last++) {
        land(last, owner, op->result);
        shrink(&last->own);
        ext_errands_destroy(&last->own);
    }
}

void ext_errands_add(ext_errands *batch, ext_segment *owner, ext_action action, ext_span target, ext_span operand,
                     ext_span result, uint64_t position, uint64_t end)
{
    remainder_of_op op = {action, target, operand, result, position, end};

    if (end - position > 2 * MOST_BYTES) {
        ext_errands_run(batch, owner);
        stream(owner, &op);
    }
    while (op.position < end) {
        const portion added = add_portion(batch, owner, &op);
        if (result.layout) {
            run(batch, owner);
            ext_unpack(result, added.position, added.result, added.bytes);
        }
    }
    if (!batch->size && batch->room > MOST_ROOM_KEPT)
        shrink(batch);
}

void ext_errands_add_block(ext_errands *batch, ext_segment *owner, ext_action action, uintptr_t address,
                           const void *operand, void *result, size_t bytes)
{
    const errand_parts parts = append(batch, owner, (errand){.action = action, .bytes = (uint16_t)bytes},
                                      (ext_span){(uintptr_t)operand, NULL}, (ext_span){(uintptr_t)result, NULL}, 0);
    *(uintptr_t *)parts.target = address;
    batch->blocks += cost_in_blocks(action, 1);
}
