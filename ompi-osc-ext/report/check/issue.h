/* The origin's side of the search for races: it sends the notes of notes.h. */
#ifndef EXT_REPORT_CHECK_ISSUE_H
#define EXT_REPORT_CHECK_ISSUE_H

#include "origin/op.h"
#include "report/check/notes.h"
#include "report/site.h"

void ext_issues_open(void);
void ext_issues_close(void);

/* At an operation's call, which gives it its serial; and when it starts. */
void ext_issue(ext_op *op, ext_site site);
void ext_issue_start(const ext_op *op);

/* As a call begins to complete the operations to a rank, or to EXT_ALL_RANKS. */
void ext_issues_complete(ext_window *window, int rank, bool results_only);
/* When the request of an operation is complete. */
void ext_issue_complete(const ext_request *request);

/* Before the lock is let go. */
void ext_issue_release(ext_link *link);

void ext_issues_forget(const ext_window *window);

/* Of an access to the link's target now. */
enum ext_protection ext_protection_of(const ext_window *window, const ext_link *link);

#endif
