/* Packing and applying for buffers that may lie on a device, which the processor must not touch. */
#ifndef EXT_DATA_DEVICE_H
#define EXT_DATA_DEVICE_H

#include "data/apply.h"

/* Like ext_pack and ext_unpack. The packed bytes are the host's. */
void ext_device_pack(ext_span from, uint64_t position, void *packed, size_t bytes);
void ext_device_unpack(ext_span to, uint64_t position, const void *packed, size_t bytes);

/* Like ext_apply, on a target that may be a device's. An accumulate works on a copy. */
void ext_device_apply(ext_action action, ext_span target, uint64_t position, const void *operand, void *result,
                      size_t bytes, ext_exclusion exclusion);

#endif
