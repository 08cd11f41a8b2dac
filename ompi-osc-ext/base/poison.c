/* The sanitizer is found in the running program. Valgrind needs its header when ext is built. */
#include "base/poison.h"

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define RUNNING_ON_VALGRIND 0
#define VALGRIND_MAKE_MEM_NOACCESS(start, size) 0
#define VALGRIND_MAKE_MEM_DEFINED(start, size) 0
#define VALGRIND_DISABLE_ERROR_REPORTING (void)0
#define VALGRIND_ENABLE_ERROR_REPORTING (void)0
#endif

void __asan_poison_memory_region(void const volatile *start, size_t size) __attribute__((weak));
void __asan_unpoison_memory_region(void const volatile *start, size_t size) __attribute__((weak));

bool ext_can_poison(void)
{
    return __asan_poison_memory_region || RUNNING_ON_VALGRIND;
}

void ext_poison(uintptr_t start, size_t size)
{
    if (__asan_poison_memory_region)
        __asan_poison_memory_region((void *)start, size);
    (void)VALGRIND_MAKE_MEM_NOACCESS(start, size);
}

void ext_unpoison(uintptr_t start, size_t size)
{
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region((void *)start, size);
    (void)VALGRIND_MAKE_MEM_DEFINED(start, size);
}

void ext_mute_memory_checker(bool muted)
{
    if (muted) { /* NOLINT(bugprone-branch-clone): they are alike only without Valgrind's header */
        VALGRIND_DISABLE_ERROR_REPORTING;
    } else {
        VALGRIND_ENABLE_ERROR_REPORTING;
    }
}
