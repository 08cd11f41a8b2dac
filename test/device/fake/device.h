/* The memory of the tests' own accelerator. A device pointer leads to pages without any access, so a load, a store or a
 * copy by the kernel fails on it. The bytes lie DEVICE_BYTES further on. */
#ifndef DEVICE_H
#define DEVICE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define DEVICE_VARIABLE "TEST_DEVICE_ADDRESS" /* open_device sets it, before MPI_Init */

enum { DEVICE_BYTES = 64 << 20 };

static inline void *open_device(void)
{
    void *device = mmap(NULL, (size_t)2 * DEVICE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char address[32];

    if (device == MAP_FAILED || mprotect(device, DEVICE_BYTES, PROT_NONE) != 0)
        abort();
    snprintf(address, sizeof address, "%p", device);
    setenv(DEVICE_VARIABLE, address, 1);
    return device;
}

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
