/* The fast path of derived datatypes at a mapped target. It makes no operation, and lets go of the guard for
 * the copy. It accumulates in one go, so it leaves large calls to the general path. */
#include "origin/paths.h"

#include "base/guard.h"
#include "data/datatype.h"

enum { MOST_BYTES = 128 * 1024 };

/* Whether the buffer is one instance of an indexed type that is best copied from its description. */
static bool is_list(const ext_buffer *buffer, uint64_t bytes)
{
    return ext_datatype_is_list(buffer->type) && buffer->count == 1 && buffer->type->super.size == bytes;
}

static ext_layout *layout_of(const ext_buffer *buffer)
{
    return ext_datatype_is_block(buffer->type, buffer->count) ? NULL : ext_layout_of(buffer->type);
}

static char *first_byte(const ext_buffer *buffer)
{
    return (char *)((uintptr_t)buffer->address + (uintptr_t)buffer->type->super.true_lb);
}

/* What is left after the list needs the layout, and so the guard. */
static bool copy_list(ompi_datatype_t *type, uintptr_t address, char *packed, bool gather)
{
    ext_leave();
    const size_t done = ext_datatype_copy_list(type, address, packed, gather), left = type->super.size - done;
    ext_enter();
    const ext_span rest = {address, left ? ext_layout_of(type) : NULL};
    if (ext_layout_overflows(rest.layout))
        return false;
    if (left && gather)
        ext_pack(rest, done, packed + done, left);
    else if (left)
        ext_unpack(rest, done, packed + done, left);
    return true;
}

/* A put or get between a list on one side and a block on the other. */
static bool copy_by_description(const ext_link *link, const ext_call *call, const ext_buffer *own, uint64_t bytes)
{
    const ext_buffer *target = &call->target;
    const opal_datatype_t *type = &target->type->super;
    const bool get = call->name == EXT_CALL_GET, list_there = is_list(target, bytes);
    const ext_buffer *block = list_there ? own : target;
    uint64_t offset;

    if (!(list_there || is_list(own, bytes)) || !ext_datatype_is_block(block->type, block->count) ||
        type->true_lb < 0 ||
        ext_check_range(&link->descriptor, call->displacement, NULL,
                        list_there ? (uint64_t)type->true_ub : (uint64_t)type->true_lb + bytes, &offset))
        return false;
    if (list_there)
        return copy_list(target->type, (uintptr_t)link->base + offset, first_byte(own), get);
    return copy_list(own->type, (uintptr_t)own->address, link->base + offset + type->true_lb, !get);
}

static bool apply_by_layouts(const ext_link *link, const ext_call *call, const ext_buffer *own, ext_action action,
                             uint64_t bytes)
{
    ext_layout *there = call->target.type->super.true_lb ? ext_layout_of(call->target.type) : layout_of(&call->target);
    ext_cursor target, origin;
    uint64_t offset;

    if (ext_layout_overflows(there) || ext_check_range(&link->descriptor, call->displacement, there, bytes, &offset))
        return false;
    const ext_span span = {(uintptr_t)link->base + offset, there};
    const ext_exclusion exclusion = ext_link_exclusion(link, action, span, bytes);
    ext_layout_retain(there);
    ext_layout *here = layout_of(own);
    const bool possible = !here || (!ext_layout_overflows(here) && ext_applies_between(action, here, exclusion));
    ext_layout_retain(here);
    ext_leave();
    ext_cursor_seek(&target, span, 0);
    if (!here) {
        ext_apply(action, &target, first_byte(own), first_byte(own), bytes, exclusion);
    } else if (possible) {
        ext_cursor_seek(&origin, (ext_span){(uintptr_t)own->address, here}, 0);
        ext_apply_between(action, &target, &origin, bytes, exclusion);
    }
    ext_enter();
    ext_layout_release(here);
    ext_layout_release(there);
    return possible;
}

bool ext_perform_derived(const ext_link *link, const ext_call *call, ext_action action, uint64_t bytes)
{
    const ext_buffer *own = call->name == EXT_CALL_GET ? &call->result : &call->operand;

    if (action.kind == EXT_FETCH || bytes > MOST_BYTES || call->counter != EXT_NO_COUNTER ||
        !((!ext_is_atomic(action) && copy_by_description(link, call, own, bytes)) ||
          apply_by_layouts(link, call, own, action, bytes)))
        return false;
    ext_count_op(EXT_LOAD_STORE, bytes);
    return true;
}
