/* Ends the job when a program goes wrong, hangs or crashes, with its seed and the command that repeats it. */
#include "report.h"

#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int signals[] = {SIGALRM, SIGSEGV, SIGBUS, SIGABRT, SIGFPE};
enum { SIGNALS = sizeof signals / sizeof *signals };

static struct {
    const char *command;
    const struct setting *setting;
    unsigned timeout;
    int rank;
    MPI_Errhandler window_errors;
    struct sigaction previous[SIGNALS];
    char heading[64]; /* the texts are made in advance, for the signal handler */
    char repeat[1024];
    const struct program *program;
    const struct step *volatile step;
} report;

static void on_signal(int number)
{
    const struct step *step = report.step;
    char digits[16] = "";
    char *first = digits + sizeof digits - 1;
    for (int n = step ? step->number : 0; n; n /= 10)
        *--first = (char)('0' + n % 10);
    /* One write, so that the lines of several ranks don't mix. */
    char text[sizeof report.heading + 64 + sizeof report.repeat];
    char *end = stpcpy(text, report.heading);
    end = stpcpy(end, number == SIGALRM ? "hangs" : "crashed");
    end = stpcpy(end, step ? " in step " : " outside its steps");
    end = stpcpy(end, first);
    end = stpcpy(end, "\n");
    end = stpcpy(end, report.repeat);
    if (write(STDERR_FILENO, text, end - text) < 0)
        _exit(EXIT_FAILURE);
    if (number == SIGALRM) {
        sleep(1); /* the other ranks say where they are, too */
        _exit(EXIT_FAILURE);
    }
    /* Whoever handled the signal before may have a backtrace to add. */
    for (int i = 0; i < SIGNALS; i++)
        sigaction(signals[i], &report.previous[i], NULL);
    raise(number);
}

void fail(const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s%s\n", report.heading, message);
    if (report.step) {
        fputs("  at ", stderr);
        print_step(stderr, report.program, report.step);
    }
    fputs(report.repeat, stderr);
    fflush(stderr);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    _exit(EXIT_FAILURE);
}

static void fail_with_code(int code)
{
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    MPI_Error_string(code, text, &length);
    fail("error %s", text);
}

/* NOLINTBEGIN(readability-non-const-parameter): MPI fixes these signatures. */
static void on_comm_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    fail_with_code(*code);
}

static void on_window_error(MPI_Win *win, int *code, ...)
{
    (void)win;
    fail_with_code(*code);
}
/* NOLINTEND(readability-non-const-parameter) */

void report_init(const char *command, const struct setting *setting, unsigned timeout)
{
    report.command = command;
    report.setting = setting;
    report.timeout = timeout;
    setvbuf(stderr, NULL, _IOFBF, BUFSIZ); /* keeps the reports of several ranks apart */
    MPI_Comm_rank(MPI_COMM_WORLD, &report.rank);

    MPI_Errhandler comm_errors = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(on_comm_error, &comm_errors);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, comm_errors);
    MPI_Errhandler_free(&comm_errors);
    MPI_Win_create_errhandler(on_window_error, &report.window_errors);

    const struct sigaction action = {.sa_handler = on_signal};
    for (int i = 0; i < SIGNALS; i++)
        sigaction(signals[i], &action, &report.previous[i]);
}

void report_finalize(void)
{
    alarm(0);
    MPI_Errhandler_free(&report.window_errors);
}

void report_seed(uint64_t seed)
{
    snprintf(report.heading, sizeof report.heading, "model: seed %" PRIu64 ", rank %d: ", seed, report.rank);
    snprintf(report.repeat, sizeof report.repeat,
             "  repeat, with the same hosts and MCA parameters: mpirun -n %d %s%s%s --seeds %" PRIu64 " 1 --verbose\n",
             report.setting->ranks, report.command, report.setting->plain ? " --plain" : "",
             report.setting->threads ? " --threads" : "", seed);
    alarm(report.timeout);
}

void report_step(const struct program *program, const struct step *step)
{
    report.program = program;
    report.step = step;
}

void report_errors_of(MPI_Win win)
{
    MPI_Win_set_errhandler(win, report.window_errors);
}
