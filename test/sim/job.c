/* Starts and ends the component in each rank, where Open MPI would, and switches between ranks. */
#include "calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arena.h"
#include "base/settings.h"
#include "base/thread.h"
#include "component/component.h"
#include "fake/fakes.h"
#include "model/program.h"

struct job job;
struct rank *self;

/* The component is compiled with its _Thread_local variables in this section. */
extern char __start_per_thread[], __stop_per_thread[];

static ext_context unused_context;
static mca_base_component_list_item_t *listing;
static char *own_host_name;

/* ---- What the component keeps on Open MPI's own objects is set up once, and serves all ranks ---- */

#define ONCE(function)                                                                                                 \
    void __real_##function(void);                                                                                      \
    void __wrap_##function(void)                                                                                       \
    {                                                                                                                  \
        static bool done;                                                                                              \
        if (!done)                                                                                                     \
            __real_##function();                                                                                       \
        done = true;                                                                                                   \
    }

ONCE(ext_run_begin)
ONCE(ext_elements_start)
ONCE(ext_layouts_start)
ONCE(ext_private_try)
ONCE(ext_info_start)

void __wrap_ext_info_stop(void)
{
}

/* No communicator belongs to two ranks, so they can share the key. */
int __wrap_PMPI_Comm_create_keyval(MPI_Comm_copy_attr_function *copy, MPI_Comm_delete_attr_function *delete,
                                   int *keyval, void *state)
{
    static int shared = MPI_KEYVAL_INVALID;
    if (shared == MPI_KEYVAL_INVALID)
        MPI_Comm_create_keyval(copy, delete, &shared, state);
    *keyval = shared;
    return MPI_SUCCESS;
}

void jobs_start(void)
{
    unused_context = ext;
    own_host_name = opal_process_info.nodename;
    opal_progress_yield_when_idle = true;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN); /* the made-up communicators are copies of it */
    listing = OBJ_NEW(mca_base_component_list_item_t);
    listing->cli_component = &mca_osc_ext_component.super.osc_version;
    opal_list_append(&ompi_osc_base_framework.framework_components, &listing->super);
}

void jobs_stop(void)
{
    opal_list_remove_item(&ompi_osc_base_framework.framework_components, &listing->super);
    OBJ_RELEASE(listing);
    opal_process_info.nodename = own_host_name;
    opal_uses_threads = false;
}

/* ---- Switching ---- */

static void switch_locals(struct thread *from, struct thread *to)
{
    const size_t size = (size_t)(__stop_per_thread - __start_per_thread);

    if (from)
        memcpy(from->locals, __start_per_thread, size);
    if (!to->locals)
        to->locals = scratch(size);
    memcpy(__start_per_thread, to->locals, size);
}

void thread_enter(struct thread *thread)
{
    if (thread != current)
        switch_locals(current, thread);
    current = thread;
    if (thread->rank == self)
        return;
    if (self)
        self->context = ext;
    self = thread->rank;
    ext = self->context;
    opal_process_info.nodename = self->host_name;
}

void maybe_preempt(void)
{
    if (job.setup.preemption_rarity && one_in(&chance, job.setup.preemption_rarity))
        pause_for(some_time(MICROSECOND, 200 * MICROSECOND));
}

/* ---- One schedule ---- */

int host_of(const struct setup *setup, int rank)
{
    return setup->by_host ? rank % setup->hosts : (int)((int64_t)rank * setup->hosts / setup->ranks);
}

/* One statement for each number, since C does not fix the order within an initialiser. */
static void draw_setup(struct setup *setup)
{
    static const int ranks[] = {1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 6, MAX_RANKS};
    static const int rarities[] = {0, 4, 16, 64};

    *setup = (struct setup){0};
    setup->ranks = ranks[between(&chance, 0, EXT_LENGTH(ranks) - 1)];
    setup->hosts = between(&chance, 1, setup->ranks);
    setup->by_host = one_in(&chance, 2);
    setup->thread_multiple = one_in(&chance, 5);
    setup->rdma = one_in(&chance, 3);
    setup->cma = !one_in(&chance, 3);
    setup->shared_memory = !one_in(&chance, 8);
    setup->eager_exchange = one_in(&chance, 6);
    setup->progress_thread = one_in(&chance, 6) ? (one_in(&chance, 4) ? 1 : EXT_AUTO) : 0;
    setup->ucx_rma = one_in(&chance, 2) ? EXT_UCX_RMA_AUTO : between(&chance, EXT_UCX_RMA_ALWAYS, EXT_UCX_RMA_NEVER);
    setup->latency = some_time(MICROSECOND, 500 * MICROSECOND);
    setup->contact_delay = some_time(MICROSECOND, 3 * MILLISECOND);
    setup->lateness = some_time(MICROSECOND, 200 * MILLISECOND);
    setup->lookups_wait = one_in(&chance, 2);
    setup->absence = some_time(MICROSECOND, 200 * MILLISECOND);
    setup->absence_rarity = rarities[between(&chance, 0, EXT_LENGTH(rarities) - 1)];
    setup->preemption_rarity = rarities[between(&chance, 0, EXT_LENGTH(rarities) - 1)];
}

static void apply_setup(const struct setup *setup)
{
    opal_uses_threads = setup->thread_multiple;
    ext_settings.cma = setup->cma;
    ext_settings.shared_memory = setup->shared_memory;
    ext_settings.ucx_rma = setup->ucx_rma;
    ext_settings.progress_thread = setup->progress_thread;
    ext_hints_reset_defaults();
    ext_default_hints.of[EXT_HINT_EAGER] = setup->eager_exchange;
}

/* A real process keeps these until it exits. */
static void free_thread_records(void)
{
    for (int i = 0; i < EXT_THREAD_BUCKETS; i++) {
        for (ext_thread *record = ext.threads->buckets[i], *next; record; record = next) {
            next = record->next;
            free(record);
        }
    }
    free(ext.threads);
}

static void live(void *unused)
{
    (void)unused;
    mca_osc_ext_component.super.osc_init(false, job.setup.thread_multiple);
    ext.named = true;
    job.scenario->run(self->number, self->world);
    MPI_Barrier(self->world); /* as in MPI_Finalize */
    MPI_Comm_free(&self->world);
    mca_osc_ext_component.super.osc_finalize();
    lookups_end();
    free_thread_records();
}

void job_run(const struct scenario *scenario, uint64_t seed)
{
    struct setup *setup = &job.setup;

    job.scenario = scenario;
    job.seed = seed;
    job.ranks = NULL;
    self = NULL;
    scratch_release();
    schedule_reset(seed);
    draw_setup(setup);
    scenario->prepare(setup, seed);
    apply_setup(setup);
    if (job.verbose)
        report_setup();
    job.ranks = scratch(setup->ranks * sizeof *job.ranks);
    for (int number = 0; number < setup->ranks; number++) {
        struct rank *rank = &job.ranks[number];
        *rank = (struct rank){.number = number, .host = host_of(setup, number), .context = unused_context};
        snprintf(rank->host_name, sizeof rank->host_name, "host%d", rank->host);
        thread_start(rank, live, NULL, some_time(MICROSECOND, setup->lateness));
    }
    worlds_create();
    schedule_run();
}
