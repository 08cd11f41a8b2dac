/* Collecting errands in batches. */
#include "transport/shm/mailbox.h"

#include <stdlib.h>

enum {
    LEAST_ROOM = 256,
    MOST_ROOM_KEPT = 1024, /* by a batch that is empty */
    MOST_RESULTS = 128,
    BLOCKS_PER_CALL = 3 /* what a system call costs */
};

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

static void free_memory(ext_errands *batch)
{
    free(batch->bytes);
    free(batch->results);
    batch->bytes = NULL;
    batch->results = NULL;
    batch->room = batch->size = batch->result_count = batch->blocks = 0;
}

/* Of the memory of batches that have run, only the largest stays. */
static void shrink(ext_errands *batch)
{
    ext_errands *spare = &space()->spare;

    if (batch->room > spare->room)
        swap_memory(batch, spare);
    if (batch->room > MOST_ROOM_KEPT)
        free_memory(batch);
}

void ext_errands_destroy(ext_errands *batch)
{
    free_memory(batch);
    free(batch->flights);
    batch->flights = NULL;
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

static void run(ext_errands *batch, ext_segment *owner)
{
    ext_flights_land(batch, owner);

    const size_t size = batch->size;
    const uint64_t began = batch->timed_size ? ext_now_ns() : 0;
    ext_mailbox *box = ext_mailbox_take(owner->header, 0), *offered = ext_mailbox_offer(batch, owner->header, box);

    if (!offered)
        ext_mailbox_give(box);
    ext_mailbox_finish(batch, owner, offered);
    ext_mailbox_give(offered);
    if (batch->timed_size)
        ext_choice_note(&owner->choice, batch->timed_size, false, size, ext_now_ns() - began);
    batch->timed_size = 0;
}

void ext_errands_run(ext_errands *batch, ext_segment *owner)
{
    if (batch->size)
        run(batch, owner);
    else
        ext_flights_land(batch, owner);
    if (EXT_UNLIKELY(batch->room > MOST_ROOM_KEPT))
        shrink(batch);
}

bool ext_errands_take(ext_errands *batch, ext_errands *taken)
{
    if (batch->is_taken)
        return false;
    *taken = (ext_errands){.size = batch->size,
                           .result_count = batch->result_count,
                           .blocks = batch->blocks,
                           .timed_size = batch->timed_size,
                           .flights = batch->flights};
    swap_memory(batch, taken);
    batch->size = batch->result_count = batch->blocks = batch->timed_size = 0;
    batch->flights = NULL;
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
    if (head.bytes >= EXT_LEAST_CHOSEN && head.bytes < EXT_LEAST_UNBATCHED && !head.node_count &&
        !ext_is_atomic(head.action) && !operand.layout && !result.layout)
        batch->timed_size = head.bytes;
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

portion ext_errands_add_portion(ext_errands *batch, ext_segment *owner, remainder_of_op *op, size_t most)
{
    const size_t limit = op->action.kind == EXT_FETCH ? ext_min(most, MOST_FETCHED) : most;
    errand head = {.action = op->action};
    const size_t blocks =
        describe(&head, op->target, op->position, ext_portion(op->action, op->end - op->position, limit));
    const errand_parts parts = append(batch, owner, head, op->operand, op->result, op->position);

    write_target(&head, parts.target);
    batch->blocks += cost_in_blocks(op->action, blocks);
    op->position += head.bytes;
    return (portion){op->position - head.bytes, head.bytes, parts.result};
}

/* Whether a put or get would be offered at once, rather than join the batch. */
static bool flies(ext_segment *owner, size_t bytes)
{
    return bytes >= EXT_LEAST_FLOWN && bytes < EXT_LEAST_AT_ONCE && ext_errands_are_served(owner);
}

void ext_errands_add(ext_errands *batch, ext_segment *owner, ext_action action, ext_span target, ext_span operand,
                     ext_span result, uint64_t position, uint64_t end)
{
    remainder_of_op op = {action, target, operand, result, position, end};
    const bool may_stay = !ext_is_atomic(action) && !result.layout && flies(owner, end - position);

    if (may_stay || end - position >= (result.layout ? EXT_LEAST_FLOWN : 2 * MOST_BYTES)) {
        if (batch->size)
            ext_errands_run(batch, owner);
        ext_flights_stream(batch, owner, &op, may_stay);
    }
    while (op.position < end) {
        const portion added = ext_errands_add_portion(batch, owner, &op, MOST_BYTES);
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
    if (EXT_UNLIKELY(bytes >= EXT_LEAST_FLOWN)) {
        ext_errands_add(batch, owner, action, (ext_span){address, NULL}, (ext_span){(uintptr_t)operand, NULL},
                        (ext_span){(uintptr_t)result, NULL}, 0, bytes);
        return;
    }
    const errand_parts parts = append(batch, owner, (errand){.action = action, .bytes = (uint16_t)bytes},
                                      (ext_span){(uintptr_t)operand, NULL}, (ext_span){(uintptr_t)result, NULL}, 0);
    *(uintptr_t *)parts.target = address;
    batch->blocks += cost_in_blocks(action, 1);
}
