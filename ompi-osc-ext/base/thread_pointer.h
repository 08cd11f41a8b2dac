/* What tells running threads apart, in one instruction. The simulator has its own. */
#ifndef EXT_BASE_THREAD_POINTER_H
#define EXT_BASE_THREAD_POINTER_H

#include "base/util.h"

EXT_INLINE uintptr_t ext_thread_pointer(void)
{
#ifdef __x86_64__
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
#else
    return (uintptr_t)__builtin_thread_pointer();
#endif
}

#endif
