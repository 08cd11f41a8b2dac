/* Uses a window of each flavour, lists in a file what it has mapped shared, and dies by SIGKILL. With the
 * shared-memory BTL left out, none of that is Open MPI's own.
 * test: rows=two,four mca=btl=self,tcp mca=btl_tcp_if_include=lo */
#include "fixture.h"
#include <signal.h>

int main(int argc, char **argv)
{
    char line[1024];

    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++) {
        struct window w = make_window(flavor, WORDS(1 << 18), "");
        check_usable(&w);
    }
    FILE *maps = fopen("/proc/self/maps", "r"), *list = fopen(argv[1], "a");
    CHECK(maps != NULL && list != NULL);
    while (fgets(line, sizeof(line), maps))
        if (strstr(line, " rw-s ")) {
            fputs(strchr(line, '/'), list);
            fflush(list);
        }
    fclose(maps);
    MPI_Barrier(MPI_COMM_WORLD);
    fputs("dying\n", list);
    fclose(list);
    return raise(SIGKILL);
}
