/* The memory of the tests' own accelerator. A device pointer leads to pages without any access, so a load, a store or a
 * copy by the kernel fails on it. The bytes lie DEVICE_BYTES further on. */
#ifndef DEVICE_H
#define DEVICE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define DEVICE_VARIABLE "TEST_DEVICE_ADDRESS" /* the program sets it before MPI_Init */

enum { DEVICE_BYTES = 64 << 20 };

static inline bool is_device(const void *address)
{
    const char *start = getenv(DEVICE_VARIABLE);
    return start && (uintptr_t)address - strtoull(start, NULL, 16) < DEVICE_BYTES;
}

static inline void *bytes_of(const void *address)
{
    return (char *)address + (is_device(address) ? DEVICE_BYTES : 0);
}

#endif
