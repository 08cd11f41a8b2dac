/* Checks all that can be known about a record without looking at its window. */
#include "transport/wire.h"

static bool operand_is_sound(const ext_message *message)
{
    const ext_access_body *access = &message->body.access;
    const size_t bytes = message->head.value;

    if (!(message->head.flags & EXT_SERIES))
        return message->head.data_size == ext_operand_size(access->action, bytes);
    return message->head.flags == EXT_SERIES && !ext_has_result(access->action) && access->action.op != EXT_CSWAP &&
           bytes == access->bytes && access->counter < 0 && message->head.data_size <= EXT_FRAGMENT_SIZE &&
           message->head.data_size % ext_series_step(bytes) == 0;
}

static bool access_is_sound(const ext_message *message)
{
    const ext_access_body *access = &message->body.access;
    const ext_action action = access->action;
    const size_t bytes = message->head.value;
    const bool in_pieces = !(message->head.flags & EXT_HAS_LAYOUT) &&
                           (action.kind == EXT_PUT || (action.kind == EXT_GET && message->head.flags & EXT_MAY_LEND));

    if (action.kind > EXT_FETCH || bytes > (in_pieces ? EXT_PIECE_SIZE : EXT_FRAGMENT_SIZE) ||
        access->bytes > INT64_MAX || access->position > access->bytes || bytes > access->bytes - access->position ||
        !operand_is_sound(message))
        return false;
    if (!ext_is_atomic(action))
        return action.op == 0;
    if (!ext_op_defined(action.op, action.element))
        return false;
    const size_t size = ext_elements[action.element].size;
    if (action.op == EXT_CSWAP)
        return bytes == size && !(message->head.flags & EXT_HAS_LAYOUT);
    return bytes == size || bytes % size == 0;
}

static bool area_is_sound(const ext_message *answer)
{
    ext_area area;

    if (answer->head.data_size < sizeof area || answer->head.data_size > EXT_FRAGMENT_SIZE)
        return false;
    memcpy(&area, answer->data, sizeof area);
    return area.start < area.end &&
           sizeof area + (uint64_t)area.key_size + area.beacon_key_size == answer->head.data_size;
}

static bool is_sound(const ext_message *message)
{
    const size_t data_size = message->head.data_size;

    switch (message->head.type) {
    case EXT_ACCESS:
        return access_is_sound(message);
    case EXT_ASK:
        return data_size == 0 || data_size == sizeof(uint64_t);
    case EXT_ANSWER:
        return data_size == 0 || area_is_sound(message);
    case EXT_RESULT:
        return data_size == 0 || data_size == message->head.value;
    case EXT_FAULT:
        return message->head.value > EXT_NO_FAULT && message->head.value < EXT_FAULTS;
    case EXT_BROKEN:
        return message->head.value > EXT_INTACT && message->head.value < EXT_BREAKAGES;
    case EXT_SIGNAL:
        if (message->head.round >= 32 || !message->head.call)
            return false;
        if (message->head.flags & EXT_HAS_VALUES)
            return data_size == 2 * sizeof(uint64_t);
        return data_size == 0 || data_size == sizeof(ext_descriptor);
    case EXT_POST:
        return data_size == 0 || data_size == sizeof(ext_descriptor);
    case EXT_ANNOUNCE:
        return data_size == sizeof(ext_descriptor);
    case EXT_LAYOUT:
        return message->head.value < EXT_LAYOUT_SLOTS;
    case EXT_PROBE:
        return message->head.value < EXT_PROBES && data_size && data_size % sizeof(ext_hop) == 0 &&
               data_size <= EXT_MOST_HOPS * sizeof(ext_hop);
    default:
        return true;
    }
}

size_t ext_wire_decode(const char *bytes, size_t size, const char *detached, size_t detached_size, ext_message *message)
{
    if (size < sizeof(ext_record))
        return 0;
    memcpy(&message->head, bytes, sizeof(ext_record));
    if (message->head.type >= EXT_RECORD_TYPES)
        return 0;
    const size_t body_size = ext_body_size(message->head.type);
    const size_t data_at = sizeof(ext_record) + body_size;
    const size_t end = data_at + (detached ? 0 : ext_round_up(message->head.data_size, 8));
    if (end > size || (detached && detached_size != message->head.data_size))
        return 0;
    if (body_size)
        memcpy(&message->body, bytes + sizeof(ext_record), body_size);
    message->data = detached ? detached : bytes + data_at;
    message->layout = NULL;
    message->in_place = false;
    return is_sound(message) ? end : 0;
}
