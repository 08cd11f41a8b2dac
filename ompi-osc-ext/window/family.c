/* The table of families, and their end. A communicator caches its family in an attribute, so its group is read once.
 *
 * A neighbour takes a window that it can't find in the directory, nor a later one of the family, for one that is yet to
 * come. After a free without a barrier it may look at any time. So such a family stays in the directory until each
 * neighbour has said farewell there, which it does when it has no window of the family left. */
#include "window/family.h"

#include "base/context.h"
#include "base/report.h"
#include "base/system.h"
#include "base/wait.h"
#include "transport/peer.h"
#include "window/directory.h"

#include <stdlib.h>

enum { REMEMBERED = 16, TRIES = 3 }; /* ended families; parting ones that are looked at when one begins or ends */

struct ext_families {
    ext_map by_hash;
    int keyval;
    ext_list parting, ended; /* the oldest first */
    int ended_count;
};

/* ---- The end of a family ---- */

static void destroy(ext_family *family)
{
    ext_map_clear(&family->ranks);
    free(family->neighbours);
    free(family->rounds);
    free(family);
}

static void end(ext_family *family)
{
    struct ext_families *families = ext.families;

    family->state = EXT_FAMILY_ENDED;
    ext_list_add(&families->ended, &family->node);
    if (++families->ended_count <= REMEMBERED)
        return;
    ext_family *oldest = EXT_CONTAINER(families->ended.next, ext_family, node);
    ompi_communicator_t *comm = oldest->comm;
    families->ended_count--;
    ext_list_remove(&oldest->node);
    ext_map_erase(&families->by_hash, oldest->hash);
    ext_directory_forget(oldest->hash);
    destroy(oldest);
    OBJ_RELEASE(comm);
}

void ext_family_seek_neighbours(ext_family *family)
{
    if (family->neighbours_sought)
        return;
    for (int i = 0; i < family->neighbour_count; i++)
        ext_peer_named(family->neighbours[i]);
    family->neighbours_sought = ext_max(ext_now_ns(), 1);
}

/* Such a neighbour says no farewell, and does not look either. */
static bool is_out_of_sight(const ext_peer *peer)
{
    return !peer->segment || atomic_load(&peer->segment->header->directory.closed);
}

static bool has_parted(ext_family *family)
{
    int silent = 0;

    for (; family->neighbours_told < family->neighbour_count; family->neighbours_told++) {
        const ext_peer *peer = ext_peer_named(family->neighbours[family->neighbours_told]);
        if (peer->route == EXT_ROUTE_UNKNOWN)
            ext_peers_poll();
        if (peer->route == EXT_ROUTE_UNKNOWN ||
            (peer->segment && !ext_directory_say_farewell(peer->segment, family->hash)))
            return false;
    }
    for (int i = 0; i < family->neighbour_count; i++)
        silent += is_out_of_sight(ext_peer_named(family->neighbours[i]));
    return ext_directory_farewells(family->hash) + silent >= family->neighbour_count;
}

static void try_to_part(ext_family *family)
{
    ext_list_remove(&family->node);
    if (has_parted(family))
        end(family);
    else
        ext_list_add(&ext.families->parting, &family->node);
}

static void advance_parting(void)
{
    for (int tries = TRIES; tries && !ext_list_empty(&ext.families->parting); tries--)
        try_to_part(EXT_CONTAINER(ext.families->parting.next, ext_family, node));
}

static void end_if_done(ext_family *family)
{
    if (family->state != EXT_FAMILY_ORPHANED || family->ended != family->created || ext_finalizing())
        return;
    advance_parting();
    if (!family->freed_locally) {
        end(family);
        return;
    }
    family->state = EXT_FAMILY_PARTING;
    ext_family_seek_neighbours(family);
    try_to_part(family);
}

void ext_family_window_ended(ext_family *family)
{
    EXT_ASSERT(family->ended < family->created);
    family->ended++;
    end_if_done(family);
}

/* Takes the place of the application's reference. So one that is left at the end is Open MPI's to release, as for any
 * communicator that was not freed; from 5.0 on it does that before the component ends.
 * Open MPI may also call this when the component has ended, or has started again. */
static int communicator_freed(MPI_Comm comm, int keyval, void *cached, void *unused)
{
    ext_family *family = cached;

    (void)unused;
    ext_enter();
    if (ext.families && keyval == ext.families->keyval && comm != MPI_COMM_SELF && !ext_finalizing()) {
        OBJ_RETAIN(comm);
        family->comm = comm;
        family->state = EXT_FAMILY_ORPHANED;
        end_if_done(family);
    }
    return ext_leave_with(MPI_SUCCESS);
}

void ext_families_open(void)
{
    ext.families = ext_zalloc(sizeof *ext.families);
    ext.families->keyval = MPI_KEYVAL_INVALID;
    ext_list_init(&ext.families->parting);
    ext_list_init(&ext.families->ended);
}

void ext_families_start(void)
{
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, communicator_freed, &ext.families->keyval, NULL);
}

void ext_families_close(void)
{
    struct ext_families *families = ext.families;

    ext.families = NULL;
    EXT_MAP_FOREACH (slot, &families->by_hash)
        destroy((ext_family *)(uintptr_t)slot->value);
    ext_map_clear(&families->by_hash);
    free(families);
}

/* ---- Finding a family ---- */

static uint64_t hash_of(ompi_communicator_t *comm)
{
    uint64_t context[2];
    ext_comm_context(comm, context);
    uint64_t hash = ext_mix(ext_mix(context[0] + 1) + context[1]);
    for (int rank = 0; rank < ompi_comm_size(comm); rank++)
        hash = ext_mix(hash + ext_group_name(comm->c_local_group, rank));
    return hash | 1;
}

static void locate_members(ext_family *family, ompi_group_t *group)
{
    for (int rank = 0; rank < group->grp_proc_count; rank++) {
        const ext_name name = ext_group_name(group, rank);
        if (rank == group->grp_my_rank)
            continue;
        family->spans_jobs |= ext_name_parts(name).jobid != OPAL_PROC_MY_NAME.jobid;
        if (!ext_peer_expect(name, ext_group_shares_host(group, rank))) {
            family->spans_hosts = true;
            continue;
        }
        family->neighbours = ext_realloc(family->neighbours, (size_t)(family->neighbour_count + 1) * sizeof name);
        family->neighbours[family->neighbour_count++] = name;
    }
}

/* For a window that the callback of another attribute makes while the communicator is being freed. Farewells may have
 * been said, so the family skips a count, which keeps it from ever ending. */
static void reopen(ext_family *family)
{
    ext.families->ended_count -= family->state == EXT_FAMILY_ENDED;
    ext_list_remove(&family->node);
    family->state = EXT_FAMILY_OPEN;
    family->created++;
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
    if (family->state != EXT_FAMILY_OPEN)
        reopen(family);
    advance_parting();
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
