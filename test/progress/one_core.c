/* A computing target is served although all ranks, with their progress threads, are bound to one core.
 * test: rows=no-cma,hosts */
#include "absence.h"

static void bind_to_first_core(void)
{
    cpu_set_t cores;
    int first = 0;

    if (sched_getaffinity(0, sizeof(cores), &cores) != 0)
        abort();
    while (!CPU_ISSET(first, &cores))
        first++;
    CPU_ZERO(&cores);
    CPU_SET(first, &cores);
    if (sched_setaffinity(0, sizeof(cores), &cores) != 0)
        abort();
}

int main(int argc, char **argv)
{
    bind_to_first_core();
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < SHARED; flavor++)
        serve_in_absence(flavor, COMPUTING);
    return finish();
}
