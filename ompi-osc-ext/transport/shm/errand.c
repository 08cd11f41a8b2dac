/* The mailbox protocol. An origin takes the mailbox's `owner` lock, copies its batch in and sets OFFERED. Whoever
 * moves the state on from there runs the batch: the target (to TAKEN, and DONE with the results in place) or, after a
 * short wait, the origin (to WITHDRAWN). The target's next poll clears WITHDRAWN; until then origins offer only long
 * batches. */
#include "transport/shm/errand.h"

#include "base/report.h"
#include "base/settings.h"
#include "transport/shm/cma.h"

#include <errno.h>
#include <stdlib.h>

enum { IDLE = 0, OFFERED = 1, TAKEN = 2, DONE = 4, WITHDRAWN = 8 };

enum {
    MOST_RUNS = 256,
    MOST_BYTES = 24 * 1024,
    MOST_RESULTS = 128,
    LEAST_SHARED = 128 * 1024,
    SHARED_ROUND = 2 * 1024 * 1024,
    FIRST_LINE = 64 - 8, /* the bytes that share the polled cache line */
    PATIENCE_NS = 3000,  /* about one system call */
    PATIENCE_PER_BLOCK_NS = 200,
    MOST_PATIENCE_NS = 500000,
    MANY_BLOCKS = 32
};

/* Followed by its runs, its operand and room for its result, each padded to 8. One word's errand fills one line. */
typedef struct {
    ext_action action;
    uint16_t run_count, bytes;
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

typedef struct {
    ext_run *runs;
    char *operand, *result, *end;
} errand_parts;

EXT_INLINE errand_parts parts_of(const errand *head, char *at)
{
    errand_parts parts = {.runs = (ext_run *)(at + sizeof *head)};
    parts.operand = (char *)(parts.runs + head->run_count);
    parts.result = parts.operand + ext_round_up(ext_operand_size(head->action, head->bytes), 8);
    parts.end = parts.result + (ext_has_result(head->action) ? ext_round_up(head->bytes, 8) : 0);
    return parts;
}

static void run_here(char *bytes, size_t size)
{
    const ext_exclusion exclusion = {.lock = &ext.segment->header->accumulate_lock};
    for (char *at = bytes; at < bytes + size;) {
        const errand *head = (const errand *)at;
        const errand_parts parts = parts_of(head, at);
        ext_cursor target;
        if (head->run_count == 1 && parts.runs->count == 1)
            ext_cursor_seek(&target, (ext_span){(uintptr_t)parts.runs->offset, NULL}, 0);
        else
            ext_cursor_over(&target, parts.runs, head->run_count);
        ext_apply(head->action, &target, parts.operand, parts.result, head->bytes, exclusion);
        at = parts.end;
    }
}

static void copy_by_cma(const ext_segment *owner, const errand *head, const ext_run *runs, void *packed, bool write)
{
    ext_cursor target;
    ext_cursor_over(&target, runs, head->run_count);
    ext_cma_copy(owner, &target, packed, head->bytes, write);
}

static void accumulate_by_cma(const ext_segment *owner, const errand *head, errand_parts parts)
{
    _Alignas(max_align_t) char values[MOST_BYTES];
    ext_cursor copy = {.address = (uintptr_t)values};

    ext_spin_lock(&owner->header->accumulate_lock);
    copy_by_cma(owner, head, parts.runs, values, false);
    ext_apply(head->action, &copy, parts.operand, parts.result, head->bytes, (ext_exclusion){0});
    if (head->action.kind != EXT_FETCH || memcmp(values, parts.result, head->bytes) != 0)
        copy_by_cma(owner, head, parts.runs, values, true);
    ext_spin_unlock(&owner->header->accumulate_lock);
}

static void run_by_cma(ext_errands *batch, const ext_segment *owner)
{
    for (char *at = batch->bytes; at < batch->bytes + batch->size;) {
        const errand *head = (const errand *)at;
        const errand_parts parts = parts_of(head, at);
        if (ext_is_atomic(head->action))
            accumulate_by_cma(owner, head, parts);
        else if (head->action.kind == EXT_PUT)
            copy_by_cma(owner, head, parts.runs, parts.operand, true);
        else
            copy_by_cma(owner, head, parts.runs, parts.result, false);
        if (ext_errands_offered()) /* or two busy origins would keep each other on system calls */
            ext_errands_serve();
        at = parts.end;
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
    ext.statistics.messages++;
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

static bool have_served(const ext_errands *batch, ext_mailbox *box)
{
    if (batch->size > FIRST_LINE)
        memcpy(box->bytes + FIRST_LINE, batch->bytes + FIRST_LINE, batch->size - FIRST_LINE);
    memcpy(box->bytes, batch->bytes, FIRST_LINE);
    offer(box, batch->size);
    return await_service(box, ext_min(PATIENCE_NS + batch->blocks * PATIENCE_PER_BLOCK_NS, MOST_PATIENCE_NS));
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

void ext_errands_run(ext_errands *batch, ext_segment *owner)
{
    if (!batch->size)
        return;
    ext_mailbox *box = take_mailbox(owner->header);
    const bool served = box && (is_polled(box) || batch->blocks >= MANY_BLOCKS) && have_served(batch, box);
    if (served)
        deliver_results(batch, box->bytes);
    if (box)
        ext_spin_unlock(&box->owner);
    if (!served) {
        run_by_cma(batch, owner);
        deliver_results(batch, batch->bytes);
    }
    batch->size = batch->result_count = batch->blocks = 0;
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

/* Lists the runs of as many of `bytes` as one errand holds, and returns how many bytes that is. */
static size_t list_runs(errand *head, ext_run *runs, ext_span target, uint64_t position, size_t bytes)
{
    ext_cursor cursor;
    size_t listed = 0;

    ext_cursor_seek(&cursor, target, position);
    for (head->run_count = 0; listed < bytes && head->run_count < MOST_RUNS; head->run_count++) {
        const ext_run piece = ext_cursor_take(&cursor, bytes - listed);
        runs[head->run_count] = piece;
        listed += piece.length * piece.count;
    }
    return listed;
}

/* Adds an errand for the buffers' bytes from `position` on. */
EXT_INLINE void append(ext_errands *batch, ext_segment *owner, errand head, const ext_run *runs, ext_span operand,
                       ext_span result, uint64_t position)
{
    if (EXT_UNLIKELY(!batch->bytes)) {
        batch->bytes = memset(ext_alloc(EXT_MAILBOX_SIZE), 0, FIRST_LINE); /* most of it is seldom touched */
        batch->results = ext_alloc(MOST_RESULTS * sizeof *batch->results);
    }
    const size_t size = (size_t)(parts_of(&head, batch->bytes).end - batch->bytes);
    if (batch->size + size > EXT_MAILBOX_SIZE || batch->result_count == MOST_RESULTS)
        ext_errands_run(batch, owner);
    char *at = batch->bytes + batch->size;
    const errand_parts parts = parts_of(&head, at);
    *(errand *)at = head;
    for (size_t i = 0; i < head.run_count; i++) {
        parts.runs[i] = runs[i];
        batch->blocks += runs[i].count;
    }
    if (parts.result != parts.operand)
        ext_pack(operand, position, parts.operand, ext_operand_size(head.action, head.bytes));
    batch->size += size;
    if (!ext_has_result(head.action))
        return;

    /* A scattered result passes through its own place in the batch. */
    batch->results[batch->result_count++] =
        (struct ext_errand_result){.to = result.layout ? parts.result : (void *)(result.address + position),
                                   .at = (uint32_t)(parts.result - batch->bytes),
                                   .bytes = head.bytes};
    if (result.layout) {
        ext_errands_run(batch, owner);
        ext_unpack(result, position, parts.result, head.bytes);
    }
}

void ext_errands_add(ext_errands *batch, ext_segment *owner, ext_action action, ext_span target, ext_span operand,
                     ext_span result, uint64_t bytes)
{
    for (uint64_t position = 0; position < bytes;) {
        ext_run runs[MOST_RUNS];
        errand head = {.action = action};
        const size_t wanted = ext_portion(action, bytes - position, MOST_BYTES);
        /* Runs beyond the portion, if it ends before them, are never walked. */
        head.bytes = (uint16_t)ext_portion(action, wanted, list_runs(&head, runs, target, position, wanted));
        append(batch, owner, head, runs, operand, result, position);
        position += head.bytes;
    }
}

void ext_errands_add_block(ext_errands *batch, ext_segment *owner, ext_action action, uintptr_t address,
                           const void *operand, void *result, size_t bytes)
{
    append(batch, owner, (errand){action, 1, (uint16_t)bytes}, &(ext_run){(int64_t)address, bytes, 1, 0},
           (ext_span){(uintptr_t)operand, NULL}, (ext_span){(uintptr_t)result, NULL}, 0);
}

void ext_errands_destroy(ext_errands *batch)
{
    free(batch->bytes);
    free(batch->results);
    *batch = (ext_errands){0};
}
