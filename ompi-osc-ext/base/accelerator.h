/* Device memory, as Open MPI tells it from the host's and copies it. Open MPI 4.1 can only tell. */
#ifndef EXT_BASE_ACCELERATOR_H
#define EXT_BASE_ACCELERATOR_H

#include "base/compat.h"
#include "base/context.h"
#include "base/util.h"

#include <stddef.h>

#define EXT_SERVES_DEVICES (OMPI_MAJOR_VERSION >= 5)

/* Sets `ext.accelerated`. */
void ext_accelerator_start(void);

bool ext_accelerator_owns(const void *address);

static inline bool ext_on_device(const void *address)
{
    return EXT_UNLIKELY(ext.accelerated) && ext_accelerator_owns(address);
}

/* For a call that is given device memory: MPI_SUCCESS if it can be served, else `class`. */
int ext_check_device(int class, const char *call);

/* Either side may be on a device. It returns when the bytes are there. */
void ext_device_copy(void *to, const void *from, size_t bytes);

#endif
