/* Identity without communication. The windows of one communicator form a family, which is named by a hash of the
 * ordered group and the context id, and a window is the n-th of its family.
 *
 * Open MPI uses context ids again, so a later family may have the same name and counts. To keep the two apart, a family
 * holds a reference to its communicator until nothing can ask about its windows any more. Open MPI gives out a context
 * id only if it is free on every member, so all of them have forgotten the first family before the second begins. */
#ifndef EXT_WINDOW_FAMILY_H
#define EXT_WINDOW_FAMILY_H

#include "base/list.h"
#include "base/map.h"
#include "transport/wire.h"

enum ext_family_state {
    EXT_FAMILY_OPEN,     /* its communicator may get more windows */
    EXT_FAMILY_ORPHANED, /* the application has freed the communicator, and windows are left */
    EXT_FAMILY_PARTING,  /* none is left here, but neighbours may still look for them in the directory */
    EXT_FAMILY_ENDED     /* it is remembered only for the sake of records that come late */
};

typedef struct {
    uint64_t hash;
    uint64_t created; /* failed creations and combined handles count too */
    uint64_t ended;   /* failed and broken windows never count: records about them may come at any time */
    bool spans_hosts;
    bool spans_jobs;
    uint64_t neighbours_sought; /* when their look-ups were started, or 0 */
    int neighbour_count;
    ext_name *neighbours;      /* the other members on this host */
    struct ext_rounds *rounds; /* window/rounds.c, once `planned` */
    bool planned;
    ext_map ranks; /* of the names that were asked for */

    ompi_communicator_t *comm; /* once the application has freed it */
    enum ext_family_state state;
    ext_list node;       /* among the parting or the ended */
    bool freed_locally;  /* a window was freed without a barrier */
    unsigned owes;       /* retired windows that can't be withdrawn */
    int neighbours_told; /* farewell */
} ext_family;

void ext_families_open(void);
/* At the first window. */
void ext_families_start(void);
void ext_families_close(void);

ext_family *ext_family_of(ompi_communicator_t *comm);

/* Says that nothing is left here of a window that was intact. The family may be gone afterwards. */
void ext_family_window_ended(ext_family *family);

/* Starts the look-ups of all neighbours at once. */
void ext_family_seek_neighbours(ext_family *family);

/* The family with this hash, if this process has made a window in it and not forgotten it. */
ext_family *ext_family_find(uint64_t hash);

/* The rank of a process in `group`, which is the family's, or -1. */
int ext_family_rank(ext_family *family, ompi_group_t *group, ext_name name);

#endif
