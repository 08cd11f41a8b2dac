/* Runs the steps that make, change and free windows. */
#include <string.h>

#include "mpix_osc_ext.h"
#include "report.h"
#include "run.h"
#include "scratch.h"

static MPI_Info make_info(const char *text)
{
    MPI_Info info = MPI_INFO_NULL;
    if (!text || !*text)
        return info;
    MPI_Info_create(&info);
    char *rest = NULL;
    for (char *key = strtok_r(scratch_copy(text, strlen(text) + 1), "=", &rest); key; key = strtok_r(NULL, "=", &rest))
        MPI_Info_set(info, key, strtok_r(NULL, " ", &rest));
    return info;
}

/* The program's own memory for a window, with its first contents. An empty one has a NULL base. */
static uint8_t *own_memory(struct run *run, const struct step *step)
{
    uint8_t *place = NULL;
    if (run->program->windows[step->window].flavor == FLAVOR_DYNAMIC)
        place = run->slabs + (size_t)step->window * SLAB;
    else if (step->variant)
        MPI_Alloc_mem(GUARD + step->size + GUARD, MPI_INFO_NULL, &place);
    struct buffer *buffer = buffer_new(step, step->size, place);
    buffer->from_mpi = step->variant;
    memcpy(buffer->bytes, step->bytes, step->size);
    run->memory[step->window] = buffer;
    return step->size ? buffer->bytes : NULL;
}

static void *attribute(MPI_Win win, int key)
{
    void *value = NULL;
    int found = 0;
    MPI_Win_get_attr(win, key, &value, &found);
    if (!found)
        fail("wrong attributes: key %d is missing", key);
    return value;
}

static void check_attributes(const struct run *run, const struct step *step)
{
    const struct window *window = &run->program->windows[step->window];
    MPI_Win win = run->wins[step->window];
    if (window->flavor == FLAVOR_DYNAMIC)
        return;
    if (step->size && attribute(win, MPI_WIN_BASE) != run->bases[step->window])
        fail("wrong MPI_WIN_BASE");
    expect_number("MPI_WIN_SIZE", *(MPI_Aint *)attribute(win, MPI_WIN_SIZE), step->size);
    expect_number("MPI_WIN_DISP_UNIT", *(int *)attribute(win, MPI_WIN_DISP_UNIT), step->unit);
    expect_number("MPI_WIN_MODEL", *(int *)attribute(win, MPI_WIN_MODEL),
                  window->separate ? MPI_WIN_SEPARATE : MPI_WIN_UNIFIED);
}

static void create(struct run *run, const struct step *step, MPI_Info info)
{
    const struct window *window = &run->program->windows[step->window];
    MPI_Comm comm = run->comms[window->comm];
    MPI_Win *win = &run->wins[step->window];
    uint8_t **base = &run->bases[step->window];
    if (window->flavor == FLAVOR_ALLOCATE) {
        MPI_Win_allocate(step->size, step->unit, info, comm, base, win);
    } else if (window->flavor == FLAVOR_SHARED) {
        MPI_Win_allocate_shared(step->size, step->unit, info, comm, base, win);
    } else {
        *base = own_memory(run, step);
        if (window->flavor == FLAVOR_CREATE)
            MPI_Win_create(*base, step->size, step->unit, info, comm, win);
        else
            MPI_Win_create_dynamic(info, comm, win);
    }
    report_errors_of(*win);
    check_attributes(run, step);
}

/* Each rank has its own order, and passes MPI_WIN_NULL for only some of the handles that it is not in. */
static void combine(struct run *run, const struct step *step)
{
    struct random random = {step->value};
    MPI_Win wins[MAX_WINDOWS];
    int count = 0;
    for (unsigned left = step->set; left;) {
        const int handle = one_of(&random, left);
        if (run->wins[handle] != MPI_WIN_NULL || one_in(&random, 2))
            wins[count++] = run->wins[handle];
        left &= ~bit(handle);
    }
    MPIX_Win_combine(count, wins, run->comms[run->program->windows[step->window].comm], &run->wins[step->window]);
    report_errors_of(run->wins[step->window]);
}

void run_window_step(struct run *run, const struct step *step)
{
    const int window = step->window;
    MPI_Info info = make_info(step->info);
    switch (step->kind) {
    case STEP_CREATE:
        create(run, step, info);
        break;
    case STEP_COMBINE:
        combine(run, step);
        break;
    case STEP_FREE:
        MPI_Win_free(&run->wins[window]);
        if (run->memory[window])
            buffer_retire(run, run->memory[window], "window memory", step->bytes);
        break;
    case STEP_RETIRE:
        buffer_retire(run, run->memory[window], "window memory", step->bytes);
        break;
    case STEP_REBIND:
        run->bases[window] = own_memory(run, step);
        MPIX_Win_rebind(run->wins[window], run->bases[window], step->size, step->unit);
        check_attributes(run, step);
        break;
    case STEP_SET_INFO:
        MPI_Win_set_info(run->wins[window], info);
        break;
    case STEP_ATTACH:
        MPI_Win_attach(run->wins[window], run->bases[window] + step->offset, step->size);
        break;
    default:
        MPI_Win_detach(run->wins[window], run->bases[window] + step->offset);
    }
    if (info != MPI_INFO_NULL)
        MPI_Info_free(&info);
}
