/* Those who follow windows through the hooks of origin/event.h. */
#ifndef EXT_REPORT_OBSERVERS_H
#define EXT_REPORT_OBSERVERS_H

/* Has those observe that the parameters ask for. */
void ext_reports_open(void);
/* Prints what is due at the end. */
void ext_reports_close(void);

/* For those two: log.c, summary.c. */
void ext_log_open(void);
void ext_summary_open(void);
void ext_summary_close(void);

#endif
