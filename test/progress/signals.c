/* The progress thread blocks every signal that can be sent to the process, and starting it leaves the caller's mask
 * alone. So a signal that the application blocks stays pending until the application asks for it.
 * test: rows=no-cma,hosts launch=2 */
#include "tasks.h"
#include <signal.h>

static volatile sig_atomic_t taken;

static void take(int number)
{
    taken = number;
}

static void check_mask(long thread)
{
    static const int sent[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2,   SIGPIPE, SIGALRM,  SIGTERM, SIGCHLD,
                               SIGCONT, SIGTSTP, SIGURG,  SIGXCPU, SIGVTALRM, SIGPROF, SIGWINCH, SIGIO};
    char line[FIELD_BYTES];
    const unsigned long long mask = strtoull(task_field(thread, "SigBlk:", line), NULL, 16);

    for (int i = 0; i < LENGTH(sent); i++)
        CHECK(mask >> (sent[i] - 1) & 1);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        CHECK(mask >> (number - 1) & 1);
}

int main(int argc, char **argv)
{
    sigset_t ours, found;

    /* Open MPI's own threads inherit the block. Those that a window starts don't. */
    sigemptyset(&ours);
    sigaddset(&ours, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &ours, NULL);
    start(&argc, &argv);
    signal(SIGUSR1, take);
    pthread_sigmask(SIG_UNBLOCK, &ours, NULL);

    struct window w = make_window(CREATED, WORDS(1), "");
    check_usable(&w);
    const struct tasks threads = await_progress_threads();
    for (int i = 0; i < threads.count; i++)
        check_mask(threads.id[i]);

    pthread_sigmask(SIG_BLOCK, &ours, &found);
    CHECK(!sigismember(&found, SIGUSR1) && !sigismember(&found, SIGTERM));
    CHECK_EQ(kill(getpid(), SIGUSR1), 0);
    check_usable(&w);
    linger();
    CHECK_EQ(taken, 0);
    sigpending(&found);
    CHECK(sigismember(&found, SIGUSR1));
    pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
    CHECK_EQ(taken, SIGUSR1);

    drop_window(&w);
    return finish();
}
