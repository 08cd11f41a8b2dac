/* Windows that can't be used, because a creation failed on some rank or because the ranks disagree about a collective
 * call. Every rank is told. All waits on such a window end, its calls give MPI_ERR_WIN, and its free is local. */
#ifndef EXT_TARGET_BREAKAGE_H
#define EXT_TARGET_BREAKAGE_H

#include "window/window.h"

/* Tells the other ranks of `group`. */
void ext_tell_broken(ext_id id, ompi_group_t *group, enum ext_breakage cause);

/* Breaks the window on all ranks. */
void ext_window_break(ext_window *window, enum ext_breakage cause);

/* Handlers. */
void ext_window_broken(ext_window *window, const ext_peer *from, const ext_message *broken);
/* For a signal to a window that is freed here. */
void ext_refuse_signal(ext_peer *from, const ext_message *signal);

/* Ends the job. Were the window only broken, a rank would leave its free while others may still access its memory. */
_Noreturn void ext_no_locks_differs(const ext_peer *from);

void ext_breakages_open(void);
void ext_breakages_close(void);

#endif
