/* Memory that lives as long as one generated program. */
#include "scratch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

struct block {
    struct block *next;
    max_align_t bytes[];
};

static _Atomic(struct block *) blocks;

void *scratch(size_t size)
{
    struct block *block = calloc(1, sizeof *block + size);
    if (!block)
        fail("out of memory");
    block->next = atomic_exchange(&blocks, block); /* only one thread is left by the release */
    return block->bytes;
}

void *scratch_copy(const void *bytes, size_t size)
{
    return memcpy(scratch(size), bytes, size);
}

void scratch_release(void)
{
    while (blocks) {
        struct block *first = blocks;
        blocks = first->next;
        free(first);
    }
}
