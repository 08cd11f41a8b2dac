/* How much memory this process could ever have. ompi-osc-ext-info is built with this too. */
#ifndef EXT_TRANSPORT_SHM_CAPACITY_H
#define EXT_TRANSPORT_SHM_CAPACITY_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t bytes; /* memory and swap */
    bool of_job;    /* a control group has set that bound, not the host */
    bool strict;    /* the kernel promises no more memory than it has: vm.overcommit_memory is 2 */
} ext_capacity;

ext_capacity ext_capacity_read(void);

#endif
