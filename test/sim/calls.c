/* What happens between a simulated program's calls. */
#include "calls.h"

#include <time.h>

#include "debts.h"
#include "job.h"
#include "model/report.h"

void call_begin(const char *name, unsigned kind, const char *file, int line)
{
    const struct setup *setup = &job.setup;

    if (kind & CALL_POLLS)
        pause_polling();
    else if (setup->absence_rarity && one_in(&chance, setup->absence_rarity))
        pause_for(some_time(MICROSECOND, setup->absence));
    else
        pause_for(random_bits(&chance) % MICROSECOND);
    if (!(kind & CALL_POLLS))
        current->idle_since = now;
    current->call = name;
    current->file = file;
    current->line = line;
    current->call_began = now;
    if (job.verbose && !(kind & CALL_POLLS))
        trace("calls %s", name);
}

int call_end(unsigned kind, int error)
{
    if (error && !job.setup.errors_expected) {
        char text[MPI_MAX_ERROR_STRING];
        int length = 0;
        MPI_Error_string(error, text, &length);
        fail("error in %s: %s", current->call, text);
    }
    debts_check(kind & CALL_FOREIGN);
    if (job.verbose && !(kind & CALL_POLLS))
        trace("leaves %s%s", current->call, error ? " with an error" : "");
    if (!(kind & CALL_POLLS))
        current->idle_since = now;
    current->call = NULL;
    return error;
}

int __wrap_nanosleep(const struct timespec *length, struct timespec *left)
{
    (void)left;
    pause_for((uint64_t)length->tv_sec * SECOND + (uint64_t)length->tv_nsec);
    return 0;
}
