/* The mailbox protocol. An origin takes the mailbox's `owner` lock, copies its batch in and sets OFFERED. Whoever
 * moves the state on from there runs the batch: the target (to TAKEN, and DONE with the results in place) or, after a
 * short wait, the origin (to WITHDRAWN). The target's next poll clears WITHDRAWN; until then origins offer only costly
 * batches. For those they wake the target's progress thread or, if it has none, leave word that it should start one. */
#include "transport/shm/mailbox.h"

#include "base/settings.h"
#include "transport/shm/ring.h"

#include <errno.h>

enum { IDLE = 0, OFFERED = 1, TAKEN = 2, DONE = 4, WITHDRAWN = 8 };

enum {
    LEAST_SHARED = 128 * 1024,
    PATIENCE_NS = 3000, /* about one system call */
    PATIENCE_PER_BLOCK_NS = 200,
    MOST_PATIENCE_NS = 500000,
    COSTLY = 128 /* blocks, which take longer by cross-memory attach than a thread takes to wake */
};

/* What a mailbox holds in place of a batch when its size is 0: a part of a large copy. */
typedef struct {
    uintptr_t origin, target;
    uint64_t bytes;
    int32_t pid, error;
    bool put;
} share;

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

/* An origin orders its batches by waiting for each, even if they pass through different mailboxes and different threads
 * serve them. The sanitizer cannot see that order, which goes through another process. Batches that overlap in time
 * still count as unordered. */
static void show_order_to_sanitizer(void)
{
#ifdef __SANITIZE_THREAD__
    static atomic_uint turns;
    turns++;
#endif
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
            show_order_to_sanitizer();
            if (box->size)
                run_here(box->bytes, box->size);
            else
                part->error = ext_settings.cma
                                  ? ext_cma_try(part->pid, part->origin, (void *)part->target, part->bytes, !part->put)
                                  : EPERM;
            show_order_to_sanitizer();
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

bool ext_errands_are_served(ext_segment *owner)
{
    if (!atomic_load_explicit(&owner->was_absent, memory_order_relaxed))
        return true; /* a look at the mailboxes would take their cache lines from it */
    for (int i = 0; i < EXT_MAILBOXES; i++)
        if (!is_polled(&owner->header->mailboxes[i]))
            return false;
    atomic_store_explicit(&owner->was_absent, false, memory_order_relaxed);
    return true;
}

bool ext_mailbox_is_offered(ext_mailbox *box)
{
    return box && atomic_load_explicit(&box->state, memory_order_relaxed) == OFFERED;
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

ext_mailbox *ext_mailbox_take(ext_header *header, int first)
{
    for (int i = first; i < EXT_MAILBOXES; i++)
        if (ext_spin_try(&header->mailboxes[i].owner))
            return &header->mailboxes[i];
    return NULL;
}

void ext_mailbox_give(ext_mailbox *box)
{
    if (box)
        ext_spin_unlock(&box->owner);
}

static void deliver_results(const ext_errands *batch, const char *from)
{
    for (const struct ext_errand_result *result = batch->results; result < batch->results + batch->result_count;
         result++)
        if (result->to != from + result->at)
            ext_copy(result->to, from + result->at, result->bytes);
}

ext_mailbox *ext_mailbox_offer(const ext_errands *batch, ext_header *owner, ext_mailbox *box)
{
    if (!box || (!is_polled(box) && batch->blocks < COSTLY))
        return NULL;
    if (batch->bytes != box->bytes)
        copy_in(batch, box);
    offer(box, batch->size);
    if (batch->blocks >= COSTLY && owner->has_progress_thread)
        ext_ring_wake(owner);
    return box;
}

void ext_mailbox_finish(ext_errands *batch, ext_segment *owner, ext_mailbox *box)
{
    if (box && await_service(box, ext_min(PATIENCE_NS + batch->blocks * PATIENCE_PER_BLOCK_NS, MOST_PATIENCE_NS))) {
        deliver_results(batch, box->bytes);
    } else {
        if (box && batch->blocks >= COSTLY)
            atomic_store_explicit(&owner->header->wants_progress_thread, true, memory_order_relaxed);
        atomic_store_explicit(&owner->was_absent, true, memory_order_relaxed);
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

void ext_mailbox_share_copy(ext_segment *owner, uintptr_t remote, char *local, size_t bytes, bool put)
{
    const size_t half = bytes / 2;
    ext_mailbox *box = bytes >= LEAST_SHARED ? ext_mailbox_take(owner->header, 0) : NULL;
    size_t own = bytes;

    if (is_polled(box)) {
        share *part = (share *)box->bytes;
        *part = (share){(uintptr_t)local, remote, half, ext.segment->card.pid, 0, put};
        offer(box, 0);
        copy_block(owner, remote + half, local + half, bytes - half, put);
        own = await_service(box, 0) && !part->error ? 0 : half;
    }
    ext_mailbox_give(box);
    copy_block(owner, remote, local, own, put);
}
