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
                ext_reduce(action.op, element, &next, &value, sizeof next);                                            \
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

static void lock(ext_exclusion exclusion)
{
    if (exclusion.lock)
        ext_spin_lock(exclusion.lock);
}

static void unlock(ext_exclusion exclusion)
{
    if (exclusion.lock)
        ext_spin_unlock(exclusion.lock);
}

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
    lock(exclusion);
    ext_copy(old, target, size);
    ext_reduce(action.op, element, target, operand, size);
    unlock(exclusion);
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
    if (action.kind == EXT_FETCH)
        ext_copy(result, target, bytes);
    ext_reduce(action.op, element, target, operand, bytes);
}

static void accumulate_blocks(ext_action action, ext_cursor *target, const void *operand, void *result, size_t bytes,
                              ext_exclusion exclusion)
{
    const size_t size = ext_elements[action.element].size;
    for (size_t done = 0; done < bytes;) {
        const ext_run piece = ext_cursor_take(target, bytes - done);
        /* Only a faulty peer's layout splits an element; even then nothing outside it is touched. */
        const size_t whole = piece.length == size ? size : piece.length - piece.length % size;
        for (uint64_t i = 0; i < piece.count; i++, done += piece.length)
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
        lock(exclusion);
        accumulate_pairs(action, target, operand, result, bytes);
        unlock(exclusion);
    } else if (bytes == element->size && !target->node) {
        ext_apply_element(action, (void *)ext_cursor_take(target, bytes).offset, operand, result, exclusion);
    } else if (exclusion.lock_free && element->size <= 8) {
        accumulate_blocks(action, target, operand, result, bytes, exclusion);
    } else {
        lock(exclusion);
        accumulate_blocks(action, target, operand, result, bytes, (ext_exclusion){0});
        unlock(exclusion);
    }
}
