/* The report of one stall: whom to ask about it, and what to say. */
#ifndef EXT_REPORT_DIAGNOSIS_H
#define EXT_REPORT_DIAGNOSIS_H

#include "origin/completion.h"

typedef struct ext_diagnosis ext_diagnosis;

/* Notes all that this rank knows, since the wait or even the window may be over by the end. `threshold` is that of a
 * counter. */
ext_diagnosis *ext_diagnosis_begin(const char *call, ext_obstacle obstacle, int64_t threshold, uint64_t waited_ns);

/* Asks whomever the answers so far point to. True once all have answered, or have had their time. */
bool ext_diagnosis_step(ext_diagnosis *diagnosis);

/* Prints it, and frees it. */
void ext_diagnosis_end(ext_diagnosis *diagnosis);

#endif
