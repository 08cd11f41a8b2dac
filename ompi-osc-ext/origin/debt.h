/* What a rank owes. Once a call has returned, the application may stay outside MPI for long, so a record that another
 * rank waits for must have left by then. Most leave at once. One that can't, because the peer's address is still being
 * looked up, its connection is being made or its ring is full, is a debt, and a call does not return until it is paid.
 * Paying may need a peer that is itself outside MPI, or has no window yet, so each debt has a patience. */
#ifndef EXT_ORIGIN_DEBT_H
#define EXT_ORIGIN_DEBT_H

#include "window/window.h"

enum { EXT_PATIENCE_NS = 1000 * 1000 * 1000, EXT_FIRST_CONTACT_NS = 50 * 1000 * 1000 /* for a notification */ };

struct ext_debts {
    ext_list creditors; /* peers */
};

void ext_debts_open(void);
void ext_debts_close(void);

/* The records so far to the peer must leave. */
void ext_owe(ext_peer *peer, uint64_t patience_ns);

/* After a reply has been appended. The first to a peer is a debt. Later ones become debts only with the end of an
 * active epoch of their window: until then, their origin may be computing and have left no room for them. */
void ext_owe_reply(ext_peer *peer, ext_id window);
void ext_owe_replies_of(ext_window *set);

/* Whether any debt is left whose patience is not over. */
bool ext_in_debt(void);

void ext_await_debts(void);

/* The last thing that a call does under the guard: it pays the debts, and shows a progress thread what else is left. */
static inline void ext_before_return(void)
{
    if (EXT_UNLIKELY(!ext_list_empty(&ext.debts->creditors)))
        ext_await_debts();
    if (ext.on_leaving)
        ext.on_leaving();
}

#endif
