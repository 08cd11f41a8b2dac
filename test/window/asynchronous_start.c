/* As message_before_creation.c, where MPI_Init exchanges no addresses, so that each look-up goes to the peer's host.
 * One rank to a host: with these settings MPI_Init itself fails, without ext too, if a rank of its host starts late.
 * test: rows=hosts launch=2 mca=pmix_base_async_modex=1 mca=pmix_base_collect_data=0 mca=async_mpi_init=1 */
#include "message_before_creation.c" /* NOLINT(bugprone-suspicious-include) */
