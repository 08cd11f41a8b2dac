/* Stands in for the component's header of this name: coroutines share the real thread pointer. */
#ifndef SIM_FAKE_BASE_THREAD_POINTER_H
#define SIM_FAKE_BASE_THREAD_POINTER_H

#include "base/system.h"
#include "base/util.h"

EXT_INLINE uintptr_t ext_thread_pointer(void)
{
    return ext_thread_id();
}

#endif
