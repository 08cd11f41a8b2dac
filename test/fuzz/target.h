/* What both fuzz targets do with a decoded access: the target's range check, and then the access, on a window that
 * has AddressSanitizer's guards round it. */
#ifndef TARGET_H
#define TARGET_H

#include "origin/op.h"

#include <sanitizer/lsan_interface.h>
#include <stdio.h>
#include <stdlib.h>

enum { WINDOW_SIZE = 4096 };

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s does not hold\n", #condition), abort()))

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static char *window;

/* The table of elements comes from Open MPI, whose own leaks are not the point. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    __lsan_disable();
    MPI_Init(argc, argv);
    __lsan_enable();
    ext_elements_start();
    window = calloc(WINDOW_SIZE, 1);
    return 0;
}

/* A block of just this size, so that a byte too many is caught. */
static inline char *exact_copy(const void *bytes, size_t size)
{
    return memcpy(malloc(size), bytes, size);
}

/* Applies an action as a target does, and requires that it leaves its bytes free for the next. */
static inline void apply_locked(ext_action action, ext_span span, uint64_t total, uint64_t position,
                                const void *operand, void *result, size_t bytes, bool lock_free)
{
    static ext_accumulate_locks locks;
    ext_cursor cursor;

    ext_cursor_seek(&cursor, span, position);
    ext_apply(action, &cursor, operand, result, bytes, ext_exclusion_over(&locks, lock_free, span, total));
    REQUIRE(!locks.entering && !ext_range_is_claimed(&locks, 0, UINT64_MAX));
    for (int i = 0; i < EXT_LINE_LOCKS; i++)
        REQUIRE(!locks.lines[i].end);
}

/* False if the range check refuses the access. */
static inline bool locate(ext_layout *layout, int64_t displacement, uint64_t unit, uint64_t bytes, ext_span *span)
{
    const ext_descriptor part = {.size = WINDOW_SIZE, .disp_unit = unit};
    uint64_t offset = 0;
    const bool inside = ext_check_range(&part, displacement, layout, bytes, &offset) == EXT_NO_FAULT;

    *span = (ext_span){(uintptr_t)window + offset, layout};
    return inside;
}

#endif
