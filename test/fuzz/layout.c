/* A libFuzzer target: takes its input for an access and the runs of a flattened datatype. If the layout and the range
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

/* The offset of a packed byte from the buffer's address, in arithmetic that cannot wrap. */
static wide offset_of(const ext_layout *layout, uint64_t position)
{
    const wide instance = (wide)(position / layout->size) * layout->extent;
    const ext_run *run = layout->runs;

    for (position %= layout->size; position >= run->length * run->count; run++)
        position -= run->length * run->count;
    return instance + run->offset + (wide)(position / run->length) * run->stride + position % run->length;
}

static void walk(ext_span span, uint64_t position, size_t length, size_t step)
{
    const int64_t start = (int64_t)(span.address - (uintptr_t)window);
    ext_cursor cursor;

    ext_cursor_seek(&cursor, span, position);
    for (const uint64_t end = position + length; position < end;) {
        const size_t limit = ext_min(end - position, step);
        const ext_run piece = ext_cursor_take(&cursor, limit);
        REQUIRE(piece.length && piece.count && piece.length * piece.count <= limit);
        for (uint64_t i = 0; i < piece.length * piece.count; i++) {
            const wide expected = start + offset_of(span.layout, position++);
            REQUIRE(expected >= 0 && expected < WINDOW_SIZE);
            REQUIRE(ext_run_block(&piece, i / piece.length) + i % piece.length == (uintptr_t)(window + expected));
        }
    }
}

static void apply(ext_action action, ext_span span, uint64_t position, size_t length, bool lock_free)
{
    ext_spin lock = 0;
    ext_cursor cursor;

    action.kind %= EXT_FETCH + 1;
    action.op = ext_is_atomic(action) ? action.op % EXT_CSWAP : 0;
    if (ext_is_atomic(action) && !ext_op_defined(action.op, action.element))
        return;
    length -= ext_is_atomic(action) ? length % ext_elements[action.element].size : 0;
    if (!length)
        return;
    char *operand = calloc(length, 1), *result = malloc(length);
    ext_cursor_seek(&cursor, span, position);
    ext_apply(action, &cursor, operand, result, length, (ext_exclusion){&lock, lock_free});
    free(operand);
    free(result);
}

static void narrow(choices *chosen, ext_run *runs, size_t count)
{
    chosen->extent %= 512;
    chosen->displacement %= WINDOW_SIZE;
    chosen->bytes %= 1024;
    for (ext_run *run = runs; run < runs + count; run++)
        *run = (ext_run){run->offset % 256, run->length % 64, run->count % 16, run->stride % 128};
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    choices chosen;
    ext_span span;

    if (size < sizeof chosen)
        return 0;
    memcpy(&chosen, input, sizeof chosen);
    const size_t count = (size - sizeof chosen) / sizeof(ext_run), first = ext_min(chosen.split, count);
    ext_run *runs = (ext_run *)exact_copy(input + sizeof chosen, count * sizeof(ext_run));
    if (chosen.narrow % 2)
        narrow(&chosen, runs, count);

    ext_layout *layout = ext_layout_new(chosen.extent);
    ext_layout_append(layout, runs, first);
    ext_layout_append(layout, runs + first, count - first);
    if (ext_layout_seal(layout) && chosen.bytes && chosen.bytes <= INT64_MAX &&
        locate(layout, chosen.displacement, 1 + chosen.unit, chosen.bytes, &span)) {
        const uint64_t position = chosen.position % chosen.bytes;
        const size_t length = ext_min(chosen.bytes - position, 1 + chosen.length);
        walk(span, position, length, 1 + chosen.step);
        apply(chosen.action, span, position, length, chosen.narrow & 2);
    }
    ext_layout_release(layout);
    free(runs);
    return 0;
}
