/* The communication calls of the module's function table, and the general notified call. */
#ifndef EXT_ORIGIN_ENTRY_H
#define EXT_ORIGIN_ENTRY_H

#include "origin/call.h"

/* Fills in the table's communication calls; with the second, those that look for buffers on a device. */
void ext_rma_fill_table(ompi_osc_base_module_t *table);
void ext_rma_screen_table(ompi_osc_base_module_t *table);

/* The guard is not held. */
int ext_notified_call(ompi_win_t *handle, const ext_call *call);

#endif
