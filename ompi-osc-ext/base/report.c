/* Messages to the user. */
#include "base/report.h"

#include "base/compat.h"
#include "base/context.h"
#include "base/util.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REPEATS = 8, PREFIX = 128 };

static int write_prefix(char *line)
{
    return snprintf(line, PREFIX, "[%.64s rank %u] osc ext: ", opal_process_info.nodename, OPAL_PROC_MY_NAME.vpid);
}

void ext_print(const char *text)
{
    char *line = ext_alloc(PREFIX + strlen(text) + 1);
    char *end = stpcpy(line + write_prefix(line), text);

    *end++ = '\n';
    (void)fwrite(line, 1, (size_t)(end - line), stderr);
    free(line);
}

static void print(const char *format, va_list arguments)
{
    char line[640]; /* put together here, since fprintf to an unbuffered stream takes 8 KiB of stack */
    const int start = write_prefix(line);
    (void)vsnprintf(line + start, sizeof line - (size_t)start - 1, format, arguments);
    const size_t length = strlen(line);
    line[length] = '\n';
    (void)fwrite(line, 1, length + 1, stderr);
}

void ext_warn(const char *format, ...)
{
    static atomic_uint printed[1024];
    if (atomic_fetch_add(&printed[ext_mix((uintptr_t)format) % EXT_LENGTH(printed)], 1) >= REPEATS)
        return;
    va_list arguments;
    va_start(arguments, format);
    print(format, arguments);
    va_end(arguments);
}

void ext_fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(format, arguments);
    va_end(arguments);
    /* The launcher ends the other ranks. MPI_Abort would run progress callbacks under our lock. */
    _exit(MPI_ERR_OTHER);
}

void ext_note_loss(const char *format, ...)
{
    enum { LENGTH = 256 };
    va_list arguments;

    if (ext.loss)
        return;
    ext.loss = ext_alloc(LENGTH);
    va_start(arguments, format);
    (void)vsnprintf(ext.loss, LENGTH, format, arguments);
    va_end(arguments);
    if (!ext.on_leaving)
        ext_fatal("%s", ext.loss);
}

void ext_verbose(int level, const char *format, ...)
{
    if (opal_output_get_verbosity(ompi_osc_base_framework.framework_output) < level)
        return;
    va_list arguments;
    va_start(arguments, format);
    print(format, arguments);
    va_end(arguments);
}

static void *checked(void *memory, size_t size)
{
    if (!memory)
        ext_fatal("out of memory: cannot allocate %zu bytes", size);
    return memory;
}

void *ext_alloc(size_t size)
{
    return checked(malloc(size), size);
}

void *ext_zalloc(size_t size)
{
    return checked(calloc(1, size), size);
}

void *ext_realloc(void *old, size_t size)
{
    return checked(realloc(old, size), size);
}
