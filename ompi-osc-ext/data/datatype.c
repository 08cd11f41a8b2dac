/* Open MPI describes a datatype by a row of entries, each either strided blocks of one basic type or the start or end
 * of a loop. This file translates that row, entry by entry, and remembers the result. It reads the plain description,
 * not the optimised one, whose blocks may end inside an element. */
#include "data/datatype.h"

#include "base/report.h"
#include "base/util.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SPLIT = 8,        /* a longer block takes less room as a node than as several places of a list */
    MOST_KEPT = 64 * 1024, /* bytes of each array of the draft that stay for the next one */
    SHORT_ENTRIES = 12,
    MOST_WALKED = 4096, /* entries for a copy without a layout; more would fall out of the cache */
    SHAPE_BITS = 7
};

typedef dt_elem_desc_t entry;

/* A layout in the making. */
typedef struct {
    ext_node *nodes;
    int32_t *places;
    size_t node_count, node_room, place_count, place_room;
    uint32_t loop;  /* the innermost open one */
    ext_node *open; /* the last node, if it is a block or list that more blocks may join */
} draft;

/* A short description and its layout. */
typedef struct {
    ext_layout *layout;
    size_t count;
    entry entries[];
} shape;

/* Like the datatypes, this belongs to the process and not to a context.
 *
 * Short descriptions are looked up by their content. So a type that is made anew for each call costs no attribute, and
 * its targets have its layout already. A long description has its layout in an attribute. */
static struct {
    shape *shapes[1 << SHAPE_BITS];
    int keyval;
    _Atomic(ompi_datatype_t *) last_type; /* saves the look-up of the attribute, which takes a lock */
    ext_layout *last_layout;
    draft draft;
} known;

/* ---- Translation ---- */

/* A list whose places are evenly spaced becomes a run. */
static void close_list(draft *to)
{
    ext_node *list = to->open;

    to->open = NULL;
    if (!list || list->kind != EXT_LIST)
        return;
    const int32_t *places = to->places + to->place_count - list->count;
    for (size_t i = 2; i < list->count; i++)
        if ((int64_t)places[i] - places[i - 1] != places[1])
            return;
    to->place_count -= list->count;
    list->kind = EXT_RUN;
    list->stride = places[1];
}

static ext_node *add_node(draft *to, ext_node node)
{
    close_list(to);
    if (to->node_count == to->node_room) {
        to->node_room = ext_max(2 * to->node_room, 16);
        to->nodes = ext_realloc(to->nodes, to->node_room * sizeof *to->nodes);
    }
    to->nodes[to->node_count] = node;
    return &to->nodes[to->node_count++];
}

static void reserve_places(draft *to, size_t count)
{
    if (count <= to->place_room - to->place_count)
        return;
    to->place_room = ext_max(2 * to->place_room, to->place_count + count);
    to->places = ext_realloc(to->places, to->place_room * sizeof *to->places);
}

/* Adds a block to the open node, as one or a few of that node's length, if it can. */
static bool join_list(draft *to, int64_t offset, uint64_t length)
{
    ext_node *list = to->open;
    int32_t first, end;

    if (!list || length % list->length || length / list->length > MOST_SPLIT ||
        __builtin_sub_overflow(offset, list->offset, &first) || __builtin_add_overflow(first, length, &end))
        return false;
    reserve_places(to, 1 + MOST_SPLIT);
    if (list->kind != EXT_LIST)
        to->places[to->place_count++] = 0;
    list->kind = EXT_LIST;
    for (int64_t place = first; place < end; place += (int64_t)list->length, list->count++)
        to->places[to->place_count++] = (int32_t)place;
    return true;
}

static bool is_data(const entry *at)
{
    return at->elem.common.flags & OPAL_DATATYPE_FLAG_DATA;
}

static uint64_t length_of(const entry *at)
{
    return at->elem.blocklen * opal_datatype_basicDatatypes[at->elem.common.type]->size;
}

/* An entry's flags, type and count, to be compared at once. */
static uint64_t head_of(const entry *at)
{
    uint64_t head;
    _Static_assert(offsetof(ddt_elem_desc_t, blocklen) == sizeof head, "the three fill a word");
    memcpy(&head, at, sizeof head);
    return head;
}

/* The inner loop for indexed types. Adds the entries that differ only in their place from `model`, which was the open
 * list's last block, and returns the first that is left. */
static const entry *extend_list(draft *to, const entry *model, const entry *end)
{
    const uint64_t head = head_of(model);
    const size_t blocklen = model->elem.blocklen;
    const int64_t offset = to->open->offset;
    const entry *at = model + 1;

    reserve_places(to, (size_t)(end - at));
    int32_t *place = to->places + to->place_count;
    for (; at < end && head_of(at) == head && at->elem.blocklen == blocklen; at++) {
        const int64_t distance = (int64_t)((uint64_t)at->elem.disp - (uint64_t)offset);
        if (distance != (int32_t)distance)
            break;
        *place++ = (int32_t)distance;
    }
    to->open->count += (size_t)(at - model - 1);
    to->place_count += (size_t)(at - model - 1);
    return at;
}

/* Adds the block that starts with an entry, and returns the next entry. Adjacent entries make one block, so that none
 * ends between the two parts of a pair without padding. */
static const entry *add_block(draft *to, const entry *first, const entry *end)
{
    const int64_t offset = first->elem.disp;
    uint64_t length = length_of(first);
    const entry *next = first + 1;

    for (;
         next < end && is_data(next) && next->elem.count == 1 && (uint64_t)next->elem.disp == (uint64_t)offset + length;
         next++)
        length += length_of(next);
    if (!join_list(to, offset, length))
        to->open = add_node(to, (ext_node){.kind = EXT_RUN, .offset = offset, .length = length, .count = 1});
    else if (next == first + 1 && length == to->open->length)
        next = extend_list(to, first, end);
    return next;
}

static ext_node run_of(int64_t offset, uint64_t length, uint64_t count, int64_t stride)
{
    const bool dense = stride == (int64_t)length;
    return (ext_node){.kind = EXT_RUN,
                      .offset = offset,
                      .length = dense ? count * length : length,
                      .count = dense ? 1 : count,
                      .stride = stride};
}

static void open_loop(draft *to, uint64_t count, int64_t stride)
{
    add_node(to, (ext_node){.kind = EXT_LOOP, .count = count, .stride = stride, .parent = to->loop});
    to->loop = (uint32_t)to->node_count - 1;
}

/* A loop that only continues the one run in it becomes a run. */
static void close_loop(draft *to)
{
    ext_node *loop = &to->nodes[to->loop];
    const ext_node *body = loop + 1;

    close_list(to);
    loop->items = to->node_count - to->loop - 1;
    to->loop = loop->parent;
    if (loop->items != 1 || body->kind != EXT_RUN ||
        (body->count > 1 && body->count * (uint64_t)body->stride != (uint64_t)loop->stride))
        return;
    *loop = run_of(body->offset, body->length, body->count * loop->count, (body->count > 1 ? body : loop)->stride);
    to->node_count--;
}

static void add_entries(draft *to, const entry *at, const entry *end)
{
    while (at < end) {
        if (is_data(at) && at->elem.count == 1 && length_of(at)) {
            at = add_block(to, at, end);
            continue;
        }
        if (is_data(at) && at->elem.count && length_of(at))
            add_node(to, run_of(at->elem.disp, length_of(at), at->elem.count, at->elem.extent));
        else if (at->elem.common.type == OPAL_DATATYPE_LOOP)
            open_loop(to, at->loop.loops, at->loop.extent);
        else if (at->elem.common.type == OPAL_DATATYPE_END_LOOP)
            close_loop(to);
        at++;
    }
    close_list(to);
}

static ext_layout *translate(const opal_datatype_t *type)
{
    draft *made = &known.draft;

    made->node_count = made->place_count = made->loop = 0;
    open_loop(made, 0, 0);
    add_entries(made, type->desc.desc, type->desc.desc + type->desc.used);
    made->nodes[0].items = made->node_count - 1;

    const size_t node_bytes = made->node_count * sizeof(ext_node), place_bytes = made->place_count * sizeof(int32_t);
    ext_layout *layout = ext_layout_new(type->ub - type->lb, node_bytes + place_bytes);
    layout = ext_layout_append(layout, made->nodes, node_bytes);
    layout = ext_layout_append(layout, made->places, place_bytes);
    if (made->node_room * sizeof(ext_node) > MOST_KEPT || made->place_room * sizeof(int32_t) > MOST_KEPT) {
        free(made->nodes);
        free(made->places);
        *made = (draft){0};
    }
    if (!ext_layout_seal(layout) || layout->size != type->size)
        layout->size = 0;
    return layout;
}

/* ---- Short descriptions ---- */

/* Field by field, as the entries of loops have bytes that are never set. */
static bool same_entry(const entry *a, const entry *b)
{
    if (head_of(a) != head_of(b))
        return false;
    if (is_data(a))
        return a->elem.blocklen == b->elem.blocklen && a->elem.extent == b->elem.extent && a->elem.disp == b->elem.disp;
    return a->elem.common.type != OPAL_DATATYPE_LOOP ||
           (a->loop.loops == b->loop.loops && a->loop.extent == b->loop.extent);
}

static bool has_shape(const opal_datatype_t *type, const shape *candidate)
{
    if (!candidate || candidate->count != type->desc.used || candidate->layout->extent != type->ub - type->lb)
        return false;
    for (size_t i = 0; i < candidate->count; i++)
        if (!same_entry(&candidate->entries[i], &type->desc.desc[i]))
            return false;
    return true;
}

EXT_OUT_OF_LINE static void replace_shape(shape **place, const opal_datatype_t *type)
{
    const size_t bytes = type->desc.used * sizeof(entry);

    if (*place)
        ext_layout_orphan((*place)->layout);
    *place = ext_realloc(*place, sizeof(shape) + bytes);
    (*place)->layout = translate(type);
    (*place)->count = type->desc.used;
    memcpy((*place)->entries, type->desc.desc, bytes);
}

static ext_layout *layout_by_shape(const opal_datatype_t *type)
{
    const uint64_t key =
        type->size + 31 * ((uint64_t)type->true_lb + 37 * (uint64_t)type->true_ub) + (uint64_t)type->ub;
    shape **place = &known.shapes[ext_mix(key) >> (64 - SHAPE_BITS)];

    if (!has_shape(type, *place))
        replace_shape(place, type);
    return (*place)->layout;
}

/* ---- Long descriptions ---- */

static int forget(MPI_Datatype type, int key, void *layout, void *state)
{
    (void)key, (void)state;
    atomic_compare_exchange_strong(&known.last_type, &type, NULL);
    ext_layout_orphan(layout);
    return MPI_SUCCESS;
}

EXT_OUT_OF_LINE static ext_layout *layout_by_attribute(ompi_datatype_t *type)
{
    void *layout = NULL;
    int found = 0;

    if (type->d_keyhash)
        ompi_attr_get_c(type->d_keyhash, known.keyval, &layout, &found);
    if (!found) {
        layout = translate(&type->super);
        PMPI_Type_set_attr(type, known.keyval, layout);
    }
    known.last_layout = layout;
    atomic_store_explicit(&known.last_type, type, memory_order_relaxed);
    return layout;
}

void ext_layouts_start(void)
{
    atomic_store(&known.last_type, NULL);
    PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, forget, &known.keyval, NULL);
}

ext_layout *ext_layout_of(ompi_datatype_t *type)
{
    if (type->super.desc.used <= SHORT_ENTRIES)
        return layout_by_shape(&type->super);
    if (type == atomic_load_explicit(&known.last_type, memory_order_relaxed))
        return known.last_layout;
    return layout_by_attribute(type);
}

/* ---- Copying without a layout ---- */

/* Copies the leading entries that are single blocks of one basic type, and returns their bytes. Those of `usual`
 * bytes need no call. A committed description is followed by the end of a loop, which stops the walk. */
EXT_INLINE size_t copy_entries(const opal_datatype_t *type, uintptr_t address, char *packed, size_t usual, bool gather)
{
    const entry *at = type->desc.desc;
    const uint64_t head = head_of(at);
    const size_t size = opal_datatype_basicDatatypes[at->elem.common.type]->size;
    const size_t usual_count = usual % size ? SIZE_MAX : usual / size;
    char *next = packed;

    for (;; at++) {
        for (; head_of(at) == head && at->elem.blocklen == usual_count; at++, next += usual)
            ext_copy_block(address + (uintptr_t)at->elem.disp, next, usual, gather);
        if (head_of(at) != head)
            return (size_t)(next - packed);
        ext_copy_block(address + (uintptr_t)at->elem.disp, next, at->elem.blocklen * size, gather);
        next += at->elem.blocklen * size;
    }
}

bool ext_datatype_is_list(const ompi_datatype_t *type)
{
    const dt_type_desc_t *description = &type->super.desc;
    return description->used > SHORT_ENTRIES && description->used <= MOST_WALKED && !type->d_keyhash &&
           opal_datatype_is_committed(&type->super) && is_data(description->desc) && description->desc->elem.count == 1;
}

size_t ext_datatype_copy_list(const ompi_datatype_t *type, uintptr_t address, void *packed, bool gather)
{
    const opal_datatype_t *stored = &type->super;

    if (length_of(stored->desc.desc) == 4)
        return gather ? copy_entries(stored, address, packed, 4, true)
                      : copy_entries(stored, address, packed, 4, false);
    return gather ? copy_entries(stored, address, packed, 8, true) : copy_entries(stored, address, packed, 8, false);
}
