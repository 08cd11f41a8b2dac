/* The functions for counters, nonblocking synchronisation, combined handles and rebinding. */
#include "buffers.h"
#include "functions.h"

#include <limits.h>

/* For a call whose last argument is its request. It waits for nobody, so it keeps the interpreter's lock. */
#define REQUEST_FROM(function, ...)                                                                                    \
    __extension__({                                                                                                    \
        PyObject *const request = new_handle(class_of(REQUEST));                                                       \
        result_if(request &&succeeded(function(__VA_ARGS__, handle_in(request, REQUEST))), request);                   \
    })

/* ---- Counters ---- */

static PyObject *set_num_notify(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    MPI_Info info = MPI_INFO_NULL;
    int n = 0;
    return none_if(PARSE(2, {"win", WIN, &win}, {"n", INT, &n}, {"info", INFO, &info}) &&
                   CALL(MPIX_Win_set_num_notify(win, info, n)));
}

static PyObject *get_num_notify(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    int rank = 0, n;
    if (!PARSE(2, {"win", WIN, &win}, {"rank", INT, &rank}) || !CALL(MPIX_Win_get_num_notify(win, rank, &n)))
        return NULL;
    return PyLong_FromLong(n);
}

static PyObject *get_notify_value(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    MPI_Count value;
    int idx = 0;
    if (!PARSE(2, {"win", WIN, &win}, {"idx", INT, &idx}) || !CALL(MPIX_Win_get_notify_value(win, idx, &value)))
        return NULL;
    return PyLong_FromLongLong(value);
}

/* Keeps the interpreter's lock, which wait_notify relies on. */
static PyObject *reset_notify_value(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    MPI_Count value;
    int idx = 0;
    if (!PARSE(2, {"win", WIN, &win}, {"idx", INT, &idx}) || !succeeded(MPIX_Win_reset_notify_value(win, idx, &value)))
        return NULL;
    return PyLong_FromLongLong(value);
}

static PyObject *notify_threshold(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    MPI_Count threshold = 0;
    int idx = 0;
    if (!PARSE(3, {"win", WIN, &win}, {"idx", INT, &idx}, {"threshold", COUNT, &threshold}))
        return NULL;
    return REQUEST_FROM(MPIX_Win_notify_threshold, win, idx, threshold);
}

static PyObject *flush_notify(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    int rank = 0, idx = 0;
    return none_if(PARSE(3, {"win", WIN, &win}, {"rank", INT, &rank}, {"idx", INT, &idx}) &&
                   CALL(MPIX_Win_flush_notify(rank, idx, win)));
}

/* ---- Nonblocking synchronisation ---- */

static PyObject *ifence(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    int assertion = 0;
    if (!PARSE(1, {"win", WIN, &win}, {"assertion", INT, &assertion}))
        return NULL;
    return REQUEST_FROM(MPIX_Win_ifence, assertion, win);
}

static PyObject *icomplete(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    return PARSE(1, {"win", WIN, &win}) ? REQUEST_FROM(MPIX_Win_icomplete, win) : NULL;
}

static PyObject *iwait(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    return PARSE(1, {"win", WIN, &win}) ? REQUEST_FROM(MPIX_Win_iwait, win) : NULL;
}

static PyObject *ilock(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    int rank = 0, lock_type = MPI_LOCK_EXCLUSIVE, assertion = 0;
    if (!PARSE(2, {"win", WIN, &win}, {"rank", INT, &rank}, {"lock_type", INT, &lock_type},
               {"assertion", INT, &assertion}))
        return NULL;
    return REQUEST_FROM(MPIX_Win_ilock, lock_type, rank, assertion, win);
}

static PyObject *iunlock(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    int rank = 0;
    return PARSE(2, {"win", WIN, &win}, {"rank", INT, &rank}) ? REQUEST_FROM(MPIX_Win_iunlock, rank, win) : NULL;
}

static PyObject *iflush(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    int rank = 0;
    return PARSE(2, {"win", WIN, &win}, {"rank", INT, &rank}) ? REQUEST_FROM(MPIX_Win_iflush, rank, win) : NULL;
}

static PyObject *iflush_all(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    return PARSE(1, {"win", WIN, &win}) ? REQUEST_FROM(MPIX_Win_iflush_all, win) : NULL;
}

/* ---- Combined handles and rebinding ---- */

static PyObject *combine_tuple(PyObject *wins, MPI_Comm comm)
{
    const Py_ssize_t count = PyTuple_GET_SIZE(wins);
    MPI_Win *members = count <= INT_MAX ? PyMem_Calloc((size_t)count, sizeof(MPI_Win)) : NULL;
    PyObject *combined = members ? new_handle(class_of(WIN)) : PyErr_NoMemory();
    bool success = members && combined;

    for (Py_ssize_t i = 0; success && i < count; i++)
        success = convert(PyTuple_GET_ITEM(wins, i), WIN, &members[i]);
    success = success && CALL(MPIX_Win_combine((int)count, members, comm, handle_in(combined, WIN)));
    PyMem_Free(members);
    return result_if(success, combined);
}

static PyObject *combine(FAST_CALL)
{
    PyObject *wins = NULL;
    MPI_Comm comm = MPI_COMM_NULL;

    wins = PARSE(2, {"wins", OBJECT, &wins}, {"comm", COMM, &comm}) ? PySequence_Tuple(wins) : NULL;
    PyObject *combined = wins ? combine_tuple(wins, comm) : NULL;
    Py_XDECREF(wins);
    return combined;
}

static PyObject *set_attr_name;

/* A window holds on to the memory of its last rebind through an attribute. mpi4py sets that, since it knows how to drop
 * an object whenever MPI deletes it. The key is made at first use, when MPI has started. */
static bool hand_to_window(PyObject *win, PyObject *holder)
{
    static PyObject *key;

    if (!key)
        key = PyObject_CallMethod((PyObject *)class_of(WIN), "Create_keyval", NULL);
    PyObject *returned = key ? PyObject_CallMethodObjArgs(win, set_attr_name, key, holder, NULL) : NULL;
    const bool success = returned;
    Py_XDECREF(returned);
    return success;
}

static PyObject *rebind(FAST_CALL)
{
    PyObject *window = NULL, *array = NULL;
    MPI_Win win;
    int disp_unit = 1;
    views *held = NULL;
    buffer memory;

    if (!PARSE(2, {"win", OBJECT, &window}, {"memory", OBJECT, &array}, {"disp_unit", INT, &disp_unit}) ||
        !convert(window, WIN, &win))
        return NULL;
    PyObject *holder = new_holder(&held);
    const bool success = holder && take_memory(array, held, &memory) &&
                         CALL(MPIX_Win_rebind(win, memory.count ? memory.address : NULL, memory.count, disp_unit)) &&
                         hand_to_window(window, holder);
    Py_XDECREF(holder);
    return none_if(success);
}

PyMethodDef window_functions[] = {
    FUNCTION(set_num_notify, "win, n, info=...",
             "Gives the caller `n` counters, all zero. Collective; `n` may differ between ranks."),
    FUNCTION(get_num_notify, "win, rank", "How many counters `rank` has."),
    FUNCTION(get_notify_value, "win, idx", "The value of the caller's counter `idx`."),
    FUNCTION(reset_notify_value, "win, idx",
             "Sets the caller's counter `idx` to zero and returns what it held, in one atomic step."),
    FUNCTION(notify_threshold, "win, idx, threshold",
             "A request that completes when the caller's counter `idx` is at least `threshold`."),
    FUNCTION(flush_notify, "win, rank, idx",
             "As `win.Flush`; `rank`'s counter `idx` goes up by one once all earlier operations are complete there."),
    FUNCTION(ifence, "win, assertion=0", "Starts `win.Fence`, and returns a request for it."),
    FUNCTION(icomplete, "win", "Starts `win.Complete`, and returns a request for it."),
    FUNCTION(iwait, "win", "Starts `win.Wait`, and returns a request for it."),
    FUNCTION(ilock, "win, rank, lock_type=..., assertion=0",
             "Starts `win.Lock`, by default exclusive, and returns a request that completes when the lock is held."),
    FUNCTION(iunlock, "win, rank", "Starts `win.Unlock`, and returns a request for it."),
    FUNCTION(iflush, "win, rank", "Starts `win.Flush`, and returns a request for it."),
    FUNCTION(iflush_all, "win", "Starts `win.Flush_all`, and returns a request for it."),
    FUNCTION(combine, "wins, comm", "The handle for `mpix_osc_ext.combine`, with MPI's default error handler."),
    FUNCTION(rebind, "win, memory, disp_unit=1",
             "Points a window from `MPI.Win.Create` at `memory` (None: no memory), without synchronising.\n\n"
             "The window keeps `memory` alive until it is rebound again or freed."),
    {0}};

bool windows_start(void)
{
    set_attr_name = PyUnicode_InternFromString("Set_attr");
    return set_attr_name;
}
