/* Puts, gets and accumulates on addressable memory. */
#include "data/apply.h"

#define DEFINE_ATOMIC(name, type)                                                                                      \
    static void name(ext_action action, void *target, const char *operand, void *result)                               \
    {                                                                                                                  \
        _Atomic(type) *word = target;                                                                                  \
        const ext_element *element = &ext_elements[action.element];                                                    \
        type value = 0, old;                                                                                           \
        if (action.op != EXT_NO_OP)                                                                                    \
            memcpy(&value, operand, sizeof value);                                                                     \
        if (action.op == EXT_SUM && element->is_integer) {                                                             \
            old = atomic_fetch_add_explicit(word, value, memory_order_acq_rel);                                        \
        } else if (action.op == EXT_CSWAP) {                                                                           \
            memcpy(&old, operand + sizeof old, sizeof old);                                                            \
            atomic_compare_exchange_strong_explicit(word, &old, value, memory_order_acq_rel, memory_order_acquire);    \
        } else if (action.op == EXT_REPLACE) {                                                                         \
            old = atomic_exchange_explicit(word, value, memory_order_acq_rel);                                         \
        } else {                                                                                                       \
            old = atomic_load_explicit(word, memory_order_acquire);                                                    \
            for (bool done = action.op == EXT_NO_OP; !done;) {                                                         \
                type next = old;                                                                                       \
                element->kernels[action.op]((char *)&next, (const char *)&value, sizeof next);                         \
                done = atomic_compare_exchange_weak_explicit(word, &old, next, memory_order_acq_rel,                   \
                                                             memory_order_acquire);                                    \
            }                                                                                                          \
        }                                                                                                              \
        if (action.kind == EXT_FETCH)                                                                                  \
            memcpy(result, &old, sizeof old);                                                                          \
    }

DEFINE_ATOMIC(atomic_8, uint8_t)
DEFINE_ATOMIC(atomic_16, uint16_t)
DEFINE_ATOMIC(atomic_32, uint32_t)
DEFINE_ATOMIC(atomic_64, uint64_t)

/* Programs pass one variable as operand and result of a single element, so the result is written last. */
void ext_apply_element(ext_action action, void *target, const void *operand, void *result, ext_exclusion exclusion)
{
    const ext_element *element = &ext_elements[action.element];
    const size_t size = element->size;

    if (exclusion.lock_free && size <= 8 && !((uintptr_t)target & (size - 1))) {
        if (size >= 4)
            (size == 8 ? atomic_64 : atomic_32)(action, target, operand, result);
        else
            (size == 2 ? atomic_16 : atomic_8)(action, target, operand, result);
        return;
    }
    char old[EXT_LARGEST_ELEMENT];
    ext_claim *claim = ext_exclude(&exclusion);
    ext_copy(old, target, size);
    ext_reduce(action.op, element, target, operand, size);
    ext_admit(claim);
    if (action.kind == EXT_FETCH)
        ext_copy(result, old, size);
}

static const void *advance(const void *pointer, size_t bytes)
{
    return (const void *)((uintptr_t)pointer + bytes); /* absent operands and results are NULL */
}

static void accumulate_block(ext_action action, char *target, const void *operand, void *result, size_t bytes,
                             ext_exclusion exclusion)
{
    const ext_element *element = &ext_elements[action.element];
    if (exclusion.lock_free) {
        for (size_t at = 0; at < bytes; at += element->size)
            ext_apply_element(action, target + at, advance(operand, at), (void *)advance(result, at), exclusion);
        return;
    }
    ext_accumulate_block(action, target, operand, result, bytes);
}

/* Only a faulty peer's layout, or an origin's datatype that does not match, splits an element. Even then nothing
 * outside the block is touched. */
static size_t whole_elements(const ext_element *element, size_t length)
{
    const size_t size = element->size;
    return size & (size - 1) ? length - length % size : length & ~(size - 1);
}

static void accumulate_blocks(ext_action action, ext_cursor *target, const void *operand, void *result, size_t bytes,
                              ext_exclusion exclusion)
{
    const ext_element *element = &ext_elements[action.element];
    const bool only_combines = action.kind == EXT_ACCUMULATE && action.op <= EXT_MINLOC && !exclusion.lock_free;
    const ext_kernel kernel = only_combines ? element->kernels[action.op] : NULL;

    for (size_t done = 0; done < bytes;) {
        const ext_run piece = ext_cursor_take(target, bytes - done);
        const size_t whole = whole_elements(element, piece.length);
        for (uint64_t i = 0; kernel && i < piece.count; i++, done += piece.length)
            kernel((char *)ext_run_block(&piece, i), advance(operand, done), whole);
        for (uint64_t i = 0; !kernel && i < piece.count; i++, done += piece.length)
            accumulate_block(action, (char *)ext_run_block(&piece, i), advance(operand, done),
                             (void *)advance(result, done), whole, exclusion);
    }
}

/* The parts of a padded pair lie in different blocks, so each pair is collected, combined and put back. */
static void accumulate_pairs(ext_action action, ext_cursor *target, const void *operand, void *result, size_t bytes)
{
    const size_t size = ext_elements[action.element].size;
    for (size_t done = 0; done < bytes; done += size) {
        char pair[EXT_LARGEST_ELEMENT];
        const ext_cursor start = *target;
        ext_gather(target, pair, size);
        accumulate_block(action, pair, advance(operand, done), (void *)advance(result, done), size, (ext_exclusion){0});
        if (action.op != EXT_NO_OP) {
            *target = start;
            ext_scatter(target, pair, size);
        }
    }
}

void ext_apply(ext_action action, ext_cursor *target, const void *operand, void *result, size_t bytes,
               ext_exclusion exclusion)
{
    const ext_element *element = &ext_elements[action.element];

    if (action.kind == EXT_PUT) {
        ext_scatter(target, operand, bytes);
    } else if (action.kind == EXT_GET) {
        ext_gather(target, result, bytes);
    } else if (element->size != element->extent) {
        ext_claim *claim = ext_exclude(&exclusion);
        accumulate_pairs(action, target, operand, result, bytes);
        ext_admit(claim);
    } else if (bytes == element->size && !target->node) {
        ext_apply_element(action, (void *)ext_cursor_take(target, bytes).offset, operand, result, exclusion);
    } else if (exclusion.lock_free && element->size <= 8) {
        accumulate_blocks(action, target, operand, result, bytes, exclusion);
    } else {
        ext_claim *claim = ext_exclude(&exclusion);
        accumulate_blocks(action, target, operand, result, bytes, (ext_exclusion){0});
        ext_admit(claim);
    }
}

/* ---- Between two layouts ---- */

static void accumulate_runs(ext_action action, const ext_run *target, const ext_run *operand, const ext_run *result,
                            const ext_exclusion *exclusion)
{
    const ext_kernel kernel = action.op <= EXT_MINLOC ? ext_elements[action.element].kernels[action.op] : NULL;
    uintptr_t there = (uintptr_t)target->offset, here = (uintptr_t)operand->offset;
    const size_t length = target->length;
    ext_claim *claim = ext_exclude(exclusion);

    if (action.kind == EXT_FETCH)
        ext_copy_runs(result, target);
    if (action.op == EXT_REPLACE)
        ext_copy_runs(target, operand);
    for (uint64_t left = kernel ? target->count : 0; left; left--) {
        kernel((char *)there, (const char *)here, length);
        there += (uint64_t)target->stride;
        here += (uint64_t)operand->stride;
    }
    ext_admit(claim);
}

static ext_run part_of(const ext_run *run, uint64_t first, uint64_t most)
{
    return (ext_run){(int64_t)ext_run_block(run, first), run->length, ext_min(run->count - first, most), run->stride,
                     NULL};
}

bool ext_accumulate_runs(ext_action action, const ext_run *target, const ext_run *operand, const ext_run *result,
                         const ext_exclusion *exclusion)
{
    const ext_element *element = &ext_elements[action.element];
    const size_t length = target->length;

    if (element->size != element->extent || whole_elements(element, length) != length || length > EXT_MOST_LOCKED)
        return false;
    if (length * target->count <= EXT_MOST_LOCKED) {
        accumulate_runs(action, target, operand, result, exclusion);
        return true;
    }
    for (uint64_t first = 0, most = EXT_MOST_LOCKED / length; first < target->count; first += most) {
        const ext_run parts[] = {part_of(target, first, most), part_of(operand, first, most),
                                 part_of(result, first, most)};
        accumulate_runs(action, &parts[0], &parts[1], &parts[2], exclusion);
    }
    return true;
}

/* Applies an action to blocks of one length, as long as the target's are as long. Returns how many it has done. */
static uint64_t apply_alike(ext_action action, ext_cursor *target, const ext_run *own)
{
    const ext_element *element = &ext_elements[action.element];
    const ext_kernel kernel = action.kind == EXT_ACCUMULATE ? element->kernels[action.op] : NULL;
    const size_t length = kernel ? whole_elements(element, own->length) : own->length;
    uint64_t done = 0;

    while (done < own->count && target->node && target->node->length == own->length && !target->within) {
        const ext_run piece = ext_cursor_take(target, (own->count - done) * own->length);
        if (kernel && !piece.places && !own->places) { /* the rows of two tiles */
            uintptr_t there = (uintptr_t)piece.offset, here = ext_run_block(own, done);
            for (uint64_t left = piece.count; left;
                 left--, there += (uint64_t)piece.stride, here += (uint64_t)own->stride)
                kernel((char *)there, (const char *)here, length);
            done += piece.count;
            continue;
        }
        for (uint64_t i = 0; i < piece.count; i++) {
            char *there = (char *)ext_run_block(&piece, i), *here = (char *)ext_run_block(own, done++);
            if (kernel)
                kernel(there, here, length);
            else
                ext_copy(action.kind == EXT_PUT ? there : here, action.kind == EXT_PUT ? here : there, length);
        }
    }
    return done;
}

void ext_apply_between(ext_action action, ext_cursor *target, ext_cursor *origin, size_t bytes, ext_exclusion exclusion)
{
    ext_claim *claim = ext_is_atomic(action) ? ext_exclude(&exclusion) : NULL;

    if (action.op == EXT_REPLACE) /* under the lock it is a copy, and then the datatypes need not match */
        action = (ext_action){.kind = EXT_PUT};
    for (size_t done = 0; done < bytes;) {
        const ext_run own = ext_cursor_take(origin, bytes - done);
        for (uint64_t i = apply_alike(action, target, &own); i < own.count; i++) {
            void *block = (void *)ext_run_block(&own, i);
            ext_apply(action, target, block, block, own.length, (ext_exclusion){0});
        }
        done += own.length * own.count;
    }
    ext_admit(claim);
}
