/* Stands in for the parts of Open MPI that know of other processes: groups and communicators are made up, and the few
 * two-sided calls of simulated programs are replaced through the profiling interface. Windows, datatypes, info and
 * requests are Open MPI's own. */
#include "base/compat.h"

#include "arena.h"
#include "fakes.h"
#include "model/report.h"

enum { CONTEXTS = 64 };

struct message {
    struct message *next;
    int source;
};

/* What a rank brings to a collective call. */
struct share {
    uint64_t value, contexts;
    int key;
};

struct collective {
    struct collective *next;
    int arrived;
    struct share shares[];
};

struct member {
    /* The process as those on its host see it, and as the others do. */
    ompi_proc_t near, far;
    struct message *messages;
    struct collective **next_collective;
    MPI_Comm comms[CONTEXTS]; /* the last with each context id */
};

/* ---- Groups and communicators ---- */

static ompi_proc_t *seen_from(const struct rank *viewer, int rank)
{
    struct member *member = job.ranks[rank].member;
    return job.ranks[rank].host == viewer->host ? &member->near : &member->far;
}

static MPI_Comm make_comm(struct rank *owner, int context, ompi_proc_t **processes, int size, int rank)
{
    MPI_Comm comm = scratch_copy(MPI_COMM_SELF, sizeof *comm);
    ompi_group_t *group = scratch_copy(comm->c_local_group, sizeof *group);

    group->grp_proc_pointers = processes;
    group->grp_proc_count = size;
    group->grp_my_rank = comm->c_my_rank = rank;
    group->grp_flags = OMPI_GROUP_DENSE;
    comm->c_local_group = comm->c_remote_group = group;
    comm->c_keyhash = NULL;
#if OMPI_MAJOR_VERSION >= 5
    comm->c_contextid.cid_sub.u64 = (uint64_t)context;
#else
    comm->c_contextid = (uint32_t)context;
#endif
    ((opal_object_t *)comm)->obj_reference_count = 2; /* the program's, and one that keeps the destructor away */
    owner->member->comms[context] = comm;
    return comm;
}

int MPI_Comm_free(MPI_Comm *comm)
{
    if ((*comm)->c_keyhash) {
        ompi_attr_delete_all(COMM_ATTR, *comm, (*comm)->c_keyhash);
        OBJ_RELEASE((*comm)->c_keyhash);
    }
    OBJ_RELEASE(*comm);
    *comm = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

/* A bit for each context id. One stays taken while anyone has a reference to its communicator. */
static uint64_t contexts_taken(void)
{
    uint64_t taken = 0;
    for (int context = 0; context < CONTEXTS; context++) {
        const opal_object_t *comm = (opal_object_t *)self->member->comms[context];
        taken |= (uint64_t)(comm && comm->obj_reference_count > 1) << context;
    }
    return taken;
}

void worlds_create(void)
{
    const int ranks = job.setup.ranks;
    const opal_jobid_t number = between(&chance, 1, INT16_MAX); /* the order of windows' ids depends on it */
    struct collective **first_collective = scratch(sizeof *first_collective);
    ompi_proc_t ***view_of_host = scratch(job.setup.hosts * sizeof *view_of_host);

    for (int rank = 0; rank < ranks; rank++) {
        struct member *member = job.ranks[rank].member = scratch(sizeof *member);
        member->near = *ompi_proc_local();
        member->near.super.proc_name = (opal_process_name_t){.jobid = number, .vpid = (opal_vpid_t)rank};
        member->far = member->near;
        member->far.super.proc_flags = OPAL_PROC_NON_LOCAL;
        member->next_collective = first_collective;
    }
    for (struct rank *rank = job.ranks; rank < job.ranks + ranks; rank++) {
        ompi_proc_t **view = view_of_host[rank->host];
        if (!view) {
            view = view_of_host[rank->host] = scratch(ranks * sizeof *view);
            for (int other = 0; other < ranks; other++)
                view[other] = seen_from(rank, other);
        }
        rank->world = make_comm(rank, 0, view, ranks, rank->number);
    }
}

int __wrap_ompi_proc_world_size(void)
{
    return job.setup.ranks;
}

opal_proc_t *__wrap_opal_proc_local_get(void)
{
    return &self->member->near.super;
}

/* ---- Progress ---- */

int __wrap_opal_progress_register(opal_progress_callback_t callback)
{
    self->progress = callback;
    return OPAL_SUCCESS;
}

int __wrap_opal_progress_unregister(opal_progress_callback_t callback)
{
    (void)callback;
    self->progress = NULL;
    return OPAL_SUCCESS;
}

/* Its result, which only later versions have, counts events. */
int __wrap_opal_progress(void)
{
    maybe_preempt();
    pause_polling();
    const int events = self->progress ? self->progress() : 0;
    if (events)
        current->idle_since = now;
    return events;
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    while (!REQUEST_COMPLETE(*request))
        opal_progress();
    return PMPI_Wait(request, status);
}

int MPI_Test(MPI_Request *request, int *done, MPI_Status *status)
{
    if (!REQUEST_COMPLETE(*request))
        opal_progress();
    *done = REQUEST_COMPLETE(*request);
    return *done ? PMPI_Wait(request, status) : MPI_SUCCESS;
}

double MPI_Wtime(void)
{
    return (double)now / SECOND;
}

/* ---- Empty messages ---- */

static void expect_world(MPI_Comm comm, bool supported)
{
    if (comm != self->world || !supported)
        fail("%s is simulated only on the world, and not with these arguments", current->call);
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm)
{
    struct member *to = job.ranks[rank].member;

    (void)buffer, (void)type;
    expect_world(comm, count == 0 && tag == 0);
    to->messages = scratch_copy(&(struct message){to->messages, self->number}, sizeof *to->messages);
    nudge(&job.ranks[rank]);
    return MPI_SUCCESS;
}

static bool take_message(int source)
{
    for (struct message **place = &self->member->messages; *place; place = &(*place)->next) {
        if ((*place)->source == source) {
            *place = (*place)->next;
            return true;
        }
    }
    return false;
}

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Status *status)
{
    (void)buffer, (void)type;
    expect_world(comm, count == 0 && tag == 0 && rank >= 0 && status == MPI_STATUS_IGNORE);
    while (!take_message(rank))
        opal_progress();
    return MPI_SUCCESS;
}

/* Only for the progress that it drives: no message has another tag than 0. */
int MPI_Iprobe(int rank, int tag, MPI_Comm comm, int *found, MPI_Status *status)
{
    (void)rank, (void)status;
    expect_world(comm, tag > 0);
    opal_progress();
    *found = false;
    return MPI_SUCCESS;
}

/* ---- Collective calls ---- */

static const struct share *gather(MPI_Comm comm, struct share own)
{
    struct collective **place = self->member->next_collective;
    const int ranks = job.setup.ranks;

    expect_world(comm, true);
    if (!*place)
        *place = scratch(sizeof **place + ranks * sizeof own);
    struct collective *collective = *place;
    self->member->next_collective = &collective->next;
    collective->shares[self->number] = own;
    if (++collective->arrived == ranks)
        for (int rank = 0; rank < ranks; rank++)
            nudge(&job.ranks[rank]);
    while (collective->arrived < ranks)
        opal_progress();
    return collective->shares;
}

int MPI_Barrier(MPI_Comm comm)
{
    gather(comm, (struct share){0});
    return MPI_SUCCESS;
}

int MPI_Allreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    uint64_t *sum = to;

    expect_world(comm, from == MPI_IN_PLACE && count == 1 && type == MPI_UINT64_T && op == MPI_SUM);
    const struct share *shares = gather(comm, (struct share){.value = *sum});
    *sum = 0;
    for (int rank = 0; rank < job.setup.ranks; rank++)
        *sum += shares[rank].value;
    return MPI_SUCCESS;
}

/* The keys must be the new ranks. As in Open MPI, the parts share the lowest context id that is free everywhere. */
int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm *part)
{
    const struct share *shares = gather(comm, (struct share){(uint64_t)colour, contexts_taken(), key});
    ompi_proc_t **processes = scratch(job.setup.ranks * sizeof *processes);
    uint64_t contexts = 0;
    int size = 0;

    for (int rank = 0; rank < job.setup.ranks; rank++) {
        contexts |= shares[rank].contexts;
        if (shares[rank].value == (uint64_t)colour) {
            processes[shares[rank].key] = seen_from(self, rank);
            size++;
        }
    }
    *part = make_comm(self, __builtin_ctzll(~contexts), processes, size, key);
    return MPI_SUCCESS;
}
