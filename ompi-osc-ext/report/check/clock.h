/* What has happened before what. Each process counts ticks, and its clock holds the latest tick of each process that it
 * has heard of, directly or through others. Whatever can order two processes carries the sender's clock.
 *
 * Where processes may have been ordered in a way that carries no clock, the clock goes blind, and so does each that
 * hears from it. Races that only a clock could tell are then no longer reported. */
#ifndef EXT_REPORT_CHECK_CLOCK_H
#define EXT_REPORT_CHECK_CLOCK_H

#include "transport/peer.h"

enum { EXT_MOST_CLOCKED = 256 }; /* in a larger job, clocks are blind */

/* It travels in this form. */
typedef struct {
    uint32_t job, count; /* a blind clock has no ticks */
    uint64_t ticks[];
} ext_clock;

enum { EXT_LARGEST_CLOCK = sizeof(ext_clock) + EXT_MOST_CLOCKED * sizeof(uint64_t) };

static inline size_t ext_clock_size(const ext_clock *clock)
{
    return sizeof *clock + clock->count * sizeof *clock->ticks;
}

static inline uint64_t ext_clock_tick_of(const ext_clock *clock, const ext_peer *peer)
{
    return ext_peer_rank(peer) < clock->count ? clock->ticks[ext_peer_rank(peer)] : 0;
}

void ext_clocks_open(void);
void ext_clocks_close(void);

/* One that has heard of nothing, for the caller to free. */
ext_clock *ext_clock_new(void);
/* Adds what another clock has heard of. `other` is at any alignment, and may be malformed. */
void ext_clock_join(ext_clock *clock, const void *other, size_t size);
/* The same in place of all that it had. */
void ext_clock_assign(ext_clock *clock, const void *other, size_t size);

/* ---- This process's ---- */

const ext_clock *ext_own_clock(void);
uint64_t ext_own_tick(void);
/* Returns the new tick. It must come before each sending of the clock. */
uint64_t ext_clock_advance(void);
void ext_clock_learn(const void *other, size_t size);

/* The same for the clock of a message. The second gives what has been learnt in that way alone. */
void ext_clock_learn_by_message(const void *other, size_t size);
const ext_clock *ext_clock_of_messages(void);

/* `cause` goes on after "because". */
void ext_clock_go_blind(const char *cause);
/* For a question that a blind clock has left open. Says so once. */
void ext_clock_admit_blindness(void);

/* A copy of the clock as it is now, which calls share for as long as it does not change. */
const ext_clock *ext_clock_hold(void);
void ext_clock_drop(const ext_clock *held);

/* Has the peer learn a clock at once. */
void ext_clock_send(ext_peer *peer, const ext_clock *clock);

/* A signal, post or complete may arrive long before the receiver makes its own call. So it brings only hearsay, which
 * is passed on with the receiver's own, and believed at the end of that call. */
void ext_clock_send_hearsay(ext_peer *peer);
void ext_clock_believe_hearsay(void);

/* Takes the words of those two kinds. */
void ext_clock_take(const ext_message *message);

#endif
