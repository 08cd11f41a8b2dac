/* One reservation, handed out from its start in each schedule. So the heap holds only what the component and Open MPI
 * have put there, and a schedule takes no page fault that an earlier one has taken. */
#include "arena.h"

#include <string.h>
#include <sys/mman.h>

#include "base/util.h"
#include "model/report.h"

#define ARENA_SIZE ((size_t)16 << 30)
/* The same in every run, since reports name displacements in dynamic windows, which are addresses. */
#define ARENA_ADDRESS ((void *)0x200000000000)

static char *arena;
static size_t used;

void *arena_take(size_t size, size_t alignment)
{
    if (!arena)
        arena =
            mmap(ARENA_ADDRESS, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    const size_t start = ext_round_up((uintptr_t)arena + used, alignment) - (uintptr_t)arena;
    if (arena == MAP_FAILED || start + size > ARENA_SIZE)
        fail("out of memory");
    used = start + size;
    return arena + start;
}

void *scratch(size_t size)
{
    return memset(arena_take(size, _Alignof(max_align_t)), 0, size);
}

void *scratch_copy(const void *bytes, size_t size)
{
    return memcpy(arena_take(size, _Alignof(max_align_t)), bytes, size);
}

void scratch_release(void)
{
    used = 0;
}
