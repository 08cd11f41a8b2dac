/* A libFuzzer target: takes its input for an access and the nodes and places of a layout. If the layout and the range
 * are accepted, every byte must lie in the window, and the cursor must go where a plain calculation does. */
#include "target.h"

typedef struct {
    int64_t extent, displacement;
    uint64_t bytes, position;
    uint8_t unit, length, step, split;
    ext_action action;
    uint8_t narrow; /* odd: the numbers are cut down to small ones, which random bytes would seldom be */
} choices;

typedef __int128 wide;

/* The reference uses none of what sealing derives, and arithmetic that cannot wrap. */

static const ext_node *after(const ext_node *node)
{
    return node + 1 + (node->kind == EXT_LOOP ? node->items : 0);
}

/* The bytes of a block, or of a loop's turn. */
static uint64_t unit_of(const ext_node *node)
{
    uint64_t size = 0;

    if (node->kind != EXT_LOOP)
        return node->length;
    for (const ext_node *child = node + 1; child < after(node); child = after(child))
        size += unit_of(child) * child->count;
    REQUIRE(size);
    return size;
}

static int32_t place_of(const ext_node *root, const ext_node *list, uint64_t block)
{
    for (const ext_node *node = root; node < list; node++)
        block += node->kind == EXT_LIST ? node->count : 0;
    return ext_places(root)[block];
}

/* The offset of one of a node's packed bytes from the buffer's address. */
static wide offset_of(const ext_node *root, const ext_node *node, uint64_t position)
{
    const uint64_t unit = unit_of(node), index = position / unit;
    const ext_node *child = node + 1;

    position %= unit;
    if (node->kind == EXT_LIST)
        return (wide)node->offset + place_of(root, node, index) + position;
    if (node->kind == EXT_RUN)
        return node->offset + (wide)index * node->stride + position;
    for (; position >= unit_of(child) * child->count; child = after(child))
        position -= unit_of(child) * child->count;
    return (wide)index * node->stride + offset_of(root, child, position);
}

static void walk(ext_span span, uint64_t position, size_t length, size_t step)
{
    REQUIRE(span.layout);
    const int64_t start = (int64_t)(span.address - (uintptr_t)window);
    const ext_node *root = span.layout->nodes;
    ext_cursor cursor;

    ext_cursor_seek(&cursor, span, position);
    for (const uint64_t end = position + length; position < end;) {
        const size_t limit = ext_min(end - position, step);
        const ext_run piece = ext_cursor_take(&cursor, limit);
        REQUIRE(piece.length && piece.count && piece.length * piece.count <= limit);
        for (uint64_t i = 0; i < piece.length * piece.count; i++) {
            const wide expected = start + offset_of(root, root, position++);
            REQUIRE(expected >= 0 && expected < WINDOW_SIZE);
            REQUIRE(ext_run_block(&piece, i / piece.length) + i % piece.length == (uintptr_t)(window + expected));
        }
    }
}

static void apply(ext_action action, ext_span span, uint64_t position, size_t length, bool lock_free)
{

    action.kind %= EXT_FETCH + 1;
    action.op = ext_is_atomic(action) ? action.op % EXT_CSWAP : 0;
    if (ext_is_atomic(action) && !ext_op_defined(action.op, action.element))
        return;
    length -= ext_is_atomic(action) ? length % ext_elements[action.element].size : 0;
    if (!length)
        return;
    char *operand = calloc(length, 1), *result = malloc(length);
    apply_locked(action, span, position + length, position, operand, result, length, lock_free);
    free(operand);
    free(result);
}

static void narrow(choices *chosen, ext_node *root, size_t size)
{
    const size_t most_nodes = size / sizeof(ext_node);

    chosen->extent %= 512;
    chosen->displacement %= WINDOW_SIZE;
    chosen->bytes %= 1024;
    if (!most_nodes)
        return;
    root->items %= most_nodes;
    for (ext_node *node = root + 1; node <= root + root->items; node++) {
        node->kind %= EXT_LOOP + 1;
        node->offset %= node->kind == EXT_LOOP ? 8 : 256;
        node->length = 1 + node->length % 16;
        node->count = 1 + node->count % 4;
        node->stride %= 128;
    }
    int32_t *places = (int32_t *)ext_places(root);
    for (size_t i = 0; i < (size - (1 + root->items) * sizeof(ext_node)) / sizeof *places; i++)
        places[i] %= 256;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    choices chosen;
    ext_span span;

    if (size < sizeof chosen)
        return 0;
    memcpy(&chosen, input, sizeof chosen);
    size -= sizeof chosen;
    char *bytes = exact_copy(input + sizeof chosen, size);
    const size_t first = ext_min(chosen.split, size);
    if (chosen.narrow % 2)
        narrow(&chosen, (ext_node *)bytes, size);

    ext_layout *layout = ext_layout_new(chosen.extent, chosen.narrow & 4 ? size : 0);
    layout = ext_layout_append(layout, bytes, first);
    layout = ext_layout_append(layout, bytes + first, size - first);
    if (ext_layout_seal(layout) && chosen.bytes && chosen.bytes <= INT64_MAX &&
        locate(layout, chosen.displacement, 1 + chosen.unit, chosen.bytes, &span)) {
        const uint64_t position = chosen.position % chosen.bytes;
        const size_t length = ext_min(chosen.bytes - position, 1 + chosen.length);
        walk(span, position, length, 1 + chosen.step);
        apply(chosen.action, span, position, length, chosen.narrow & 2);
    }
    ext_layout_release(layout);
    free(bytes);
    return 0;
}
