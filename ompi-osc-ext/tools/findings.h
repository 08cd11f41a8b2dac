/* What ompi-osc-ext-info has found, as lines that wait to be printed. */
#ifndef EXT_TOOLS_FINDINGS_H
#define EXT_TOOLS_FINDINGS_H

#include <stdbool.h>

/* A warning is for what costs speed or matters only to other jobs, a failure for what stops windows from working. */
enum verdict { FINE, WARNING, FAILURE };

void finding(enum verdict verdict, const char *topic, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Says how to mend the last finding. */
void remedy(const char *text);

/* Each prints the lines that wait, and returns whether there has been a failure. The first is for before MPI_Init. The
 * second is collective, and prints neighbouring ranks' lines once if they are the same. */
bool print_own_findings(void);
bool print_all_findings(void);

#endif
