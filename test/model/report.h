/* Ends the job when a program goes wrong, hangs or crashes, with its seed and the command that repeats it. */
#ifndef MODEL_REPORT_H
#define MODEL_REPORT_H

#include "program.h"

/* Catches crashes and the errors of MPI_COMM_WORLD. A program may take `timeout` seconds; 0 sets no limit. */
void report_init(const char *command, const struct setting *setting, unsigned timeout);
void report_finalize(void);

/* What a report will name. */
void report_seed(uint64_t seed);
void report_step(const struct program *program, const struct step *step);

/* Makes the window's errors a report too. */
void report_errors_of(MPI_Win win);

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails unless the bytes are equal. `offset` is what the message should call the first. */
void expect_bytes(const char *what, const uint8_t *found, const uint8_t *expected, size_t size, long offset);
void expect_number(const char *what, long long found, long long expected);

#endif
