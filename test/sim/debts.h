/* A debt is a record that another rank may be waiting for. The call that appends one must also send it, since the rank
 * may then stay outside MPI for any length of time. */
#ifndef SIM_DEBTS_H
#define SIM_DEBTS_H

#include <stdbool.h>

/* Fails if the current thread leaves its call with a debt unsent. A `foreign` call is one that the component can't
 * prolong. */
void debts_check(bool foreign);

#endif
