/* The table of families. A communicator caches its family in an attribute, so its group is read once. */
#include "window/family.h"

#include "base/context.h"
#include "base/report.h"

#include <stdlib.h>

struct ext_families {
    ext_map by_hash;
    int keyval;
};

void ext_families_open(void)
{
    ext.families = ext_zalloc(sizeof *ext.families);
}

void ext_families_start(void)
{
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &ext.families->keyval, NULL);
}

void ext_families_close(void)
{
    EXT_MAP_FOREACH (slot, &ext.families->by_hash) {
        ext_family *family = (ext_family *)(uintptr_t)slot->value;
        ext_map_clear(&family->ranks);
        free(family->neighbours);
        free(family);
    }
    ext_map_clear(&ext.families->by_hash);
    free(ext.families);
}

static uint64_t hash_of(ompi_communicator_t *comm)
{
    uint64_t context[2];
    ext_comm_context(comm, context);
    uint64_t hash = ext_mix(ext_mix(context[0] + 1) + context[1]);
    for (int rank = 0; rank < ompi_comm_size(comm); rank++)
        hash = ext_mix(hash + ext_group_name(comm->c_local_group, rank));
    return hash | 1;
}

/* Open MPI has a process structure for everyone on this host, and a mere name for most others. */
static void locate_members(ext_family *family, ompi_group_t *group)
{
    for (int rank = 0; rank < group->grp_proc_count; rank++) {
        const ompi_proc_t *process = ompi_group_peer_lookup_existing(group, rank);
        const ext_name name = ext_group_name(group, rank);
        if (rank == group->grp_my_rank)
            continue;
        family->spans_jobs |= ext_name_parts(name).jobid != OPAL_PROC_MY_NAME.jobid;
        if (!process || !OPAL_PROC_ON_LOCAL_NODE(process->super.proc_flags)) {
            family->spans_hosts = true;
            continue;
        }
        family->neighbours = ext_realloc(family->neighbours, (size_t)(family->neighbour_count + 1) * sizeof name);
        family->neighbours[family->neighbour_count++] = name;
    }
}

ext_family *ext_family_of(ompi_communicator_t *comm)
{
    void *cached = NULL;
    int found = 0;

    ompi_attr_get_c(comm->c_keyhash, ext.families->keyval, &cached, &found);
    if (found)
        return cached;
    const uint64_t hash = hash_of(comm);
    ext_family *family = ext_family_find(hash);
    if (!family) {
        family = ext_zalloc(sizeof *family);
        family->hash = hash;
        locate_members(family, comm->c_local_group);
        ext_map_set(&ext.families->by_hash, hash, (uintptr_t)family);
    }
    PMPI_Comm_set_attr(comm, ext.families->keyval, family);
    return family;
}

ext_family *ext_family_find(uint64_t hash)
{
    return ext_map_pointer(&ext.families->by_hash, hash);
}

enum { BIAS = 2 }; /* keeps "no member" apart from "not cached" */

EXT_OUT_OF_LINE static int search_rank(ext_family *family, ompi_group_t *group, ext_name name)
{
    /* The search starts where the process would be in MPI_COMM_WORLD. */
    const size_t size = (size_t)group->grp_proc_count;
    int found = -1;
    for (size_t i = 0; i < size && found < 0; i++) {
        const int rank = (int)((ext_name_parts(name).vpid + i) % size);
        if (ext_group_name(group, rank) == name)
            found = rank;
    }
    ext_map_set(&family->ranks, name, (uint64_t)((int64_t)found + BIAS));
    return found;
}

int ext_family_rank(ext_family *family, ompi_group_t *group, ext_name name)
{
    const uint64_t cached = ext_map_get(&family->ranks, name);
    return EXT_LIKELY(cached) ? (int)(cached - BIAS) : search_rank(family, group, name);
}
