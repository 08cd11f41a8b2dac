/* How reports name windows and calls. */
#ifndef EXT_REPORT_LABEL_H
#define EXT_REPORT_LABEL_H

#include "report/site.h"
#include "window/window.h"

/* What names a window. It can outlast the window. */
typedef struct {
    unsigned holds;
    const ext_window *window; /* while that lives; `name` is set after that */
    char name[MPI_MAX_OBJECT_NAME];
    uint64_t number; /* among the windows of its communicator */
    int flavor;
    ext_site site; /* of its creation */
} ext_label;

void ext_labels_open(void);
void ext_labels_close(void);

/* At the end of an observed window's creation. It may let go of the guard. */
void ext_label_creation(const ext_window *window);

/* For an observed window. */
ext_label *ext_label_hold(const ext_window *window);
void ext_label_drop(ext_label *label);

/* The name from MPI_Win_set_name, which may be empty. */
const char *ext_label_name(const ext_label *label);

/* Write `window "NAME"`, or else when and where the window was created. The last leaves out when. */
void ext_write_window(FILE *out, const ext_window *window);
void ext_write_label(FILE *out, const ext_label *label);
void ext_write_kin(FILE *out, const ext_label *label);

/* As the user knows them, such as "MPI_Win_allocate" and "MPI_Rput". */
const char *ext_maker_text(int flavor);
const char *ext_operation_text(enum ext_call_name call, bool has_request, bool notifies);

#endif
