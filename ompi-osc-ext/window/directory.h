/* What a process shows the others on its host about its windows: a table in its segment from window ids to control
 * blocks. They read it without the owner's help. */
#ifndef EXT_WINDOW_DIRECTORY_H
#define EXT_WINDOW_DIRECTORY_H

#include "transport/shm/segment.h"
#include "transport/wire.h"
#include "window/rwlock.h"

typedef struct {
    ext_rwlock lock;
    _Atomic(uint64_t) fences;  /* those that the owner has finished, with all the operations that they closed */
    ext_descriptor descriptor; /* its version is 0 while it is being written */
} ext_control;

void ext_control_write(ext_control *control, const ext_descriptor *descriptor);

/* False unless the control block has a descriptor of at least this version. */
bool ext_control_read(ext_control *control, uint64_t version, ext_descriptor *descriptor);

void ext_directory_open(void);
void ext_directory_close(void);

/* ---- This process's directory ---- */

/* Says that the window is the newest of its family, and where its control block is (0: its creation failed).
 * Returns an MPI error class. */
int ext_directory_add(ext_id id, uint64_t control);
/* Says that the window is freed, though its memory is still there. Unless `memory` is 0, offers the pages of that range
 * for ext_directory_discard. */
void ext_directory_retire(ext_id id, uint64_t memory, size_t size);
void ext_directory_remove(ext_id id);
/* Removes it unless another process has borrowed its memory, and returns whether it did. */
bool ext_directory_withdraw(ext_id id);

/* How many others have said farewell to a family. */
int ext_directory_farewells(uint64_t family);
/* Afterwards the family's windows all look as if they were not yet created. */
void ext_directory_forget(uint64_t family);

/* ---- Another process's ---- */

enum ext_presence { EXT_NOT_YET, EXT_LIVE, EXT_RETIRED, EXT_GONE, EXT_FAILED };

/* Sets `*control` for a live or retired window. */
enum ext_presence ext_directory_find(ext_segment *segment, ext_id id, ext_control **control);
/* Makes a live or retired window's memory stay until this process has freed the window too. */
void ext_directory_borrow(ext_segment *segment, ext_id id);
/* For a window that all have freed: discards the pages that are on offer, if any. */
void ext_directory_discard(ext_segment *segment, ext_id id);
/* Says that this process will not ask about the family again. False if the other has yet to make its first window. */
bool ext_directory_say_farewell(ext_segment *segment, uint64_t family);

#endif
