/* Checks of what the component needs from a host. They ask the system as the component would, but never stop the job.
 */
#ifndef EXT_TOOLS_HOST_H
#define EXT_TOOLS_HOST_H

#include <mpi.h>
#include <stdbool.h>

/* These are collective over `host`, the ranks on this one. The last two need the first to have returned true. */
bool check_agreement(MPI_Comm host);
/* False if no window can be made. */
bool check_memory(void);
void check_neighbours(MPI_Comm host);

void check_ucx(bool several_hosts);

#endif
