/* Lets a second thread issue some of a rank's operations, while the first issues the others. */
#include <pthread.h>

#include "report.h"
#include "run.h"
#include "scratch.h"

struct helper {
    pthread_t thread;
    const struct step *first;
    struct run run; /* a copy, with datatypes and pending operations of its own */
};

/* MPI orders neither puts nor gets, unless they notify. */
static bool is_for_helper(const struct step *step)
{
    return step->kind == STEP_TRANSFER && step->transfer->call <= CALL_GET && step->counter == NONE && step->number % 3;
}

static bool ends_help(const struct step *step)
{
    return step->kind != STEP_TRANSFER && step->kind != STEP_LAG;
}

static void *help(void *argument)
{
    struct helper *helper = argument;
    const int rank = helper->run.rank;

    for (const struct step *step = helper->first; step && !(step->rank == rank && ends_help(step)); step = step->next)
        if (step->rank == rank && is_for_helper(step))
            start_transfer(&helper->run, step);
    free_types(&helper->run);
    return NULL;
}

void join_helper(struct run *run)
{
    if (!run->helper)
        return;
    pthread_join(run->helper->thread, NULL);
    adopt_transfers(run, &run->helper->run);
    run->helper = NULL;
}

bool helper_takes(struct run *run, const struct step *step)
{
    if (ends_help(step))
        join_helper(run);
    if (!run->threads || !is_for_helper(step))
        return false;
    if (run->helper)
        return true;
    struct helper *helper = scratch(sizeof *helper);
    *helper = (struct helper){.first = step, .run = *run};
    helper->run.pending = NULL;
    helper->run.type_count = 0;
    run->helper = helper;
    if (pthread_create(&helper->thread, NULL, help, helper) != 0)
        fail("cannot start a thread");
    return true;
}
