/* Operations that the origin carries out itself, on its own host. */
#include "origin/paths.h"

#include "base/guard.h"
#include "base/settings.h"

#include <stdlib.h>

enum {
    BOUNCE = 1024, /* scattered data passes through the stack */
    BULK_BLOCK = 8 * 1024,
    STAGED = 256 * 1024 /* of a device's buffer at a time */
};

void ext_accumulate_mapped(const ext_link *link, ext_action action, char *target, const char *operand, char *result,
                           size_t bytes)
{
    ext_cursor cursor = {.address = (uintptr_t)target};
    for (size_t done = 0, portion; done < bytes; done += portion) {
        portion = ext_portion(action, bytes - done, EXT_MOST_LOCKED);
        ext_apply(action, &cursor, (const void *)((uintptr_t)operand + done), (void *)((uintptr_t)result + done),
                  portion, ext_link_exclusion(link, action, (ext_span){cursor.address, NULL}, portion));
    }
}

/* For buffers on a device. The target is mapped, unless it has an `owner`. */
static void stage(const ext_op *op, ext_span target, ext_segment *owner, ext_exclusion exclusion)
{
    const ext_action action = op->action;
    const size_t most = ext_portion(action, op->bytes, STAGED);
    char *result = ext_alloc(most + ext_operand_size(action, most)), *operand = result + most;
    ext_errands errands = {0};
    ext_cursor cursor;

    ext_cursor_seek(&cursor, target, 0);
    for (uint64_t done = 0, bytes; done < op->bytes; done += bytes) {
        bytes = ext_min(op->bytes - done, most);
        ext_op_read(op, op->operand, done, operand, ext_operand_size(action, bytes));
        if (owner) {
            ext_errands_add(&errands, owner, action, target, (ext_span){(uintptr_t)operand - done, NULL},
                            (ext_span){(uintptr_t)result - done, NULL}, done, done + bytes);
            ext_errands_run(&errands, owner);
        } else {
            ext_apply(action, &cursor, operand, result, bytes, exclusion);
        }
        if (ext_has_result(action))
            ext_op_write(op, done, result, bytes);
    }
    ext_errands_destroy(&errands);
    free(result);
}

static void load_store(const ext_op *op, uintptr_t address, ext_exclusion exclusion)
{
    const ext_action action = op->action;
    const bool bounces = op->operand.layout || op->result.layout;
    const size_t limit = bounces ? BOUNCE : ext_is_atomic(action) ? EXT_MOST_LOCKED : SIZE_MAX;
    ext_cursor target, operand, result;

    if (EXT_UNLIKELY(op->on_device)) {
        stage(op, (ext_span){address, op->layout}, NULL, exclusion);
        return;
    }
    if (bounces && !op->layout && !ext_is_atomic(action)) {
        if (action.kind == EXT_PUT)
            ext_pack(op->operand, 0, (void *)address, op->bytes);
        else
            ext_unpack(op->result, 0, (const void *)address, op->bytes);
        return;
    }
    ext_cursor_seek(&target, (ext_span){address, op->layout}, 0);
    ext_cursor_seek(&operand, op->operand, 0);
    ext_cursor_seek(&result, op->result, 0);
    if (bounces &&
        ext_applies_between(action, action.kind == EXT_GET ? op->result.layout : op->operand.layout, exclusion)) {
        for (uint64_t done = 0, bytes; done < op->bytes; done += bytes) {
            bytes = ext_portion(action, op->bytes - done, EXT_MOST_LOCKED);
            ext_apply_between(action, &target, action.kind == EXT_GET ? &result : &operand, bytes, exclusion);
        }
        return;
    }
    for (uint64_t done = 0; done < op->bytes;) {
        _Alignas(EXT_CACHE_LINE) char packed_operand[BOUNCE], packed_result[BOUNCE];
        const size_t bytes = ext_portion(action, op->bytes - done, limit);
        if (op->operand.layout)
            ext_gather(&operand, packed_operand, bytes);
        ext_apply(action, &target, op->operand.layout ? packed_operand : (const void *)(op->operand.address + done),
                  op->result.layout ? packed_result : (void *)(op->result.address + done), bytes, exclusion);
        if (op->result.layout)
            ext_scatter(&result, packed_result, bytes);
        done += bytes;
    }
}

/* Other threads go on during a copy. For a queued operation that takes some care, which only a long one is worth. */
static bool begin_copy(const ext_op *op)
{
    if (!op->in_call) {
        if (op->bytes < EXT_BULK || !opal_using_threads())
            return false;
        ext_work *work = ext_link_work(op->link);
        work->copying = true;
        work->transfers++;
        ext.traffic->copies++;
    }
    ext_leave();
    return true;
}

static void end_copy(const ext_op *op, bool has_left)
{
    if (!has_left)
        return;
    ext_enter();
    if (!op->in_call) {
        ext_work *work = ext_link_work(op->link);
        work->copying = false;
        work->transfers--;
    }
}

static void report_copy(const ext_op *op, uintptr_t address, enum ext_moment moment)
{
    const ext_visit visit = {ext.self,  op->action, {address, op->layout},        0,
                             op->bytes, op->bytes,  op->counter != EXT_NO_COUNTER};

    if (op->link->peer == ext.self)
        EXT_REPORT(visit, op->link->window, &visit, moment);
    if (ext_has_result(op->action))
        EXT_REPORT(result, op, 0, op->bytes, moment);
}

/* The checker keeps the guard, so that nothing comes between its two moments. */
void ext_op_load_store(ext_op *op, uintptr_t address)
{
    const ext_exclusion exclusion =
        ext_link_exclusion(op->link, op->action, (ext_span){address, op->layout}, op->bytes);
    ext_view *view = ext_view_retain(op->link->memory_view); /* the link may move on to another attached region */

    ext_op_takes(op, EXT_LOAD_STORE);
    if (EXT_UNLIKELY(ext_settings.check)) {
        report_copy(op, address, EXT_ENTERING);
        load_store(op, address, exclusion);
        report_copy(op, address, EXT_LEAVING);
    } else {
        const bool has_left = begin_copy(op);
        load_store(op, address, exclusion);
        end_copy(op, has_left);
    }
    ext_view_release(&view);
}

bool ext_op_is_bulk(const ext_op *op)
{
    return !ext_is_atomic(op->action) && !op->operand.layout && !op->result.layout &&
           ext_layout_coarse(op->layout, BULK_BLOCK);
}

static bool is_copied_at_once(const ext_op *op, ext_segment *owner)
{
    return ext_op_is_bulk(op) && !op->on_device &&
           (op->bytes >= EXT_LEAST_AT_ONCE || ext_choice_is_cma(&owner->choice, op->bytes) ||
            (op->bytes >= EXT_LEAST_UNBATCHED && (op->layout || !ext_errands_are_served(owner))));
}

static void note_errands(ext_link *link)
{
    ext_link_work(link)->has_errands = true;
    ext_channel_note_errands(link->peer);
}

void ext_link_add_errand(ext_link *link, ext_action action, uintptr_t address, const void *operand, void *result,
                         size_t bytes)
{
    ext_count_op(EXT_CMA, bytes);
    ext_errands_add_block(&link->peer->errands, link->peer->segment, action, address, operand, result, bytes);
    note_errands(link);
}

static void copy_in_bulk(const ext_op *op, ext_segment *owner, uintptr_t address)
{
    ext_errands_copy(owner, op->action, (ext_span){address, op->layout},
                     op->action.kind == EXT_PUT ? op->operand : op->result, op->bytes);
}

/* In a batch that no other thread can add to. */
static void run_by_itself(const ext_op *op, ext_segment *owner, uintptr_t address)
{
    ext_errands own = {0};

    if (op->on_device) {
        stage(op, (ext_span){address, op->layout}, owner, (ext_exclusion){0});
        return;
    }
    ext_errands_add(&own, owner, op->action, (ext_span){address, op->layout}, op->operand, op->result, 0, op->bytes);
    ext_errands_run(&own, owner);
    ext_errands_destroy(&own);
}

void ext_op_by_cma(ext_op *op, uintptr_t address)
{
    ext_link *link = op->link;
    ext_peer *peer = link->peer;
    const bool bulk = is_copied_at_once(op, peer->segment);

    ext_op_takes(op, EXT_CMA);
    if (bulk || op->on_device || (op->bytes >= EXT_BULK && !ext_op_is_bulk(op) && opal_using_threads())) {
        if (ext_is_atomic(op->action))
            ext_link_run_errands(link);
        else if (!ext_errands_are_done(&peer->errands)) /* see launch() in transport/shm/flight.c */
            ext_errands_run(&peer->errands, peer->segment);
        const bool has_left = begin_copy(op);
        (bulk ? copy_in_bulk : run_by_itself)(op, peer->segment, address);
        end_copy(op, has_left);
        return;
    }
    ext_errands_add(&peer->errands, peer->segment, op->action, (ext_span){address, op->layout}, op->operand, op->result,
                    0, op->bytes);
    note_errands(link);
    if (op->has_request && ext_has_result(op->action))
        ext_link_run_errands(link);
}

void ext_link_run_errands(ext_link *link)
{
    if (!link->work->has_errands)
        return;
    ext_errands_run(&link->peer->errands, link->peer->segment);
    ext_link_work(link)->has_errands = false;
}

void ext_link_run_errands_aside(ext_link *link)
{
    ext_peer *peer = link->peer;
    ext_errands taken;

    if (!opal_using_threads()) {
        ext_link_run_errands(link);
        return;
    }
    while (link->work->has_errands && !ext_errands_take(&peer->errands, &taken)) {
        ext_leave();
        ext_errands_await_taken(&peer->errands);
        ext_enter();
    }
    if (!link->work->has_errands)
        return;
    const uint32_t batches = peer->errands.batches_taken;
    ext_leave();
    ext_errands_run_taken(&peer->errands, &taken, peer->segment);
    ext_enter();
    /* Errands that others have added since may be this link's. */
    if (link->work->has_errands && ext_errands_are_done(&peer->errands) && peer->errands.batches_taken == batches)
        ext_link_work(link)->has_errands = false;
    ext_errands_give_back(&peer->errands, &taken);
}
