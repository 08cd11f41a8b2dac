/* Lets a test read what ext prints. Between capture and release, each rank's standard error goes to a file that all
 * ranks can read.
 * test: needs=one-machine */
#ifndef CAPTURE_H
#define CAPTURE_H

#include "fixture.h"
#include <fcntl.h>
#include <stdarg.h>

static int own_stderr = -1;
static char capture_folder[256], printed[1 << 16];

static inline const char *capture_path(int of_rank)
{
    static char path[sizeof capture_folder + 16];
    snprintf(path, sizeof path, "%s/%d", capture_folder, of_rank);
    return path;
}

/* Reads what a rank has printed so far. */
static inline const char *printed_by(int of_rank)
{
    const int file = open(capture_path(of_rank), O_RDONLY);
    const ssize_t size = read(file, printed, sizeof printed - 1);
    printed[size > 0 ? size : 0] = '\0';
    close(file);
    return printed;
}

/* Collective. */
static inline void capture(const char *name)
{
    in_case = name;
    snprintf(capture_folder, sizeof capture_folder, "%s/printed.XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    CHECK(rank != 0 || mkdtemp(capture_folder));
    MPI_Bcast(capture_folder, sizeof capture_folder, MPI_CHAR, 0, MPI_COMM_WORLD);
    const int file = open(capture_path(rank), O_WRONLY | O_CREAT, 0600);
    own_stderr = dup(STDERR_FILENO);
    CHECK(file >= 0 && dup2(file, STDERR_FILENO) >= 0);
    close(file);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Leaves what this rank has printed in `printed`. No other rank may be reading it. */
static inline void release(void)
{
    dup2(own_stderr, STDERR_FILENO);
    close(own_stderr);
    printed_by(rank);
    unlink(capture_path(rank));
    rmdir(capture_folder);
}

static inline int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

#define CHECK_PRINTED(times, ...) check_printed(times, __FILE__, __LINE__, __VA_ARGS__)

__attribute__((format(printf, 4, 5))) static inline void check_printed(int times, const char *file, int line,
                                                                       const char *format, ...)
{
    char part[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(part, sizeof part, format, arguments);
    va_end(arguments);
    if (occurrences(printed, part) == times)
        return;
    fprintf(stderr, "%s:%d: rank %d: expected '%s' %d times in:\n%s\n", file, line, rank, part, times, printed);
    give_up();
}

#endif
