/* A rank forks while its progress thread serves traffic. The children end, by _exit, by exit with its handlers, or
 * after system's exec, and the thread goes on serving the parent.
 * test: rows=no-cma,hosts,ucx launch=2 */
#include "traffic.h"
#include <sys/wait.h>

enum { CHILDREN = 12, STATUS = 7 };

static int status_of_child(int number)
{
    int status;

    if (number % 3 == 0)
        return system("exit 7"); // NOLINT(cert-env33-c): it is the call under test
    const pid_t child = fork();
    if (child == 0)
        (number % 3 == 1 ? exit : _exit)(STATUS);
    CHECK(child > 0);
    CHECK_EQ(waitpid(child, &status, 0), child);
    return status;
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    for (enum flavor flavor = CREATED; flavor <= ALLOCATED; flavor++) {
        struct window w = make_window(flavor, WORDS(TRAFFIC_WORDS), "");
        const int file = open_common_file(&w);

        for (int number = 0; rank == 0 && number < CHILDREN; number++) {
            await_traffic(&w);
            const int status = status_of_child(number);
            CHECK(WIFEXITED(status));
            CHECK_EQ(WEXITSTATUS(status), STATUS);
        }
        if (rank == 0) {
            await_traffic(&w);
            mark(file);
        }
        check_traffic(&w, rank == 0 ? 0 : send_traffic(&w, file));
        close(file);
        drop_window(&w);
    }
    return finish();
}
