/* The programs that the simulator can run. */
#ifndef SIM_SCENARIOS_H
#define SIM_SCENARIOS_H

#include "job.h"

/* random.c: the model test's programs, small ones and ones of its usual size. */
extern const struct scenario small_programs, large_programs;

/* scripts.c: ends with one that has no name. */
extern const struct scenario scripts[];

/* census.c: prints what the basic patterns cost each of `census_ranks` ranks, and fails if one exceeds its budget. */
extern const struct scenario census;
extern int census_ranks, census_hosts;

#endif
