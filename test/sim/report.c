/* Ends the process when a schedule fails, with what each thread is doing and the command that repeats it. It takes the
 * place of the model's report.c. */
#include "model/report.h"

#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/settings.h"
#include "job.h"

enum { MOST_RANKS_SHOWN = 16 };

static const char *command;
static const struct program *program;

_Noreturn void __real__exit(int status);

static double microseconds(uint64_t time)
{
    return (double)time / MICROSECOND;
}

void trace(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("%12.3f us  rank %d%s: ", microseconds(now), self->number, current == self->threads ? "" : "'s thread");
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

void report_setup(void)
{
    static const char *const ucx_rma[] = {
        [EXT_UCX_RMA_AUTO] = "auto", [EXT_UCX_RMA_ALWAYS] = "always", [EXT_UCX_RMA_NEVER] = "never"};
    const struct setup *setup = &job.setup;

    printf("  %d ranks on hosts", setup->ranks);
    for (int rank = 0; rank < setup->ranks && rank < MOST_RANKS_SHOWN; rank++)
        printf(" %d", host_of(setup, rank));
    printf("; shared_memory=%d cma=%d ucx_rma=%s exchange=%s progress_thread=%d; %s RDMA%s\n", setup->shared_memory,
           setup->cma, ucx_rma[setup->ucx_rma], setup->eager_exchange ? "eager" : "deferred", setup->progress_thread,
           setup->rdma ? "with" : "without", setup->thread_multiple ? "; MPI_THREAD_MULTIPLE" : "");
}

static void show_thread(const struct thread *thread)
{
    printf("  rank %d%s: ", thread->rank->number, thread == thread->rank->threads ? "" : "'s thread");
    if (thread->ended)
        puts("has ended");
    else if (thread->call)
        printf("in %s since %.3f us (%s:%d)\n", thread->call, microseconds(thread->call_began), basename(thread->file),
               thread->line);
    else if (thread->file)
        printf("outside MPI (after %s:%d)\n", basename(thread->file), thread->line);
    else
        puts(thread == thread->rank->threads ? "has not begun" : "has made no call");
    if (thread->step && !thread->ended) {
        fputs("    ", stdout);
        print_step(stdout, program, thread->step);
    }
}

static _Noreturn void end(const char *message, bool of_one_rank)
{
    printf("sim: %s, seed %" PRIu64, job.scenario->name, job.seed);
    if (of_one_rank && current)
        printf(", rank %d", self->number);
    printf(": %s (at %.3f us)\n", message, microseconds(now));
    report_setup();
    for (int rank = 0; job.ranks && rank < job.setup.ranks; rank++)
        if (rank < MOST_RANKS_SHOWN || &job.ranks[rank] == self)
            for (const struct thread *thread = job.ranks[rank].threads; thread; thread = thread->sibling)
                show_thread(thread);
    printf("  repeat: %s --seeds %" PRIu64 " 1 --verbose %s\n", command, job.seed, job.scenario->name);
    fflush(stdout);
    __real__exit(EXIT_FAILURE);
}

void fail(const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    end(message, true);
}

void report_hang(void)
{
    end("hangs", false);
}

/* The component has printed the cause. */
_Noreturn void __wrap__exit(int status)
{
    fail("the component ended the job with status %d", status);
}

/* NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): the process is lost anyway, and a garbled report beats none. */
static void on_signal(int number)
{
    fail(number == SIGVTALRM ? "hangs in a loop that lets no other rank run" : "crashed with signal %d", number);
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c) */

void report_crashes(const char *own_command)
{
    static const int signals[] = {SIGVTALRM, SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
    static char stack[256 * 1024];

    command = own_command;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
}

void report_step(const struct program *running, const struct step *step)
{
    program = running;
    current->step = step;
}

/* call_end sees them. */
void report_errors_of(MPI_Win win)
{
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
}
