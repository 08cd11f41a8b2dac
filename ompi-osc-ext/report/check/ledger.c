/* Granules are found by their number, plus one. */
#include "report/check/ledger.h"

#include "base/context.h"
#include "base/report.h"

#include <stdlib.h>

enum {
    MOST_MARKS = 1 << 19,
    FEW_GRANULES = 512 /* a ledger this small is spared while others take up the room, up to as many marks again */
};

typedef struct mark {
    struct mark *next;
    ext_entry *entry;
    ext_byte_set bytes;
    uint8_t phase; /* the address of an element, modulo its size */
} mark;

static void destroy(mark *old)
{
    ext_entry_drop(old->entry);
    free(old);
    ext.check.ledger--;
}

void ext_ledger_clear(ext_ledger *ledger)
{
    EXT_MAP_FOREACH (slot, &ledger->granules) {
        for (mark *old = (mark *)(uintptr_t)slot->value, *next; old; old = next) {
            next = old->next;
            destroy(old);
        }
    }
    ext_map_clear(&ledger->granules);
}

static ext_overlap overlap_of(uintptr_t address, const ext_byte_set *a, const ext_byte_set *b)
{
    ext_overlap overlap = {0};

    for (size_t i = 0; i < EXT_LENGTH(a->words); i++) {
        const uint64_t both = a->words[i] & b->words[i];
        if (!both)
            continue;
        if (!overlap.count)
            overlap.first = address + 64 * i + (size_t)__builtin_ctzll(both);
        overlap.last = address + 64 * i + 63 - (size_t)__builtin_clzll(both);
        overlap.count += (uint64_t)__builtin_popcountll(both);
    }
    return overlap;
}

/* Returns whether any byte is left. */
static bool subtract(ext_byte_set *from, const ext_byte_set *bytes)
{
    uint64_t left = 0;
    for (size_t i = 0; i < EXT_LENGTH(from->words); i++)
        left |= from->words[i] &= ~bytes->words[i];
    return left;
}

void ext_ledger_enter_granule(ext_entering *entering, uintptr_t address, const ext_byte_set *bytes, uint8_t phase)
{
    const uint64_t key = address / EXT_GRANULE + 1;
    mark *first = ext_map_pointer(&entering->ledger->granules, key);

    for (mark **at = &first, *old; (old = *at);) {
        const ext_overlap overlap =
            old->entry == entering->entry ? (ext_overlap){0} : overlap_of(address, &old->bytes, bytes);
        if (overlap.count && entering->meet(entering, old->entry, overlap, old->phase == phase) &&
            !subtract(&old->bytes, bytes)) {
            *at = old->next;
            destroy(old);
        } else {
            at = &old->next;
        }
    }
    if (!first || first->entry != entering->entry || first->phase != phase) {
        mark *added = ext_alloc(sizeof *added);
        *added = (mark){.next = first, .entry = entering->entry, .phase = phase};
        added->entry->holds++;
        ext.check.ledger++;
        first = added;
    }
    for (size_t i = 0; i < EXT_LENGTH(bytes->words); i++)
        first->bytes.words[i] |= bytes->words[i];
    ext_map_set(&entering->ledger->granules, key, (uintptr_t)first);
    if (ext.check.ledger > MOST_MARKS + (entering->ledger->granules.used < FEW_GRANULES ? MOST_MARKS : 0))
        ext_ledger_clear(entering->ledger);
}

void ext_span_visit(ext_span span, uint64_t position, uint64_t bytes,
                    void (*each)(uintptr_t start, size_t size, void *argument), void *argument)
{
    ext_cursor cursor;

    if (bytes)
        ext_cursor_seek(&cursor, span, position);
    while (bytes) {
        const ext_run run = ext_cursor_take(&cursor, bytes);
        for (uint64_t i = 0; i < run.count; i++)
            each(ext_run_block(&run, i), run.length, argument);
        bytes -= run.count * run.length;
    }
}

/* Blocks are collected for as long as they lie in one granule. */
typedef struct {
    ext_entering *entering;
    size_t element;
    uint64_t position;
    bool any;
    uintptr_t address;
    uint8_t phase;
    ext_byte_set bytes;
} collecting;

static void enter_collected(collecting *collected)
{
    if (collected->any)
        ext_ledger_enter_granule(collected->entering, collected->address, &collected->bytes, collected->phase);
    collected->any = false;
    collected->bytes = (ext_byte_set){0};
}

static void collect_block(uintptr_t start, size_t size, void *argument)
{
    collecting *collected = argument;
    const uint8_t phase = (uint8_t)((start - collected->position % collected->element) % collected->element);

    collected->position += size;
    while (size) {
        const size_t offset = start % EXT_GRANULE, bits = ext_min(size, 64 - offset % 64);
        if (start - offset != collected->address || phase != collected->phase)
            enter_collected(collected);
        collected->any = true;
        collected->address = start - offset;
        collected->phase = phase;
        collected->bytes.words[offset / 64] |= UINT64_MAX >> (64 - bits) << offset % 64;
        start += bits;
        size -= bits;
    }
}

void ext_ledger_enter(ext_entering *entering, ext_span span, uint64_t position, uint64_t bytes, size_t element)
{
    collecting collected = {.entering = entering, .element = element, .position = position};

    ext_span_visit(span, position, bytes, collect_block, &collected);
    enter_collected(&collected);
}
