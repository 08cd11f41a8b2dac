/* Windows share slabs, and freed blocks are used again at once, so a memory checker would see neither an overrun nor a
 * use after free. Under osc_ext_check and such a tool, a window's memory lies between poisoned gaps, and stays poisoned
 * for a while after its free. */
#ifndef EXT_WINDOW_QUARANTINE_H
#define EXT_WINDOW_QUARANTINE_H

#include "window/pool.h"

/* Sets `ext.quarantine` if it is wanted. The last two functions are only for that case. */
void ext_quarantine_open(void);
void ext_quarantine_close(void);

/* As ext_pool_take. The block is zeroed, and must go to ext_quarantine. */
int ext_take_with_gaps(enum ext_source source, size_t size, size_t alignment, ext_block *block);

/* Accepts no block, and leaves none. */
void ext_quarantine(ext_block *block);

#endif
