/* Runs the forms named on the command line, or all, and prints the median time of each. */
#include "app.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS = 7 };

int rank, ranks, left, right;
static double started, seconds_per_step;

void app_start(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    started = MPI_Wtime();
}

void app_stop(long steps)
{
    app_report(MPI_Wtime() - started, steps);
}

void app_report(double seconds, long steps)
{
    seconds_per_step = seconds / (double)steps;
    MPI_Allreduce(MPI_IN_PLACE, &seconds_per_step, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

void *app_alloc(size_t count, size_t size)
{
    void *memory = calloc(count, size);

    if (memory == NULL) {
        perror(app.step);
        abort();
    }
    return memory;
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

static bool run_form(int form)
{
    double seconds[RUNS];
    int right_everywhere = 1;

    for (int i = 0; i < RUNS; i++) {
        right_everywhere &= app.run(form);
        seconds[i] = seconds_per_step;
    }
    MPI_Allreduce(MPI_IN_PLACE, &right_everywhere, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    qsort(seconds, RUNS, sizeof *seconds, ascending);
    if (rank == 0 && right_everywhere)
        printf("%s: %.4g us per %s\n", app.forms[form], seconds[RUNS / 2] * 1e6, app.step);
    else if (rank == 0)
        printf("%s: failed: wrong data\n", app.forms[form]);
    fflush(stdout);
    return right_everywhere;
}

static bool run_named(const char *name)
{
    for (int form = 0; app.forms[form] != NULL; form++)
        if (strcmp(app.forms[form], name) == 0)
            return run_form(form);
    if (rank == 0) {
        printf("%s: failed: no such form; there are", name);
        for (int form = 0; app.forms[form] != NULL; form++)
            printf(" %s", app.forms[form]);
        putchar('\n');
    }
    return false;
}

int main(int argc, char **argv)
{
    bool passed = true;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    left = (rank + ranks - 1) % ranks;
    right = (rank + 1) % ranks;
    for (int i = 1; i < argc; i++)
        passed &= run_named(argv[i]);
    for (int form = 0; argc == 1 && app.forms[form] != NULL; form++)
        passed &= run_form(form);
    MPI_Finalize();
    return !passed;
}
