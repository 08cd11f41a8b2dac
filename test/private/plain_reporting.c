/* As info/reporting.c, where each window has its own info object. Open MPI 4.1 then reports whatever MPI_Win_set_info
 * was given, in effect or not, so there only changes that take effect as they are spelt can be checked.
 * test: rows=two mca=osc_ext_private_structures=0 */
#define REPORTS_AS_GIVEN (OMPI_MAJOR_VERSION < 5)
#include "info/reporting.c" /* NOLINT(bugprone-suspicious-include) */
