/* Under a cap on address space or file size a window that is too large fails, and smaller ones work. A rank that has
 * no room to map a peer's window reaches it in another way; if the window is a shared one, it ends the job and says so.
 * test: paths rows=two */
#include "faults.h"

enum { ROOM = 64 << 20, TOO_LARGE = 2 * ROOM };

static rlim_t address_space(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(line, sizeof(line), file));
    fclose(file);
    return strtoul(line, NULL, 10) * getpagesize();
}

int main(int argc, char **argv)
{
    MPI_Win win;

    start(&argc, &argv);
    record_comm_errors(MPI_COMM_WORLD);
    if (is_case(argv, "peer") || is_case(argv, "shared-peer")) {
        if (rank == 1)
            set_limit(RLIMIT_AS, address_space() + ROOM);
        struct window w = make_window(is_case(argv, "peer") ? ALLOCATED : SHARED, rank == 0 ? TOO_LARGE : WORDS(1), "");
        check_usable(&w);
        drop_window(&w);
        return finish();
    }
    int resource = is_case(argv, "file-size") ? RLIMIT_FSIZE : RLIMIT_AS;
    rlim_t before = set_limit(resource, ROOM + (resource == RLIMIT_AS ? address_space() : 0));
    CHECK(!try_allocate(TOO_LARGE, MPI_COMM_WORLD, &win));
    check_every_flavor();
    CHECK(try_allocate(ROOM / 8, MPI_COMM_WORLD, &win));
    MPI_Win_free(&win);
    set_limit(resource, before);
    return finish();
}
