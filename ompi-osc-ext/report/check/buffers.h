/* The origin's buffers, from an operation's call until it is complete there. The program must not change them
 * meanwhile, nor give a result's buffer to another operation. */
#ifndef EXT_REPORT_CHECK_BUFFERS_H
#define EXT_REPORT_CHECK_BUFFERS_H

#include "origin/call.h"
#include "origin/op.h"
#include "report/site.h"

void ext_buffers_open(void);
void ext_buffers_close(void);

/* At the two moments of an operation's call, once it has its serial. */
void ext_buffers_take(const ext_op *op, const ext_call *call, ext_site site);
void ext_buffers_leave_call(const ext_op *op);

/* As the hook `result`. */
void ext_buffers_result(const ext_op *op, uint64_t position, uint64_t bytes, enum ext_moment moment);

/* Gives the program back those of the operations to a rank, or to EXT_ALL_RANKS, or of one operation. `call` is what
 * completes them, or NULL if they are not to be looked at. */
void ext_buffers_return(const ext_window *window, int rank, const char *call);
void ext_buffers_return_one(uint64_t serial, const char *call);

/* For a call in which this rank may learn from a target that a notified put has arrived, and so has left its buffer. */
void ext_buffers_return_notified(void);

#endif
