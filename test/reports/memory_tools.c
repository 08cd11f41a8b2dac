/* The mistakes that memory_tools.sh has a memory checker catch. The argument picks one, or none.
 * test: rows=two timeout=240 */
#include "check.h"

int main(int argc, char **argv)
{
    const char *mistake = argc > 1 ? argv[1] : "";
    volatile long *memory, *got = calloc(1, sizeof *got), sum = 0;
    MPI_Win win;

    start(&argc, &argv);
    MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    memory[7] = 1;
    if (strstr(mistake, "overrun"))
        sum += memory[8]; /* overrun */
    MPI_Win_fence(0, win);
    MPI_Get((long *)got, 1, MPI_LONG, right, 56, 1, MPI_LONG, win);
    if (strstr(mistake, "early"))
        sum += *got; /* early */
    MPI_Win_fence(0, win);
    CHECK_EQ(*got, 1);
    MPI_Win_free(&win);
    if (strstr(mistake, "freed"))
        sum += memory[0]; /* freed */
    free((long *)got);
    (void)sum;
    return finish();
}
