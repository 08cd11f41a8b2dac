/* As message_before_creation.c, where MPI_Init exchanges no addresses, so that each look-up goes to the peer's host.
 * test: rows=four,hosts,four-hosts mca=pmix_base_async_modex=1 mca=pmix_base_collect_data=0 mca=async_mpi_init=1 */
#include "message_before_creation.c" /* NOLINT(bugprone-suspicious-include) */
