/* What the simulator needs from the files that stand in for the component's surroundings. */
#ifndef SIM_FAKE_FAKES_H
#define SIM_FAKE_FAKES_H

#include "job.h"
#include "transport/ucx/ucx.h"

/* ---- mpi.c: communicators, two-sided calls and Open MPI's progress ---- */

/* Gives each rank of the job its world. */
void worlds_create(void);

/* ---- system.c ---- */

/* When a sleep of this length, or without one if NULL, would end. */
uint64_t end_of_sleep(const struct timespec *limit);

/* ---- launcher.c ---- */

/* Whether the rank has published all that the current one needs to reach it. */
bool can_be_found(const struct rank *rank);
/* Answers the look-ups that the current rank has abandoned, which frees them. */
void lookups_end(void);

/* ---- ucx.c ---- */

struct traffic {
    uint64_t messages, bytes; /* a put, get, atomic or flush is one message */
};

/* What the current rank has handed to the network. */
struct traffic traffic_so_far(void);
int connections_so_far(void);
bool endpoint_connected(const ext_endpoint *endpoint);

/* ---- memory.c ---- */

/* What the current rank has taken from its pool and not given back. */
size_t pool_bytes(void);

#endif
