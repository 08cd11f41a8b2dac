/* A libFuzzer target: takes its input for a packet, decodes the records, and serves the accesses among them. The first
 * byte says whether the data is detached and whether accumulates are lock-free. */
#include "target.h"

static void serve(const ext_message *message, ext_layout *layout, bool lock_free)
{
    const ext_access_body *access = &message->body.access;
    const size_t bytes = message->head.value;
    ext_spin lock = 0;
    ext_cursor cursor;
    ext_span span;

    if (!bytes || !locate(layout, access->displacement, 1, access->bytes, &span))
        return;
    char *operand = exact_copy(message->data, message->head.data_size);
    char *result = ext_has_result(access->action) ? malloc(bytes) : NULL;
    ext_cursor_seek(&cursor, span, access->position);
    ext_apply(access->action, &cursor, operand, result, bytes, (ext_exclusion){&lock, lock_free});
    REQUIRE(lock == 0);
    free(operand);
    free(result);
}

/* One slot stands for all, and each LAYOUT record for a whole layout. */
static ext_layout *layout_from(const ext_message *message)
{
    ext_layout *layout = ext_layout_new(message->body.extent);

    ext_layout_append(layout, message->data, message->head.data_size / sizeof(ext_run));
    if (ext_layout_seal(layout))
        return layout;
    ext_layout_release(layout);
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    enum { HEADER = sizeof(ext_record) + sizeof(ext_access_body) };

    if (size-- == 0)
        return 0;
    const size_t detached_size = input[0] & 1 && size > HEADER ? size - HEADER : 0;
    size -= detached_size;
    char *packet = exact_copy(input + 1, size);
    char *detached = detached_size ? exact_copy(input + 1 + size, detached_size) : NULL;
    ext_layout *layout = NULL;
    ext_message message;

    for (size_t at = 0, taken; (taken = ext_wire_decode(packet + at, size - at, detached, detached_size, &message));
         at += taken) {
        REQUIRE(taken <= size - at);
        free(exact_copy(message.data, message.head.data_size));
        if (message.head.type == EXT_LAYOUT) {
            ext_layout_release(layout);
            layout = layout_from(&message);
        } else if (message.head.type == EXT_ACCESS && (layout || !(message.head.flags & EXT_HAS_LAYOUT))) {
            serve(&message, message.head.flags & EXT_HAS_LAYOUT ? layout : NULL, input[0] & 2);
        }
    }
    ext_layout_release(layout);
    free(packet);
    free(detached);
    return 0;
}
