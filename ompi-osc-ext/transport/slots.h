/* An origin sends a layout once, and names it afterwards by the slot that it has at the target. Both keep a table of
 * the slots, which grows with the number in use. NULL is an empty table. */
#ifndef EXT_TRANSPORT_SLOTS_H
#define EXT_TRANSPORT_SLOTS_H

#include "transport/wire.h"

typedef struct ext_slots {
    uint16_t count;
    uint16_t victim;  /* the next to be replaced when all are in use */
    ext_layout *at[]; /* held, or NULL */
} ext_slots;

static inline ext_layout *ext_slots_get(const ext_slots *slots, unsigned slot)
{
    return slots && slot < slots->count ? slots->at[slot] : NULL;
}

/* At the origin: whether the layout has a slot, and gives one to a layout that has none. */
bool ext_slots_find(const ext_slots *slots, const ext_layout *layout, unsigned *slot);
unsigned ext_slots_assign(ext_slots **slots, ext_layout *layout);

/* At the origin: empties the next slot, from `*slot` on, with a large orphaned layout. False if there is none. */
bool ext_slots_drop_orphan(ext_slots *slots, unsigned *slot);

/* At the target: takes in a LAYOUT record. False if it is malformed. */
bool ext_slots_receive(ext_slots **slots, const ext_message *message);

void ext_slots_destroy(ext_slots *slots);

#endif
