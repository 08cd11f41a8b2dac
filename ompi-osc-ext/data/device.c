/* Each block is a copy of its own, since the gaps between blocks are not ours to read or write. */
#include "data/device.h"

#include "base/accelerator.h"
#include "base/report.h"

#include <stdlib.h>

static void copy(ext_span span, uint64_t position, char *packed, size_t bytes, bool gather)
{
    ext_cursor cursor;

    ext_cursor_seek(&cursor, span, position);
    for (size_t done = 0; done < bytes;) {
        const ext_run piece = ext_cursor_take(&cursor, bytes - done);
        for (uint64_t i = 0; i < piece.count; i++, done += piece.length) {
            char *block = (char *)ext_run_block(&piece, i);
            ext_device_copy(gather ? packed + done : block, gather ? block : packed + done, piece.length);
        }
    }
}

void ext_device_pack(ext_span from, uint64_t position, void *packed, size_t bytes)
{
    copy(from, position, packed, bytes, true);
}

void ext_device_unpack(ext_span to, uint64_t position, const void *packed, size_t bytes)
{
    copy(to, position, (char *)packed, bytes, false);
}

static void accumulate(ext_action action, ext_span target, uint64_t position, const void *operand, void *result,
                       size_t bytes)
{
    char *values = ext_alloc(bytes);

    ext_device_pack(target, position, values, bytes);
    if (action.kind == EXT_FETCH)
        memcpy(result, values, bytes);
    if (action.op != EXT_NO_OP) {
        ext_reduce(action.op, &ext_elements[action.element], values, operand, bytes);
        ext_device_unpack(target, position, values, bytes);
    }
    free(values);
}

void ext_device_apply(ext_action action, ext_span target, uint64_t position, const void *operand, void *result,
                      size_t bytes, ext_exclusion exclusion)
{
    if (action.kind == EXT_PUT) {
        ext_device_unpack(target, position, operand, bytes);
    } else if (action.kind == EXT_GET) {
        ext_device_pack(target, position, result, bytes);
    } else {
        ext_claim *claim = ext_exclude(&exclusion);
        accumulate(action, target, position, operand, result, bytes);
        ext_admit(claim);
    }
}
