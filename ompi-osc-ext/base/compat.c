/* The check of Open MPI's version, what MPI Sessions need, and what the info objects of 4.1 need. */
#include "base/compat.h"

#include "base/fit.h"

#include "ompi/runtime/params.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static unsigned runs;
static int state_at_begin;
static bool finalize_is_local; /* its barrier may take in only this host */

static bool fits_structures(void)
{
    const ext_structure misfit = ext_first_misfit();
    if (misfit.name)
        (void)fprintf(stderr,
                      "osc ext: built for an Open MPI whose %s has another size, so it declines to run in this one "
                      "(%zu bytes there, %zu here). Build it with this one's mpicc.\n",
                      misfit.name, misfit.in_headers, misfit.in_library);
    return !misfit.name;
}

/* Versions that differ in their structures give the osc interface the same number. */
bool ext_fits_open_mpi(void)
{
    char running[MPI_MAX_LIBRARY_VERSION_STRING], built[32];
    int length;

    PMPI_Get_library_version(running, &length);
    length = snprintf(built, sizeof built, "Open MPI v%d.%d.", OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION);
    if (strncmp(running, built, (size_t)length) == 0)
        return fits_structures();
    (void)fprintf(stderr, "osc ext: built for %sx, so it declines to run in %.*s. Build it with this one's mpicc.\n",
                  built, (int)strcspn(running, ","), running);
    return false;
}

/* Open MPI starts each run with a barrier over the job, so all of its processes count alike. */
void ext_run_begin(void)
{
    runs++;
    state_at_begin = ompi_mpi_state;
#if OMPI_MAJOR_VERSION < 5
    /* Slurm 22.05 ends a fence without asking the other hosts, unless it collects data. */
    const char *space = opal_pmix.get_nspace ? opal_pmix.get_nspace(OPAL_PROC_MY_NAME.jobid) : NULL;
    finalize_is_local = space && strstr(space, "slurm.pmix.") == space &&
                        opal_process_info.num_local_peers + 1 < ompi_proc_world_size();
#endif
}

void ext_run_key(const char *key, char *name, size_t size)
{
    if (runs > 1)
        (void)snprintf(name, size, "%s.%u", key, runs);
    else
        (void)snprintf(name, size, "%s", key);
}

static void all_came(int status, void *done)
{
    (void)status;
    atomic_store((atomic_bool *)done, true);
}

static bool start_fence(atomic_bool *done)
{
#if OMPI_MAJOR_VERSION >= 5
    return PMIx_Fence_nb(NULL, 0, NULL, 0, all_came, done) == PMIX_SUCCESS;
#else
    return opal_pmix.fence_nb(NULL, finalize_is_local, all_came, done) == OPAL_SUCCESS;
#endif
}

bool ext_run_end(bool together, int (*poll)(void))
{
    enum { PAUSE_US = 100 };
    atomic_bool done = false;

    /* The state is that of MPI_Init and MPI_Finalize, which sessions leave alone. */
    if (ompi_mpi_state != state_at_begin && (!finalize_is_local || ompi_async_mpi_finalize))
        return !ompi_async_mpi_finalize;
    if (!together || !start_fence(&done))
        return false;
    while (!atomic_load(&done))
        if (!poll || !poll())
            usleep(PAUSE_US);
    return true;
}

bool ext_must_be_running(ext_name name)
{
    return ompi_mpi_state == OMPI_MPI_STATE_INIT_COMPLETED && !ompi_async_mpi_finalize && !finalize_is_local &&
           ext_name_parts(name).jobid == OPAL_PROC_MY_NAME.jobid;
}

void ext_info_report(opal_info_t *info, const char *key, const char *text)
{
#if OMPI_MAJOR_VERSION < 5
    char users[2 * OPAL_MAX_INFO_KEY];
    (void)snprintf(users, sizeof users, OPAL_INFO_SAVE_PREFIX "%s", key);
    opal_info_delete(info, users);
#endif
    opal_info_set(info, key, text);
}
