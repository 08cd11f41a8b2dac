/* What an operation does to target memory that this process can load and store. Every path ends here. */
#ifndef EXT_DATA_APPLY_H
#define EXT_DATA_APPLY_H

#include "data/cursor.h"
#include "data/element.h"
#include "data/exclusion.h"

enum ext_kind { EXT_PUT, EXT_GET, EXT_ACCUMULATE, EXT_FETCH /* an accumulate that returns the old values */ };

typedef struct {
    uint8_t kind, op, element;
} ext_action;

static inline bool ext_is_atomic(ext_action action)
{
    return action.kind >= EXT_ACCUMULATE;
}

static inline bool ext_has_result(ext_action action)
{
    return action.kind == EXT_GET || action.kind == EXT_FETCH;
}

/* The size of the operand for `bytes` of target memory. */
static inline size_t ext_operand_size(ext_action action, size_t bytes)
{
    if (action.kind == EXT_GET || action.op == EXT_NO_OP)
        return 0;
    return action.op == EXT_CSWAP ? 2 * bytes : bytes;
}

/* The most of `bytes`, up to `limit`, that splits no element. */
static inline size_t ext_portion(ext_action action, uint64_t bytes, size_t limit)
{
    if (bytes <= limit)
        return bytes;
    return ext_is_atomic(action) ? limit - limit % ext_elements[action.element].size : limit;
}

/* For an operation of `bytes` > 0 whose range is checked. The span's address is the target process's own. */
EXT_INLINE ext_exclusion ext_exclusion_over(ext_accumulate_locks *locks, bool lock_free, ext_span target,
                                            uint64_t bytes)
{
    int64_t low = 0, high = (int64_t)bytes;
    if (target.layout)
        ext_layout_bounds(target.layout, bytes, &low, &high);
    return (ext_exclusion){locks, target.address + (uint64_t)low, target.address + (uint64_t)high, lock_free};
}

/* Applies an action to the cursor's next `bytes`. Operand and result are packed. */
void ext_apply(ext_action action, ext_cursor *target, const void *operand, void *result, size_t bytes,
               ext_exclusion exclusion);

/* The same with a cursor over the origin's one buffer, which saves packing it. Not for every action: see below. */
void ext_apply_between(ext_action action, ext_cursor *target, ext_cursor *origin, size_t bytes,
                       ext_exclusion exclusion);

/* Whether that can be used, and pays, for an origin's buffer with this layout. */
static inline bool ext_applies_between(ext_action action, const ext_layout *origin, ext_exclusion exclusion)
{
    enum { LEAST_BLOCK = 32 };
    const ext_element *element = &ext_elements[action.element];
    return action.kind != EXT_FETCH && ext_layout_coarse(origin, LEAST_BLOCK) &&
           (action.kind != EXT_ACCUMULATE || (!exclusion.lock_free && element->size == element->extent));
}

/* Accumulates between runs as ext_copy_runs takes them. False, and does nothing, if their blocks split elements or are
 * too long for one claim. */
bool ext_accumulate_runs(ext_action action, const ext_run *target, const ext_run *operand, const ext_run *result,
                         const ext_exclusion *exclusion);

/* Accumulates a block of elements without padding, which the caller has claimed. */
EXT_INLINE void ext_accumulate_block(ext_action action, void *target, const void *operand, void *result, size_t bytes)
{
    if (action.kind == EXT_FETCH)
        ext_copy(result, target, bytes);
    ext_reduce(action.op, &ext_elements[action.element], target, operand, bytes);
}

/* Like ext_apply, for one element without padding. */
void ext_apply_element(ext_action action, void *target, const void *operand, void *result, ext_exclusion exclusion);

#endif
