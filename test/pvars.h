/* Reads the component's MPI_T performance variables, by which tests count messages and tell paths apart. */
#ifndef PVARS_H
#define PVARS_H

#include "fixture.h"

enum pvar {
    MESSAGES,
    NETWORK_MESSAGES,
    REGISTRATIONS,
    BYTES_IN_PLACE,
    FETCHES,
    OPS_LOAD_STORE,
    OPS_CMA,
    OPS_UCX_RMA,
    OPS_UCX_ATOMIC,
    OPS_MESSAGE,
    PVARS
};

static MPI_T_pvar_session pvar_session;
static MPI_T_pvar_handle pvar_handle[PVARS];

static inline void start_counting(int *argc, char ***argv)
{
    static const char *const names[PVARS] = {
        "osc_ext_messages",           "osc_ext_network_messages", "osc_ext_registrations", "osc_ext_bytes_in_place",
        "osc_ext_descriptor_fetches", "osc_ext_ops_load_store",   "osc_ext_ops_cma",       "osc_ext_ops_ucx_rma",
        "osc_ext_ops_ucx_atomic",     "osc_ext_ops_message",
    };
    int provided, index, count;

    start(argc, argv);
    CHECK_EQ(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided), MPI_SUCCESS);
    CHECK_EQ(MPI_T_pvar_session_create(&pvar_session), MPI_SUCCESS);
    for (int i = 0; i < PVARS; i++) {
        in_case = names[i];
        CHECK_EQ(MPI_T_pvar_get_index(names[i], MPI_T_PVAR_CLASS_COUNTER, &index), MPI_SUCCESS);
        CHECK_EQ(MPI_T_pvar_handle_alloc(pvar_session, index, NULL, &pvar_handle[i], &count), MPI_SUCCESS);
    }
    in_case = "";
}

static inline long long count_of(enum pvar which)
{
    unsigned long long value;
    CHECK_EQ(MPI_T_pvar_read(pvar_session, pvar_handle[which], &value), MPI_SUCCESS);
    return (long long)value;
}

/* Collective: the messages that all ranks together send during `step`, replies included. */
static inline long long messages_in(void (*step)(const struct window *), const struct window *w)
{
    linger();
    MPI_Barrier(MPI_COMM_WORLD);
    long long sent = -count_of(MESSAGES);
    /* A rank that leaves a barrier early can make a slower one reply inside it, so there are two. */
    MPI_Barrier(MPI_COMM_WORLD);
    step(w);
    MPI_Barrier(MPI_COMM_WORLD);
    linger();
    sent += count_of(MESSAGES);
    MPI_Allreduce(MPI_IN_PLACE, &sent, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    return sent;
}

/* Collective: the same in the steady state, free of first contacts and of the luck of one attempt. */
static inline long long fewest_messages_in(void (*step)(const struct window *), const struct window *w)
{
    long long fewest = messages_in(step, w);
    for (int attempt = 0; attempt < 5; attempt++) {
        long long sent = messages_in(step, w);
        fewest = sent < fewest ? sent : fewest;
    }
    return fewest;
}

#define CHECK_AT_MOST(got, limit) CHECK_EQ(got, (got) < (limit) ? (got) : (limit))

static inline void stop_counting(void)
{
    for (int i = 0; i < PVARS; i++)
        MPI_T_pvar_handle_free(pvar_session, &pvar_handle[i]);
    MPI_T_pvar_session_free(&pvar_session);
    MPI_T_finalize();
}

static inline int finish_counting(void)
{
    stop_counting();
    return finish();
}

#endif
