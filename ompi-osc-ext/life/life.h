/* The life of a window: creation, changes of its descriptor, queries, and the end. The guard is held, and functions
 * that return int return an MPI error class. */
#ifndef EXT_LIFE_LIFE_H
#define EXT_LIFE_LIFE_H

#include "origin/link.h"

/* ---- create.c ---- */

typedef struct {
    int flavor; /* MPI's, or EXT_FLAVOR_COMBINED */
    void *base; /* given for a created window; set for an allocated or shared one */
    size_t size;
    ptrdiff_t disp_unit;
    const ext_hints *hints;
} ext_creation;

/* The transports are started. Unless the hints or the flavour ask for an exchange, this neither sends nor waits. */
int ext_window_create(ompi_win_t *handle, ext_family *family, ext_creation *creation, ext_window **window);

/* Uses up the family's next id, and tells the other ranks, whose window then gives errors instead of waiting. */
void ext_creation_failed(ext_family *family, ompi_group_t *group);

/* ---- free.c ---- */

/* MPI_SUCCESS unless an epoch is open or a request is pending. */
int ext_window_check_free(const ext_window *window);
void ext_window_free(ext_window *window);
/* The local part of that. If `peers_done` is false, others may still load from its memory. */
void ext_window_discard(ext_window *window, bool peers_done);

/* ---- change.c ---- */

int ext_window_rebind(ext_window *window, void *base, MPI_Aint size, int disp_unit);

/* Publishes the changed descriptor. Every rank does so equally often. */
void ext_window_republish(ext_window *window);

/* Collective. */
int ext_set_counter_count(ext_window *window, int count);

/* For MPI_Win_set_info, and so collective. False if it has broken the window, since the others never came. */
bool ext_window_change_hint(ext_window *window, enum ext_hint hint, uint32_t value);

/* ---- attach.c ---- */

int ext_window_attach(ext_window *window, void *base, size_t size);
int ext_window_detach(ext_window *window, const void *base);

/* ---- query.c ---- */

int ext_window_query(ext_window *window, int rank, size_t *size, ext_unit *disp_unit, void **base);

#endif
