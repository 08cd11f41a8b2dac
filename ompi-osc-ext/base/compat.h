/* Open MPI's internals, and every difference between its versions 4.1, 5.0 and 6.0. */
#ifndef EXT_BASE_COMPAT_H
#define EXT_BASE_COMPAT_H

#include "ompi_config.h"

#include "ompi/attribute/attribute.h"
#include "ompi/communicator/communicator.h"
#include "ompi/datatype/ompi_datatype.h"
#include "ompi/group/group.h"
#include "ompi/mca/osc/base/base.h"
#include "ompi/mca/osc/osc.h"
#include "ompi/op/op.h"
#include "ompi/proc/proc.h"
#include "ompi/request/request.h"
#include "ompi/runtime/mpiruntime.h"
#include "ompi/win/win.h"
#include "opal/runtime/opal_progress.h"
#include "opal/util/output.h"

#if OMPI_MAJOR_VERSION >= 5
#include "ompi/instance/instance.h"
#include "opal/mca/pmix/pmix-internal.h"
#else
#include "opal/mca/pmix/pmix.h"
#endif

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if OMPI_MAJOR_VERSION >= 6
typedef size_t ext_count;
typedef ptrdiff_t ext_unit;
#define EXT_OSC_VERSION OMPI_OSC_BASE_VERSION_4_0_0
#else
typedef int ext_count;
typedef int ext_unit;
#define EXT_OSC_VERSION OMPI_OSC_BASE_VERSION_3_0_0
#endif

#ifdef MPI_ERR_RMA_NOTIFICATION
#define EXT_ERR_COUNTER MPI_ERR_RMA_NOTIFICATION
#else
#define EXT_ERR_COUNTER MPI_ERR_RMA_RANGE
#endif

/* A process's name in one word, which is never 0. */
typedef uint64_t ext_name;

static inline ext_name ext_name_of(opal_process_name_t name)
{
    return ~((uint64_t)name.jobid << 32 | name.vpid);
}

static inline opal_process_name_t ext_name_parts(ext_name name)
{
    return (opal_process_name_t){.jobid = (opal_jobid_t)(~name >> 32), .vpid = (opal_vpid_t)~name};
}

/* Open MPI's own function looks a placeholder up in its table of processes, which another thread may be changing. */
static inline ext_name ext_group_name(ompi_group_t *group, int rank)
{
    if (!OMPI_GROUP_IS_DENSE(group))
        return ext_name_of(ompi_group_get_proc_name(group, rank));
    ompi_proc_t *process = __atomic_load_n(&group->grp_proc_pointers[rank], __ATOMIC_ACQUIRE);
    return ext_name_of(ompi_proc_is_sentinel(process) ? ompi_proc_sentinel_to_name((uintptr_t)process)
                                                      : process->super.proc_name);
}

/* Open MPI has a process structure for everyone on this host, but a group may hold a placeholder in its stead until
 * the first message. So this does need the table, and is not for the paths of operations. */
static inline bool ext_group_shares_host(ompi_group_t *group, int rank)
{
    ompi_proc_t *process = ompi_group_get_proc_ptr_raw(group, rank);
    return !ompi_proc_is_sentinel(process) && OPAL_PROC_ON_LOCAL_NODE(process->super.proc_flags);
}

/* Writes the PMIx namespace of a process. */
static inline void ext_name_space(ext_name name, char *space, size_t size)
{
#if OMPI_MAJOR_VERSION >= 5
    pmix_nspace_t found = {0};
    opal_pmix_convert_jobid(found, ext_name_parts(name).jobid);
    (void)snprintf(space, size, "%s", found);
#else
    const opal_jobid_t job = ext_name_parts(name).jobid;
    const char *found = opal_pmix.get_nspace(job);
    if (found)
        (void)snprintf(space, size, "%s", found);
    else /* a job that this process has not yet heard of; mpirun names jobs by their number */
        (void)snprintf(space, size, "%u", job);
#endif
}

/* The part of a communicator's context id that all of its ranks agree on. */
static inline void ext_comm_context(ompi_communicator_t *comm, uint64_t context[2])
{
#if OMPI_MAJOR_VERSION >= 5
    context[0] = comm->c_contextid.cid_base;
    context[1] = comm->c_contextid.cid_sub.u64;
#else
    context[0] = 0;
    context[1] = comm->c_contextid;
#endif
}

/* The strings of info objects. */
#if OMPI_MAJOR_VERSION >= 5
typedef const char ext_info_char;
#define EXT_INFO_TEXT(field) ((field)->string)
#else
typedef char ext_info_char;
#define EXT_INFO_TEXT(field) (field)
#endif

/* 4.1 keeps the user's own value too, under the key with a prefix, and so can't subscribe to a long key. */
static inline bool ext_info_can_subscribe(const char *key)
{
#if OMPI_MAJOR_VERSION >= 5
    (void)key;
    return true;
#else
    return strlen(OPAL_INFO_SAVE_PREFIX) + strlen(key) <= OPAL_MAX_INFO_KEY;
#endif
}

/* Makes MPI_Win_get_info show this value, and not the user's own. */
void ext_info_report(opal_info_t *info, const char *key, const char *text);

/* Whether the Open MPI in this process is of the series, and has the structures, that we were built for. If not, says
 * so. */
bool ext_fits_open_mpi(void);

/* From 5.0 on, MPI runs from the first MPI_Init or MPI_Session_init until all that were begun have ended, and may then
 * start again. These two bracket such a run. */
void ext_run_begin(void);
/* MPI_Finalize has a barrier and MPI_Session_finalize has none. If all of the job's processes call this `together`, it
 * makes up for that: it calls `poll`, if given, until they have come. Returns whether they are known to have. */
bool ext_run_end(bool together, int (*poll)(void));

/* PMIx keeps what earlier runs have published. Writes the name under which this run publishes `key` for its job. */
void ext_run_key(const char *key, char *name, size_t size);

/* Whether Open MPI has finished starting. */
static inline bool ext_initialized(void)
{
#if OMPI_MAJOR_VERSION >= 5
    return opal_pointer_array_get_item(&ompi_instance_f_to_c_table, 1) != NULL; /* the first after MPI_SESSION_NULL */
#else
    return ompi_mpi_state >= OMPI_MPI_STATE_INIT_COMPLETED;
#endif
}

/* Whether the application's last MPI call is over, so that peers may be gone. */
static inline bool ext_finalizing(void)
{
#if OMPI_MAJOR_VERSION >= 5
    /* MPI_Init counts as a session until the barrier in MPI_Finalize has ended. */
    return ompi_instance_count <= (ompi_mpi_state == OMPI_MPI_STATE_FINALIZE_PAST_COMM_SELF_DESTRUCT ? 1 : 0);
#else
    return ompi_mpi_state >= OMPI_MPI_STATE_FINALIZE_PAST_COMM_SELF_DESTRUCT;
#endif
}

/* Whether the process can't have ended in good order, since its MPI_Finalize would wait for this one's. */
bool ext_must_be_running(ext_name name);

/* Raises an error that has no valid handle to go to. */
static inline void ext_raise_without_handle(int error, const char *call)
{
#if OMPI_MAJOR_VERSION >= 5
    OMPI_ERRHANDLER_NOHANDLE_INVOKE(error, call);
#else
    OMPI_ERRHANDLER_INVOKE(MPI_COMM_WORLD, error, call);
#endif
}

#endif
