/* Reading the program's memory where it may have been freed, or be poisoned. The kernel copies it, so nothing faults.
 */
#ifndef EXT_REPORT_CHECK_PEEK_H
#define EXT_REPORT_CHECK_PEEK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>
#include <unistd.h>

static inline bool ext_peek(void *to, uintptr_t from, size_t size)
{
    return process_vm_readv(getpid(), &(struct iovec){to, size}, 1, &(struct iovec){(void *)from, size}, 1, 0) ==
           (ssize_t)size;
}

#endif
