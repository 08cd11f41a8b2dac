/* The frame of a small application that solves one problem in several forms, on any number of ranks. */
#ifndef APP_H
#define APP_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

struct app {
    const char *const *forms; /* their names, up to a NULL */
    const char *step;         /* what the time is given for */
    /* Solves the problem between app_start and app_stop. Returns whether this rank's result is right. */
    bool (*run)(int form);
};

/* Each application defines this; app.c has main. */
extern const struct app app;

/* The caller's place on the ring of all ranks. */
extern int rank, ranks, left, right;

void app_start(void);
void app_stop(long steps);
/* In place of app_stop, for a form that times only a part of its steps. */
void app_report(double seconds, long steps);

/* Zeroed memory, or the end of the job. */
void *app_alloc(size_t count, size_t size);

#endif
