/* Those who follow windows through the hooks of origin/event.h. */
#ifndef EXT_REPORT_OBSERVERS_H
#define EXT_REPORT_OBSERVERS_H

/* Has those observe that the parameters ask for. */
void ext_reports_open(void);
/* Prints and writes what is due at the end. */
void ext_reports_close(void);

/* For those two: log.c, summary.c, trace.c, check/check.c. */
void ext_log_open(void);
void ext_summary_open(void);
void ext_summary_close(void);
void ext_trace_open(void);
void ext_trace_close(void);
void ext_check_open(void);
void ext_check_close(void);

#endif
