/* Identity without communication. The communicators that have the same ordered group and context id form a family,
 * and a window is the n-th of its family. Context ids are reused, so the count outlives the communicator. */
#ifndef EXT_WINDOW_FAMILY_H
#define EXT_WINDOW_FAMILY_H

#include "base/map.h"
#include "transport/wire.h"

typedef struct {
    uint64_t hash;
    uint64_t created; /* failed creations and combined handles count too */
    bool spans_hosts;
    bool spans_jobs;
    bool neighbours_sought; /* their look-ups have been started */
    int neighbour_count;
    ext_name *neighbours; /* the other members on this host */
    ext_map ranks;        /* of the names that were asked for */
} ext_family;

void ext_families_open(void);
/* At the first window. */
void ext_families_start(void);
void ext_families_close(void);

ext_family *ext_family_of(ompi_communicator_t *comm);

/* The family with this hash, if this process has made a window in it. */
ext_family *ext_family_find(uint64_t hash);

/* The rank of a process in `group`, which is the family's, or -1. */
int ext_family_rank(ext_family *family, ompi_group_t *group, ext_name name);

#endif
