/* The sequential model: what an operation does to memory, and what it fetches. */
#include "model.h"

#include <string.h>

#include "scratch.h"

bool call_fetches(enum call call)
{
    return call != CALL_PUT && call != CALL_ACCUMULATE;
}

const uint8_t *model_transfer(const struct transfer *transfer, uint8_t *slots)
{
    const struct layout *layout = &transfer->target;
    const size_t size = layout_size(layout);
    uint8_t *before = scratch(size);
    layout_pack(layout, before, slots);
    if (transfer->op == OP_CSWAP) {
        if (memcmp(before, transfer->compare, size) == 0)
            layout_unpack(layout, slots, transfer->operand);
    } else if (transfer->op != OP_NO_OP) {
        uint8_t *after = scratch_copy(before, size);
        element_reduce(&elements[layout->element], transfer->op, after, transfer->operand, layout->count);
        layout_unpack(layout, slots, after);
    }
    return before;
}

void model_increment(void *words, int size)
{
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((uint64_t *)words)[i]++;
}

uint64_t model_race_digest(const struct transfer *transfer, const uint8_t *fetched)
{
    const int extent = elements[transfer->target.element].extent;
    uint64_t digest = 0;
    for (int i = 0; i < transfer->target.count; i++, fetched += extent) {
        uint64_t value = 0;
        memcpy(&value, fetched, extent);
        digest += mix(value + mix((uint64_t)transfer->race << 32 | (uint64_t)i));
    }
    return digest;
}
