/* Makes the nonblocking twins of synchronisation calls, and leaves each request pending for as long as the program
 * allows. */
#include "mpix_osc_ext.h"
#include "report.h"
#include "run.h"
#include "scratch.h"

struct twin {
    struct twin *next;
    const struct step *step;
    MPI_Request request;
};

static bool is_lock(const struct step *step)
{
    return step->kind == STEP_LOCK_SHARED || step->kind == STEP_LOCK_EXCLUSIVE;
}

static bool is_flush(const struct step *step)
{
    return step->kind >= STEP_FLUSH && step->kind <= STEP_FLUSH_LOCAL_ALL;
}

void start_twin(struct run *run, const struct step *step)
{
    struct twin *twin = scratch(sizeof *twin);
    MPI_Win win = run->wins[step->window];
    const int rank = rank_in_window(run, step);

    *twin = (struct twin){.next = run->twins, .step = step};
    run->twins = twin;
    if (step->kind == STEP_FENCE)
        MPIX_Win_ifence(step->asserts, win, &twin->request);
    else if (step->kind == STEP_COMPLETE)
        MPIX_Win_icomplete(win, &twin->request);
    else if (step->kind == STEP_WAIT)
        MPIX_Win_iwait(win, &twin->request);
    else if (is_lock(step))
        MPIX_Win_ilock(step->kind == STEP_LOCK_SHARED ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, rank, step->asserts, win,
                       &twin->request);
    else if (step->kind == STEP_UNLOCK)
        MPIX_Win_iunlock(rank, win, &twin->request);
    else if (step->kind == STEP_FLUSH)
        MPIX_Win_iflush(rank, win, &twin->request);
    else
        MPIX_Win_iflush_all(win, &twin->request);
}

/* Whether `next` may run while the call of `earlier` is pending. Other ranks learn of that call only by a message, or
 * through its own windows. */
static bool may_overlap(const struct run *run, const struct step *earlier, const struct step *next)
{
    if (next->kind == STEP_LAG || next->kind == STEP_RECEIVE)
        return true;
    if (next->window == NONE || (next->kind >= STEP_CREATE && next->kind <= STEP_DETACH))
        return false;
    if (next->kind == STEP_TRANSFER && run->threads) /* the second thread runs ahead, on any window */
        return is_lock(earlier);
    if (!(next->members & earlier->members))
        return next->window != earlier->window;
    if (is_lock(earlier))
        return next->kind == STEP_TRANSFER || (next->kind == STEP_INCREMENT && !next->variant) || is_flush(next) ||
               next->kind == STEP_UNLOCK || (is_lock(next) && next->peer != earlier->peer);
    if (is_flush(earlier))
        return is_flush(next) || next->kind == STEP_UNLOCK || next->kind == STEP_UNLOCK_ALL;
    if (earlier->kind == STEP_UNLOCK)
        return next->kind == STEP_UNLOCK;
    return earlier->kind == STEP_COMPLETE && (next->kind == STEP_WAIT || next->kind == STEP_TEST);
}

void settle_twins(struct run *run, const struct step *next)
{
    for (struct twin **link = &run->twins; *link;) {
        struct twin *twin = *link;
        const struct step *step = twin->step;
        if (next && may_overlap(run, step, next)) {
            link = &twin->next;
            continue;
        }
        report_step(run->program, step);
        if (step->number % 4)
            MPI_Wait(&twin->request, MPI_STATUS_IGNORE);
        for (int done = twin->request == MPI_REQUEST_NULL; !done;)
            MPI_Test(&twin->request, &done, MPI_STATUS_IGNORE);
        if (!is_lock(step) && step->kind != STEP_WAIT)
            settle_transfers(run, step->members, step->peer);
        *link = twin->next;
    }
}
