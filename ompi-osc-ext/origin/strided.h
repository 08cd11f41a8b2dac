/* The fast path of datatypes whose blocks are evenly spaced, such as vectors, tiles and contiguous types, at a mapped
 * target. It needs neither a layout nor the guard. It is inline for the same reason as origin/check.h. */
#ifndef EXT_ORIGIN_STRIDED_H
#define EXT_ORIGIN_STRIDED_H

#include "data/datatype.h"
#include "origin/check.h"
#include "origin/paths.h"

/* Cuts a run of one block like another run of as many bytes. False if their blocks differ otherwise. */
EXT_INLINE bool ext_match_runs(ext_run *one, ext_run *other)
{
    if (one->length == other->length)
        return true;
    if (one->count == 1)
        *one = (ext_run){one->offset, other->length, other->count, (int64_t)other->length, NULL};
    else if (other->count == 1)
        *other = (ext_run){other->offset, one->length, one->count, (int64_t)one->length, NULL};
    return one->length == other->length;
}

/* The offset of `*run` is an address. */
EXT_INLINE bool ext_buffer_as_run(const ext_buffer *buffer, uint64_t bytes, ext_run *run)
{
    if (buffer->count * buffer->type->super.size != bytes || !ext_datatype_as_run(buffer->type, buffer->count, run))
        return false;
    run->offset = (int64_t)((uint64_t)run->offset + (uintptr_t)buffer->address);
    return true;
}

/* For a link whose fast path to mapped memory is open. False if it declines, as it does for any mistake. */
EXT_INLINE bool ext_perform_strided(const ext_window *window, const ext_link *link, const ext_call *call)
{
    ext_run target, operand, result;
    ext_intent intent;
    uint64_t offset, reach;

    if (call->counter != EXT_NO_COUNTER || (call->request && !ext_window_passive(window)) ||
        ext_check_call(window, call, false, &intent) || !intent.bytes ||
        !ext_buffer_as_run(&call->target, intent.bytes, &target) || target.offset < 0 || target.stride < 0)
        return false;
    const ext_action action = intent.action;
    const bool has_result = call->name == EXT_CALL_GET || call->name == EXT_CALL_GET_ACCUMULATE;
    const bool has_operand = !has_result || (call->name != EXT_CALL_GET && action.op != EXT_NO_OP);

    if (__builtin_mul_overflow(target.count - 1, (uint64_t)target.stride, &reach) ||
        __builtin_add_overflow(reach, (uint64_t)target.offset + target.length, &reach) || reach > INT64_MAX ||
        ext_check_range(&link->descriptor, call->displacement, NULL, reach, &offset))
        return false;
    const uint64_t start = link->descriptor.address + offset + (uint64_t)target.offset;
    const uint64_t end = link->descriptor.address + offset + reach;

    target.offset += (int64_t)((uintptr_t)link->base + offset);
    if (!(has_operand ? ext_buffer_as_run(&call->operand, intent.bytes, &operand)
                      : ext_buffer_as_run(&call->result, intent.bytes, &operand)) ||
        !ext_match_runs(&target, &operand))
        return false;
    result = operand;
    if (has_operand && has_result &&
        (!ext_buffer_as_run(&call->result, intent.bytes, &result) || result.offset == operand.offset ||
         result.length < target.length || !ext_match_runs(&result, &operand) || operand.length != target.length))
        return false;

    if (action.kind == EXT_PUT)
        ext_copy_runs(&target, &operand);
    else if (action.kind == EXT_GET)
        ext_copy_runs(&result, &target);
    else if (link->descriptor.domain != EXT_DOMAIN_LOCK ||
             !ext_accumulate_runs(action, &target, &operand, &result,
                                  &(ext_exclusion){link->accumulate_locks, start, end, false}))
        return false;
    ext_count_op(EXT_LOAD_STORE, intent.bytes);
    if (call->request)
        *call->request = &ompi_request_empty;
    return true;
}

#endif
