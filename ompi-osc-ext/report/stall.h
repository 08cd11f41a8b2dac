/* osc_ext_stall_report: when a wait has lasted too long. */
#ifndef EXT_REPORT_STALL_H
#define EXT_REPORT_STALL_H

void ext_stalls_open(void);
void ext_stalls_close(void);

/* For each round of Open MPI's progress. MPI_Wait is not ours, so this is where requests are seen to age. */
void ext_stalls_poll(void);

#endif
