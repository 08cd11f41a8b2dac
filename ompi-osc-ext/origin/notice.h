/* The origin's side of notifications, beside their data. At a target with arrivals only so many may lie untaken, so a
 * notified operation must be admitted before it starts. The guard is held. */
#ifndef EXT_ORIGIN_NOTICE_H
#define EXT_ORIGIN_NOTICE_H

#include "origin/op.h"

/* As far as this rank knows. */
static inline bool ext_link_inbox_full(const ext_link *link)
{
    return link->untaken >= EXT_MOST_UNTAKEN && link->descriptor.has_arrivals;
}

/* For a notified operation on a placed link, however often. False if it must wait. */
bool ext_op_admit(ext_op *op);

/* For an operation that this rank refuses. */
static inline void ext_op_unadmit(ext_op *op)
{
    op->link->untaken -= op->admitted;
    op->admitted = false;
}

/* The admission of a call on the fast path to mapped memory, whose target has arrivals. */
EXT_INLINE bool ext_link_admit_at_once(ext_link *link)
{
    if (EXT_UNLIKELY(!link->lane || link->untaken >= EXT_MOST_UNTAKEN || ext_link_has(link, EXT_OUT_QUEUED)))
        return false;
    link->untaken++;
    return true;
}

/* Notifies a target on this host, after the data. */
static inline void ext_op_notify(const ext_op *op)
{
    if (op->link->descriptor.has_arrivals)
        ext_lane_write(op->link->lane, (ext_notice){op->displacement, op->bytes, op->counter});
    else
        ext_notify(op->link->counters, op->counter);
}

/* The target has taken so many more. */
void ext_link_credit(ext_link *link, uint32_t count);

#endif
