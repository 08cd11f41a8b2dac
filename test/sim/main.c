/* The simulator: runs the component's own protocol code for many ranks in one process, under schedules that are drawn
 * from seeds. docs/simulator.md describes it. */
#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenarios.h"

enum { MOST_WORKERS = 1024, SEEDS_PER_ALARM = 64, ALARM_SECONDS = 60 };

static const char usage[] = "usage: sim [OPTION...] SCENARIO...\n"
                            "  --seeds FIRST COUNT  the schedules of each scenario (default: 1 1000)\n"
                            "  --jobs N             processes that share them (default: one for each core)\n"
                            "  --verbose            print the program, and each call and record as it happens\n"
                            "  --ranks N            of the census, from 3 (default: 64)\n"
                            "  --per-host N         ranks of the census on each host (default: 1)\n"
                            "  --allow-debts        let a call leave unsent what its rank owes, to see what follows\n"
                            "scenarios: small, large (random programs), census, scripts (all that follow)";

struct options {
    uint64_t first, count, workers, ranks, per_host;
    const struct scenario **scenarios; /* ends with NULL */
};

_Noreturn void __real__exit(int status);

static bool parse_number(const char *text, uint64_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && !errno;
}

/* Returns the end of the list. */
static const struct scenario **add_named(const struct scenario **end, const char *name)
{
    const struct scenario *const others[] = {&small_programs, &large_programs, &census};

    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strcmp(name, others[i]->name) == 0)
            *end++ = others[i];
    for (const struct scenario *script = scripts; script->name; script++)
        if (strcmp(name, script->name) == 0 || strcmp(name, "scripts") == 0)
            *end++ = script;
    return end;
}

static bool parse_options(int argc, char **argv, struct options *options)
{
    const struct scenario **end = options->scenarios;
    bool valid = true;

    for (int i = 1; valid && i < argc; i++) {
        if (strcmp(argv[i], "--verbose") == 0) {
            job.verbose = true;
        } else if (strcmp(argv[i], "--allow-debts") == 0) {
            job.debts_allowed = true;
        } else if (strcmp(argv[i], "--jobs") == 0 && i + 1 < argc) {
            valid = parse_number(argv[++i], &options->workers);
        } else if (strcmp(argv[i], "--ranks") == 0 && i + 1 < argc) {
            valid = parse_number(argv[++i], &options->ranks);
        } else if (strcmp(argv[i], "--per-host") == 0 && i + 1 < argc) {
            valid = parse_number(argv[++i], &options->per_host) && options->per_host;
        } else if (strcmp(argv[i], "--seeds") == 0 && i + 2 < argc) {
            valid = parse_number(argv[i + 1], &options->first) && parse_number(argv[i + 2], &options->count);
            i += 2;
        } else {
            end = add_named(end, argv[i]);
            valid = end > options->scenarios && (strcmp(end[-1]->name, argv[i]) == 0 || !strcmp(argv[i], "scripts"));
        }
    }
    return valid && end > options->scenarios && options->count && options->workers && options->ranks >= 3 &&
           options->ranks <= INT16_MAX;
}

/* A loop that never pauses stops the simulated clock, so the processor's has to end it. */
static void run_share(const struct scenario *scenario, const struct options *options, uint64_t worker, uint64_t workers)
{
    for (uint64_t i = worker; i < options->count; i += workers) {
        if (i / workers % SEEDS_PER_ALARM == 0 && scenario != &census)
            setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = ALARM_SECONDS}, NULL);
        job_run(scenario, options->first + i);
    }
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
}

/* The first worker that fails ends the others. */
static bool run_in_workers(const struct scenario *scenario, const struct options *options, int workers)
{
    pid_t ids[MOST_WORKERS];
    bool passed = true;

    fflush(stdout);
    for (int worker = 0; worker < workers; worker++) {
        ids[worker] = fork();
        if (ids[worker] == 0) {
            run_share(scenario, options, worker, workers);
            fflush(stdout);
            __real__exit(EXIT_SUCCESS);
        }
        if (ids[worker] < 0) {
            perror("sim: fork");
            passed = false;
        }
    }
    int status = 0;
    for (pid_t ended; (ended = wait(&status)) > 0;) {
        if (passed && WIFSIGNALED(status))
            printf("sim: %s: a worker was ended by signal %d\n", scenario->name, WTERMSIG(status));
        passed &= status == 0;
        for (int worker = 0; worker < workers; worker++) {
            if (ids[worker] == ended)
                ids[worker] = 0;
            else if (!passed && ids[worker] > 0)
                kill(ids[worker], SIGKILL);
        }
    }
    return passed;
}

static bool run(const struct scenario *scenario, struct options options)
{
    options.count = scenario == &census ? 1 : options.count;
    const uint64_t wanted = options.workers < MOST_WORKERS ? options.workers : MOST_WORKERS;
    const uint64_t workers = job.verbose ? 1 : wanted < options.count ? wanted : options.count;
    const double began = PMPI_Wtime();

    if (workers == 1)
        run_share(scenario, &options, 0, 1);
    else if (!run_in_workers(scenario, &options, (int)workers))
        return false;
    printf("sim: %s passes %" PRIu64 " schedules from seed %" PRIu64 " (%.1f s)\n", scenario->name, options.count,
           options.first, PMPI_Wtime() - began);
    return true;
}

/* A lone process with no launcher, network or other osc component that could be chosen. */
static void start_mpi(void)
{
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 1);
    setenv("OMPI_MCA_pml", "ob1", 1);
    setenv("OMPI_MCA_btl", "self", 1);
    setenv("OMPI_MCA_osc", "sm", 1);
    setenv("OMPI_MCA_memory", "^patcher", 1);
    MPI_Init(NULL, NULL);
    mallopt(M_TRIM_THRESHOLD, 1 << 30); /* the next schedule needs the same memory again */
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
}

int main(int argc, char **argv)
{
    size_t script_count = 0;
    cpu_set_t cores;

    while (scripts[script_count].name)
        script_count++;
    const struct scenario *chosen[argc * (script_count + 1)];
    memset(chosen, 0, sizeof chosen);
    struct options options = {.first = 1, .count = 1000, .ranks = census_ranks, .per_host = 1, .scenarios = chosen};
    options.workers = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    if (!parse_options(argc, argv, &options)) {
        fputs(usage, stderr);
        for (size_t i = 0; i < script_count; i++)
            fprintf(stderr, ",%s%s", i % 5 ? " " : "\n  ", scripts[i].name);
        fputs("\n", stderr);
        return 2;
    }
    census_ranks = (int)options.ranks;
    census_hosts = (int)((options.ranks - 1) / options.per_host + 1);

    start_mpi();
    report_crashes(argv[0]);
    jobs_start();
    bool passed = true;
    for (const struct scenario **scenario = chosen; *scenario; scenario++)
        passed &= run(*scenario, options);
    jobs_stop();
    MPI_Finalize();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
