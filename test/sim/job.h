/* A simulated job: its ranks, where they are, how they are set up, and how unkind the schedule is to them. */
#ifndef SIM_JOB_H
#define SIM_JOB_H

#include <mpi.h>

#include "base/context.h"
#include "schedule.h"

/* Drawn from the seed. A scenario then overrides what it depends on. */
struct setup {
    int ranks, hosts;
    bool by_host; /* ranks are dealt out to the hosts in turn, not in blocks */
    bool thread_multiple;
    bool rdma; /* the network does put, get and atomics without the target's processor */
    bool cma, shared_memory, eager_exchange;
    int progress_thread; /* as the parameter */
    int ucx_rma;

    uint64_t latency, contact_delay, lateness; /* the most that a packet, a look-up or connection, and a start take */
    bool lookups_wait;                         /* one that comes too early waits in the server, and does not fail */
    uint64_t absence;                          /* the longest stretch outside MPI */
    int absence_rarity, preemption_rarity;     /* one in so many calls, and steps within calls; 0: none */

    bool errors_expected; /* otherwise a call that returns one is a failure */
};

struct rank {
    int number, host;
    char host_name[16];
    struct thread *threads;
    MPI_Comm world;
    int (*progress)(void); /* what the component has registered with Open MPI */
    ext_context context;

    /* Each belongs to the file of its name. */
    struct member *member;
    struct adapter *ucx;
    struct publisher *pmix;
};

struct scenario {
    const char *name;
    /* Changes the setup, and makes what the ranks share. */
    void (*prepare)(struct setup *setup, uint64_t seed);
    /* What each rank does between MPI_Init and MPI_Finalize. */
    void (*run)(int rank, MPI_Comm world);
};

extern struct job {
    const struct scenario *scenario;
    uint64_t seed;
    struct setup setup;
    struct rank *ranks;
    bool verbose, debts_allowed;
} job;

/* The rank whose context is loaded. */
extern struct rank *self;

/* Once each, between MPI_Init and MPI_Finalize. */
void jobs_start(void);
void jobs_stop(void);
/* Runs one schedule. A failure ends the process. */
void job_run(const struct scenario *scenario, uint64_t seed);

int host_of(const struct setup *setup, int rank);
/* Makes the thread the current one, and loads its variables and its rank's context. */
void thread_enter(struct thread *thread);

/* At a step inside a call: now and then the thread loses its processor. */
void maybe_preempt(void);

/* report.c */
void report_crashes(const char *command);
void report_setup(void);
_Noreturn void report_hang(void);
void trace(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
