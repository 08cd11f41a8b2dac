/* A process's inbox for packets from its host: one ring with many senders, so that polling and memory do not grow
 * with the number of peers. */
#ifndef EXT_TRANSPORT_SHM_RING_H
#define EXT_TRANSPORT_SHM_RING_H

#include "transport/shm/segment.h"

#include <sys/uio.h>
#include <time.h>

/* Copies a packet in two parts into another process's ring, or returns false if that is too full.
 * `known_head` is the sender's cache of how far the owner has read. */
bool ext_ring_send(ext_header *to, uint64_t *known_head, uint64_t sender, const struct iovec parts[2]);

/* The same for a packet of this size, with no call to copy it. */
enum { EXT_SIGNAL_SIZE = 32 };
bool ext_ring_signal(ext_header *to, uint64_t *known_head, uint64_t sender, const void *bytes);

bool ext_ring_has_packet(void);

/* Hands the packets that are waiting in the own ring to `receive`, and returns their number. */
int ext_ring_poll(void (*receive)(uint64_t sender, const char *bytes, size_t size));

/* For the progress thread, with the guard held: announces a sleep. False if a packet is waiting. */
bool ext_ring_arm(void);
/* Without the guard: sleeps until a packet comes, ext_ring_wake is called or the time, unless
 * NULL, is over. Returns false for the last. */
bool ext_ring_sleep(const struct timespec *limit);
void ext_ring_wake(ext_header *header);

#endif
