/* Messages to the user, and allocation that ends the job when the heap is exhausted. */
#ifndef EXT_BASE_REPORT_H
#define EXT_BASE_REPORT_H

#include <stddef.h>

#define EXT_PRINTF(index) __attribute__((format(printf, index, (index) + 1)))

/* Prints a line on standard error. Each format is printed a few times only, so that a loop can't flood the log. */
void ext_warn(const char *format, ...) EXT_PRINTF(1) __attribute__((cold));

/* Names the cause of an error, and yields its class. */
#define EXT_ERROR(class, ...) (ext_warn(__VA_ARGS__), (class))

/* For faults that leave peers waiting with no way to tell them: prints the cause and aborts the job. */
_Noreturn void ext_fatal(const char *format, ...) EXT_PRINTF(1) __attribute__((cold));

/* The same for the loss of a peer, but a process with a progress thread goes on until the application next calls ext
 * or drives progress. A rank that computes would otherwise exit at once, and be blamed for the end of the job. */
void ext_note_loss(const char *format, ...) EXT_PRINTF(1) __attribute__((cold));

/* An invariant. It is checked if the component was configured with --enable-assertions, as it is for the tests. */
#ifdef EXT_ASSERTIONS
#define EXT_ASSERT(condition)                                                                                          \
    ((condition) ? (void)0 : ext_fatal("%s:%d: the invariant `%s` does not hold", __FILE__, __LINE__, #condition))
#else
#define EXT_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

/* Prints a text of any length, in one piece. Lines after its first should be indented. */
void ext_print(const char *text);

/* Prints if osc_base_verbose is at least `level`; at -1, always. */
void ext_verbose(int level, const char *format, ...) EXT_PRINTF(2);

/* For bookkeeping, whose size the application does not choose. They never return NULL. */
void *ext_alloc(size_t size) __attribute__((malloc, returns_nonnull));
void *ext_zalloc(size_t size) __attribute__((malloc, returns_nonnull));
void *ext_realloc(void *old, size_t size) __attribute__((returns_nonnull));

#endif
