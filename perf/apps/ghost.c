/* A library's ghost update, which gets another vector from its caller each time: by send/receive, with a new window
 * per call, and by rebinding one window. A vector is a ring's share of a long one, with ghost entries at both ends. */
#include "app.h"

#ifdef WITH_MPIX
#include <mpix_osc_ext.h>
#endif

enum { GHOSTS = 16, OWNED = 64, LENGTH = OWNED + 2 * GHOSTS, VECTORS = 3, CALLS = 100 };

/* Where the entries that are sent, and the ghosts, start. */
enum { LOW_GHOSTS = 0, LOW_EDGE = GHOSTS, HIGH_EDGE = OWNED, HIGH_GHOSTS = OWNED + GHOSTS };

enum { SENDRECV, CREATE, REBIND };

static const char *const forms[] = {
    [SENDRECV] = "sendrecv",
    [CREATE] = "create",
#ifdef WITH_MPIX
    [REBIND] = "rebind",
#endif
    NULL,
};

static MPI_Win kept; /* the rebinding form's window */

static void update_by_messages(double *vector)
{
    MPI_Request requests[4];

    MPI_Irecv(&vector[LOW_GHOSTS], GHOSTS, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&vector[HIGH_GHOSTS], GHOSTS, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&vector[HIGH_EDGE], GHOSTS, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&vector[LOW_EDGE], GHOSTS, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void put_edges(const double *vector, MPI_Win win)
{
    MPI_Put(&vector[HIGH_EDGE], GHOSTS, MPI_DOUBLE, right, LOW_GHOSTS, GHOSTS, MPI_DOUBLE, win);
    MPI_Put(&vector[LOW_EDGE], GHOSTS, MPI_DOUBLE, left, HIGH_GHOSTS, GHOSTS, MPI_DOUBLE, win);
}

static void update_by_new_window(double *vector)
{
    MPI_Win win;

    MPI_Win_create(vector, LENGTH * sizeof *vector, sizeof *vector, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    put_edges(vector, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    MPI_Win_free(&win);
}

#ifdef WITH_MPIX
/* The last call's fence opened the epoch, and a put waits for its target's rebind. */
static void update_by_rebinding(double *vector)
{
    MPIX_Win_rebind(kept, vector, LENGTH * sizeof *vector, sizeof *vector);
    put_edges(vector, kept);
    MPI_Win_fence(0, kept);
}
#endif

static void (*const updates[])(double *vector) = {
    [SENDRECV] = update_by_messages,
    [CREATE] = update_by_new_window,
#ifdef WITH_MPIX
    [REBIND] = update_by_rebinding,
#endif
};

static double entry(int call, int owner, int place)
{
    return ((double)call * ranks + owner) * LENGTH + place;
}

static bool run(int form)
{
    double vectors[VECTORS][LENGTH] = {{0}};
    bool right_result = true;

    if (form == REBIND) {
        MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &kept);
        MPI_Win_fence(0, kept);
    }
    app_start();
    for (int call = 0; call < CALLS; call++) {
        double *vector = vectors[call % VECTORS];

        for (int i = LOW_EDGE; i < HIGH_GHOSTS; i++)
            vector[i] = entry(call, rank, i);
        updates[form](vector);
        for (int i = 0; i < GHOSTS; i++)
            right_result &= vector[LOW_GHOSTS + i] == entry(call, left, HIGH_EDGE + i) &&
                            vector[HIGH_GHOSTS + i] == entry(call, right, LOW_EDGE + i);
    }
    app_stop(CALLS);
    if (form == REBIND)
        MPI_Win_free(&kept);
    return right_result;
}

const struct app app = {forms, "update", run};
