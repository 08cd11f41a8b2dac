/* Choosing and filling slots. */
#include "transport/slots.h"

#include "base/report.h"

#include <stdlib.h>

static ext_layout **reach(ext_slots **slots, unsigned slot)
{
    const unsigned old = *slots ? (*slots)->count : 0;

    if (slot >= old) {
        const size_t count = ext_min(2 * slot + 2, EXT_LAYOUT_SLOTS);
        *slots = ext_realloc(*slots, sizeof(ext_slots) + count * sizeof(ext_layout *));
        memset((*slots)->at + old, 0, (count - old) * sizeof(ext_layout *));
        (*slots)->count = (uint16_t)count;
        (*slots)->victim = 0;
    }
    return &(*slots)->at[slot];
}

static bool is_orphan(const ext_layout *layout)
{
    return layout && atomic_load_explicit(&layout->orphaned, memory_order_relaxed);
}

/* The first slot that is of no more use, so that short-lived datatypes don't make the table grow. */
static unsigned choose(ext_slots *slots)
{
    unsigned slot = 0;

    while (ext_slots_get(slots, slot) && !is_orphan(slots->at[slot]))
        slot++;
    return slot < EXT_LAYOUT_SLOTS ? slot : slots->victim++ % EXT_LAYOUT_SLOTS;
}

bool ext_slots_find(const ext_slots *slots, const ext_layout *layout, unsigned *slot)
{
    for (*slot = 0; slots && *slot < slots->count; ++*slot)
        if (slots->at[*slot] == layout)
            return true;
    return false;
}

unsigned ext_slots_assign(ext_slots **slots, ext_layout *layout)
{
    const unsigned slot = choose(*slots);
    ext_layout **place = reach(slots, slot);

    ext_layout_release(*place);
    ext_layout_retain(layout);
    *place = layout;
    return slot;
}

bool ext_slots_drop_orphan(ext_slots *slots, unsigned *slot)
{
    for (; slots && *slot < slots->count; ++*slot) {
        ext_layout **place = &slots->at[*slot];
        if (is_orphan(*place) && ext_layout_is_large(*place)) {
            ext_layout_release(*place);
            *place = NULL;
            return true;
        }
    }
    return false;
}

bool ext_slots_receive(ext_slots **slots, const ext_message *message)
{
    const ext_record *head = &message->head;
    ext_layout **place = reach(slots, head->value);

    if (head->flags & EXT_FIRST) {
        ext_layout_release(*place);
        *place = head->data_size ? ext_layout_new(message->body.extent, head->data_size) : NULL;
        if (!*place)
            return true;
    }
    if (!*place || (*place)->root)
        return false;
    *place = ext_layout_append(*place, message->data, head->data_size);
    return !(head->flags & EXT_LAST) || ext_layout_seal(*place);
}

void ext_slots_destroy(ext_slots *slots)
{
    for (unsigned slot = 0; slots && slot < slots->count; slot++)
        ext_layout_release(slots->at[slot]);
    free(slots);
}
