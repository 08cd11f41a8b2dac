/* An origin's UCX keys to one target of one window: when they are asked for, and when they may be used. */
#ifndef EXT_ORIGIN_KEYS_H
#define EXT_ORIGIN_KEYS_H

#include "origin/op.h"

/* Whether UCX's put and get may come to reach the target. */
bool ext_link_may_have_keys(const ext_link *link);

enum ext_verdict {
    EXT_BY_MESSAGE,
    EXT_BY_KEY, /* the operation's `key` is set */
    EXT_NOT_NOW
};

/* For an operation that UCX's one-sided calls could carry out, and whose range is checked if the link is described. One
 * that `needs` them never goes by message. */
enum ext_verdict ext_keys_admit(ext_op *op, bool needs);

/* The mark that an operation takes at its call. */
uint32_t ext_keys_looks(const ext_link *link);

/* Takes the area from an ANSWER that was asked for one. */
void ext_keys_learn(ext_link *link, const ext_message *answer);

/* For UCX's atomics on this rank's own part. */
ext_key *ext_keys_own(ext_link *link);

/* For a new version of the descriptor, and for the link's end. */
void ext_keys_expire(ext_link *link);
void ext_keys_destroy(ext_link *link);

#endif
