/* Which accesses have touched which bytes. Memory is cut into granules, and each has a list of marks: an access, with a
 * bit for each byte. All ledgers together hold only so many marks; past that, one forgets all that it has. */
#ifndef EXT_REPORT_CHECK_LEDGER_H
#define EXT_REPORT_CHECK_LEDGER_H

#include "base/map.h"
#include "data/cursor.h"

enum { EXT_GRANULE = 256 };

typedef struct {
    uint64_t words[EXT_GRANULE / 64];
} ext_byte_set;

/* The start of what a ledger's user knows of an access. */
typedef struct ext_entry {
    size_t holds; /* one for each mark, and the user's own */
    void (*destroy)(struct ext_entry *entry);
} ext_entry;

static inline void ext_entry_drop(ext_entry *entry)
{
    if (!--entry->holds)
        entry->destroy(entry);
}

/* The bytes that two accesses share. */
typedef struct {
    uintptr_t first, last;
    uint64_t count;
} ext_overlap;

/* A zeroed ledger is empty. */
typedef struct {
    ext_map granules;
} ext_ledger;

/* An access that is being entered. `meet` is called for each earlier mark that shares bytes with it, and returns
 * whether the earlier access may be forgotten for those. They are `in_step` if their elements start at the same places.
 */
typedef struct ext_entering {
    ext_ledger *ledger;
    ext_entry *entry;
    bool (*meet)(struct ext_entering *entering, ext_entry *earlier, ext_overlap overlap, bool in_step);
} ext_entering;

/* Enters the packed bytes from `position` on. `element` is their size, or 1. */
void ext_ledger_enter(ext_entering *entering, ext_span span, uint64_t position, uint64_t bytes, size_t element);
/* Enters some bytes of the granule that starts at `address`. */
void ext_ledger_enter_granule(ext_entering *entering, uintptr_t address, const ext_byte_set *bytes, uint8_t phase);

void ext_ledger_clear(ext_ledger *ledger);

/* Calls `each` for the blocks that hold the packed bytes from `position` on. */
void ext_span_visit(ext_span span, uint64_t position, uint64_t bytes,
                    void (*each)(uintptr_t start, size_t size, void *argument), void *argument);

#endif
