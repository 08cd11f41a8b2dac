/* Every reach into Open MPI's private structures: each place where the component changes what the core takes for its
 * own, or relies on more than an interface promises. Each is tried against the running library before its first use,
 * and gives way to a plain, slower route where it does not hold. osc_ext_private_structures=0 forces the plain routes.
 */
#ifndef EXT_BASE_PRIVATE_H
#define EXT_BASE_PRIVATE_H

#include "base/compat.h"

#include "opal/mca/mpool/mpool.h"

/* Runs the trials, but those of the memory pools and of a rebind. They need windows, which Open MPI starts after the
 * component, so the first window calls this. Until then all routes are the plain ones. */
void ext_private_try(void);

/* ---- Attributes ---- */

/* Makes `table` the handle's table of attributes. It must be the start of a heap block, which the core frees with the
 * handle. The core's own would have 31 entries, a kilobyte that it clears and walks several times in a window's life.
 * This one starts with 6. Plain: it has the core's size. */
void ext_attributes_install(ompi_win_t *handle, opal_hash_table_t *table);

/* Changes the predefined attributes of a window. The core hands out pointers to the size and the unit that it keeps, so
 * those are written in place. Plain: they are set anew, and earlier pointers to them become invalid. */
void ext_attributes_rebind(ompi_win_t *handle, void *base, MPI_Aint size, int disp_unit);

/* ---- A free that the component refuses ---- */

/* The core releases the window's info and drops its Fortran handle even then. Call this before refusing. It hides the
 * Fortran index from the core, and returns it, never as 0. Plain: the core drops the Fortran handle. */
int ext_refusal_prepare(ompi_win_t *handle);
/* Gives the window a Fortran handle again, at a later call. It is the old one, unless another window has taken that. */
void ext_refusal_mend(ompi_win_t *handle, int index);

/* ---- Info ---- */

/* Whether windows may share info objects and a table of subscribers. Only then may the rest of this part be used.
 * Plain: each window keeps its own, and subscribes to each key. */
bool ext_info_is_shared(void);

/* After asking the subscribers, Open MPI 4.1 appends the user's own value to the window's info, and MPI_Win_get_info
 * prefers that to the one in effect. While a siding is open, the list's tail pointer leads to it, and what is appended
 * there is out of sight for a walk from the head. Closing it drops that. Later versions append nothing. */
typedef struct {
    opal_list_item_t head, *last;
} ext_siding;

void ext_siding_open(ext_siding *siding, opal_info_t *info);
void ext_siding_close(ext_siding *siding, opal_info_t *info);

/* Gives the handle a reference to `info`, in place of the object that it has. With NULL, it is left without one. */
void ext_handle_set_info(ompi_win_t *handle, opal_info_t *info);

/* A lender has a table in which one subscription is filed under every key, even those too long for 4.1 to subscribe to.
 * Its start calls `callback` once, with the lender as the object. */
void ext_lender_start(opal_infosubscriber_t *lender, opal_key_interest_callback_t *callback);
void ext_lender_add_key(opal_infosubscriber_t *lender, const char *key);
void ext_lender_stop(opal_infosubscriber_t *lender);
/* Whether the core has subscribed to a key in a new handle's own table. */
bool ext_handle_subscribes(ompi_win_t *handle, const char *key);
/* Between these two, the handle has the lender's table, and its own is gone. */
void ext_handle_borrow(ompi_win_t *handle, const opal_infosubscriber_t *lender);
void ext_handle_give_back(ompi_win_t *handle);

/* ---- Memory pools ---- */

/* Joins the list of pools that MPI_Alloc_mem asks. Plain: returns false, and that memory stays Open MPI's own. */
bool ext_pools_join(const mca_mpool_base_component_t *component);
/* Does nothing unless a pool has joined. */
void ext_pools_leave(void);

#endif
