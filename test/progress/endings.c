/* Rank 0 ends in the way that the argument names, while or just after its progress thread serves traffic.
 * In the way "quiet" it exits while the others compute, with a connection to it.
 * test: mistakes rows=no-cma,hosts launch=2 */
#include "tasks.h"
#include "traffic.h"

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window w = make_window(CREATED, WORDS(TRAFFIC_WORDS), "");
    const int file = open_common_file(&w);

    if (strcmp(argv[1], "quiet") == 0) {
        check_ring(&w, LOCK_ALL);
        MPI_Barrier(w.comm);
        if (rank != 0)
            for (;;)
                pause();
        usleep(100000);
        puts("ending");
        exit(42);
    }
    if (rank == 0) {
        await_traffic(&w);
        await_traffic(&w);
        puts("ending");
        fflush(stdout);
        if (strcmp(argv[1], "abort") == 0)
            MPI_Abort(MPI_COMM_WORLD, 42);
        if (strcmp(argv[1], "exit") == 0)
            exit(42);
        mark(file);
    }
    if (strcmp(argv[1], "finalize") == 0) {
        check_traffic(&w, rank == 0 ? 0 : send_traffic(&w, file));
        drop_window(&w);
    } else if (rank != 0) {
        send_traffic(&w, file);
    }
    MPI_Finalize();
    /* The kernel lists a thread for a moment after it has been joined. */
    while (progress_threads().count > 0)
        usleep(1000);
    return 0;
}
