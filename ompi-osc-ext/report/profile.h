/* What the calls on each window have moved, and how long they have waited. A window's profile is added to that of its
 * kin when it is freed: those with its name or, without one, from the same place in the program. */
#ifndef EXT_REPORT_PROFILE_H
#define EXT_REPORT_PROFILE_H

#include "report/label.h"

/* One MPI call, and for an operation one path. */
typedef struct {
    const char *call;
    enum ext_path path; /* EXT_PATHS for other calls */
    uint64_t count, bytes, waited_ns;
} ext_profile_row;

typedef struct {
    ext_label *label; /* NULL for the windows of all kin past the limit */
    uint64_t windows, waited_ns;
    ext_profile_row *rows;
    int row_count;
    ext_map waits; /* nanoseconds, by 1 + the rank that was waited for */

    /* For the hints. */
    bool locked;          /* by any rank */
    uint64_t free_ns;     /* waiting in MPI_Win_free */
    uint64_t unserved_ns; /* in long waits for a target to serve a passive epoch */
    uint64_t moving_ns;   /* in operations and flushes that did not wait */

    int last_origin; /* to complete, or -1 */
} ext_profile;

void ext_profiles_open(void);
void ext_profiles_close(void);

/* Those of the freed windows, the one that has waited longest first. */
ext_profile *const *ext_profiles_sorted(int *count);

#endif
