/* A libFuzzer target: takes its input for a packet, decodes the records, and serves the accesses among them. The first
 * byte says whether the data is detached and whether accumulates are lock-free. */
#include "target.h"

#include "transport/slots.h"

static void serve(const ext_message *message, ext_layout *layout, bool lock_free)
{
    const ext_access_body *access = &message->body.access;
    const size_t bytes = message->head.value;
    ext_span span;

    if (!bytes || !locate(layout, access->displacement, 1, access->bytes, &span))
        return;
    char *operand = exact_copy(message->data, message->head.data_size);
    char *result = ext_has_result(access->action) ? malloc(bytes) : NULL;
    apply_locked(access->action, span, access->bytes, access->position, operand, result, bytes, lock_free);
    free(operand);
    free(result);
}

/* False if the channel would end the job. */
static bool take_in(const ext_message *message, ext_slots **slots, bool lock_free)
{
    ext_layout *layout = NULL;

    if (message->head.type == EXT_LAYOUT)
        return ext_slots_receive(slots, message);
    if (message->head.type != EXT_ACCESS)
        return true;
    if (message->head.flags & EXT_HAS_LAYOUT) {
        layout = ext_slots_get(*slots, message->body.access.slot);
        if (!layout || !layout->root)
            return false;
    }
    if (!(message->head.flags & EXT_SERIES)) {
        serve(message, layout, lock_free);
        return true;
    }
    ext_message one;
    for (size_t at = 0; at < message->head.data_size; at += ext_series_step(message->head.value)) {
        ext_series_take(message, at, &one);
        serve(&one, layout, lock_free);
    }
    return true;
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
    ext_slots *slots = NULL;
    ext_message message;

    for (size_t at = 0, taken; (taken = ext_wire_decode(packet + at, size - at, detached, detached_size, &message));
         at += taken) {
        REQUIRE(taken <= size - at);
        free(exact_copy(message.data, message.head.data_size));
        if (!take_in(&message, &slots, input[0] & 2))
            break;
    }
    ext_slots_destroy(slots);
    free(packet);
    free(detached);
    return 0;
}
