/* The functions that wait. Python runs a signal's handler only when it is asked to, so they wait in slices. */
#include "functions.h"

#include <math.h>
#include <sched.h>
#include <time.h>

static const double SLICE_SECONDS = 0.05;

static PyTypeObject *arrival_class;
static PyObject *wait_name;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The commonest time-outs, none and zero, stand for themselves and need no clock. */
static bool needs_clock(double time)
{
    return time > 0 && !isinf(time);
}

static double deadline_after(double timeout)
{
    return needs_clock(timeout) ? now() + timeout : timeout;
}

static double seconds_until(double deadline)
{
    const double left = needs_clock(deadline) ? deadline - now() : deadline;
    return left > 0 ? left : 0;
}

enum outcome { RAISED, TIMED_OUT, DONE };

/* Runs without the interpreter's lock, for up to `seconds`. Returns an MPI error code. */
typedef int slice(void *awaited, double seconds, int *done);

static enum outcome wait_in_slices(slice *wait_once, void *awaited, double deadline)
{
    for (;;) {
        const double left = seconds_until(deadline);
        int done = 0;
        if (!CALL(wait_once(awaited, left < SLICE_SECONDS ? left : SLICE_SECONDS, &done)))
            return RAISED;
        if (done || left <= SLICE_SECONDS)
            return done ? DONE : TIMED_OUT;
        if (PyErr_CheckSignals() != 0)
            return RAISED;
    }
}

static PyObject *as_bool(enum outcome outcome)
{
    return outcome == RAISED ? NULL : PyBool_FromLong(outcome == DONE);
}

/* ---- Requests ---- */

/* Leaves the request to be completed by the caller. */
static int watch_request(void *request, double seconds, int *done)
{
    enum { LOOKS_PER_ROUND = 16, PATIENT_LOOKS = 1024 /* after these the awaited process may need this core */ };
    double deadline = 0;

    for (unsigned looks = 1;; looks++) {
        const int error = PMPI_Request_get_status(*(MPI_Request *)request, done, MPI_STATUS_IGNORE);
        if (error || *done || !(seconds > 0))
            return error;
        if (looks % LOOKS_PER_ROUND)
            continue;
        if (looks == LOOKS_PER_ROUND)
            deadline = now() + seconds;
        else if (now() >= deadline)
            return MPI_SUCCESS;
        if (looks > PATIENT_LOOKS)
            sched_yield();
    }
}

static PyObject *wait_request(FAST_CALL)
{
    PyObject *request = NULL;
    MPI_Request handle;
    double timeout = INFINITY;
    int done = 0;

    if (!PARSE(1, {"request", OBJECT, &request}, {"timeout", TIMEOUT, &timeout}) ||
        !convert(request, REQUEST, &handle) || !succeeded(watch_request(&handle, 0, &done)))
        return NULL;
    const enum outcome outcome =
        done ? DONE : wait_in_slices(watch_request, handle_in(request, REQUEST), deadline_after(timeout));
    if (outcome != DONE)
        return as_bool(outcome);
    /* mpi4py has to complete it, to let go of what it holds for the request. */
    PyObject *returned = PyObject_CallMethodNoArgs(request, wait_name);
    const bool completed = returned;
    Py_XDECREF(returned);
    return as_bool(completed ? DONE : RAISED);
}

/* ---- Counters ---- */

/* A request, unlike reading the counter again and again, also ends when the window breaks. */
static enum outcome watch_counter(MPI_Win win, int idx, MPI_Count threshold, double deadline)
{
    MPI_Request request;

    if (!succeeded(PMPIX_Win_notify_threshold(win, idx, threshold, &request)))
        return RAISED;
    const enum outcome outcome = wait_in_slices(watch_request, &request, deadline);
    if (outcome == DONE)
        return succeeded(PMPI_Wait(&request, MPI_STATUS_IGNORE)) ? DONE : RAISED;
    PMPI_Request_free(&request);
    return outcome;
}

/* The C call can't be interrupted, so it is made only once it has nothing to wait for. The interpreter's lock is held
 * from the reading to that call, and by reset_notify_value, so that no thread takes the counter back between them. */
static PyObject *wait_notify(FAST_CALL)
{
    MPI_Win win = MPI_WIN_NULL;
    MPI_Count threshold = 0, value;
    double timeout = INFINITY;
    int idx = 0;

    if (!PARSE(3, {"win", WIN, &win}, {"idx", INT, &idx}, {"threshold", COUNT, &threshold},
               {"timeout", TIMEOUT, &timeout}))
        return NULL;
    const double deadline = deadline_after(timeout);
    while (succeeded(PMPIX_Win_get_notify_value(win, idx, &value))) {
        if (value >= threshold)
            return as_bool(succeeded(MPIX_Win_wait_notify(win, idx, threshold)) ? DONE : RAISED);
        const enum outcome outcome = watch_counter(win, idx, threshold, deadline);
        if (outcome != DONE)
            return as_bool(outcome);
    }
    return NULL;
}

/* ---- Arrivals ---- */

typedef struct {
    MPI_Win win;
    bool resumed; /* a profiler has seen the first slice */
    MPIX_Arrival arrival;
} taking;

static int take_arrival(void *awaited, double seconds, int *done)
{
    taking *call = awaited;
    const bool resumed = call->resumed;

    call->resumed = true;
    return (resumed ? PMPIX_Win_next_arrival : MPIX_Win_next_arrival)(call->win, seconds, done, &call->arrival);
}

static PyObject *new_arrival(const MPIX_Arrival *arrival)
{
    const long long fields[] = {arrival->source, arrival->idx, arrival->disp, arrival->bytes};
    PyObject *made = PyStructSequence_New(arrival_class);

    for (size_t i = 0; made && i < Py_ARRAY_LENGTH(fields); i++) {
        PyObject *field = PyLong_FromLongLong(fields[i]);
        if (!field)
            return result_if(false, made);
        PyStructSequence_SET_ITEM(made, (Py_ssize_t)i, field);
    }
    return made;
}

static PyObject *next_arrival(FAST_CALL)
{
    taking call = {0};
    double timeout = INFINITY;

    if (!PARSE(1, {"win", WIN, &call.win}, {"timeout", TIMEOUT, &timeout}))
        return NULL;
    const enum outcome outcome = wait_in_slices(take_arrival, &call, deadline_after(timeout));
    return outcome == DONE ? new_arrival(&call.arrival) : none_if(outcome == TIMED_OUT);
}

PyMethodDef wait_functions[] = {
    FUNCTION(wait_notify, "win, idx, threshold, timeout=None",
             "Waits until the caller's counter `idx` is at least `threshold`. False if `timeout` seconds pass first."),
    FUNCTION(next_arrival, "win, timeout=None",
             "Takes the window's next `Arrival`. None if there is none within `timeout` seconds."),
    FUNCTION(wait_request, "request, timeout=None",
             "As `request.Wait`, but answers Ctrl-C. False, with the request still active, after `timeout` seconds."),
    {0}};

bool waits_start(PyObject *module)
{
    static PyStructSequence_Field fields[] = {{"source", "the origin's rank"},
                                              {"idx", "the counter's index"},
                                              {"disp", "the target displacement, as the origin gave it"},
                                              {"bytes", "the size of the data"},
                                              {0}};
    static PyStructSequence_Desc description = {"mpix_osc_ext.Arrival",
                                                "What a notified operation leaves at its target.", fields,
                                                sizeof fields / sizeof *fields - 1};

    wait_name = PyUnicode_InternFromString("Wait");
    arrival_class = wait_name ? PyStructSequence_NewType(&description) : NULL;
    return arrival_class && PyModule_AddType(module, arrival_class) == 0;
}
