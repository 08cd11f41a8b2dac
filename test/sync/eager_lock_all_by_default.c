/* As eager_lock_all.c, where the MCA parameter asks for it, and a window's key can ask for the opposite.
 * test: rows=two,hosts mca=osc_ext_lock_all=eager */
#define EAGER ""
#define LAZY "osc_ext_lock_all=lazy"
#include "eager_lock_all.c" /* NOLINT(bugprone-suspicious-include) */
