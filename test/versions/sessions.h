/* A communicator of all ranks that comes from a session, in a program that need not have MPI_COMM_WORLD. */
#ifndef SESSIONS_H
#define SESSIONS_H

#include "fixture.h"

#if OMPI_MAJOR_VERSION >= 5

struct session {
    MPI_Session handle;
    MPI_Comm all;
};

static inline struct session open_session(const char *thread_level)
{
    struct session session;
    MPI_Group group;
    MPI_Info info;

    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", thread_level);
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session.handle);
    MPI_Info_free(&info);
    MPI_Group_from_session_pset(session.handle, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "ompi-osc-ext.test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session.all);
    MPI_Group_free(&group);
    MPI_Comm_rank(session.all, &rank);
    return session;
}

static inline void close_session(struct session *session)
{
    MPI_Comm_free(&session->all);
    MPI_Session_finalize(&session->handle);
}

#else

/* Stands in for the test's own. */
int main(int argc, char **argv)
{
    start(&argc, &argv);
    return skip("MPI Sessions need Open MPI 5.0");
}

#endif

#endif
