/* The functions that move data. */
#include "buffers.h"
#include "functions.h"

/* A subclass of MPI.Request, whose attribute keeps the operation's buffers alive. */
static PyObject *request_class, *buffers_name;

enum name { PUT, GET, ACCUMULATE, GET_ACCUMULATE, FETCH_AND_OP, COMPARE_AND_SWAP };

typedef struct {
    enum name name;
    MPI_Win win;
    struct {
        PyObject *origin, *compare, *result, *target; /* NULL if there is none */
    } given;
    buffer origin, compare, result, target;
    MPI_Aint displacement;
    int rank, idx;
    MPI_Op op;
} operation;

static bool take_target(PyObject *given, operation *call)
{
    const parameter parts[] = {{"displacement", AINT, &call->displacement},
                               {"count", COUNT, &call->target.count},
                               {"datatype", DATATYPE, &call->target.type}};

    if (!given || given == Py_None)
        return true;
    if (!PyList_Check(given) && !PyTuple_Check(given))
        return convert(given, AINT, &call->displacement);
    PyObject *tuple = PySequence_Tuple(given); /* converting an item may run Python code, which could change a list */
    bool taken = tuple;
    if (tuple && PyTuple_GET_SIZE(tuple) > 3) {
        PyErr_SetString(PyExc_TypeError, "a target is a displacement or (displacement, count, datatype)");
        taken = false;
    }
    for (Py_ssize_t i = 0; taken && i < PyTuple_GET_SIZE(tuple); i++)
        taken = convert(PyTuple_GET_ITEM(tuple, i), parts[i].kind, parts[i].value);
    Py_XDECREF(tuple);
    return taken;
}

static bool is_like_result(const operation *call, const buffer *other)
{
    return other->count == 1 && other->type == call->result.type;
}

/* The C calls of one element have no counts, and a single datatype. */
static bool check_elements(const operation *call)
{
    if (call->rank == MPI_PROC_NULL ||
        (call->result.count == 1 && (call->op == MPI_NO_OP || is_like_result(call, &call->origin)) &&
         (!call->given.compare || is_like_result(call, &call->compare))))
        return true;
    PyErr_SetString(PyExc_ValueError, "each buffer must have one element, and all the same datatype");
    return false;
}

static bool take_buffers(operation *call, views *held)
{
    if (!take_buffer(call->given.origin, call->name == GET, held, &call->origin) ||
        (call->given.compare && !take_buffer(call->given.compare, false, held, &call->compare)) ||
        (call->given.result && !take_buffer(call->given.result, true, held, &call->result)))
        return false;
    call->target = call->given.result ? call->result : call->origin;
    return call->name >= FETCH_AND_OP ? check_elements(call) : take_target(call->given.target, call);
}

static bool is_large(const buffer *data)
{
    return data->count != (int)data->count;
}

#define BUFFER(which, count_type) call->which.address, (count_type)call->which.count, call->which.type
#define TARGET(count_type) call->rank, call->displacement, (count_type)call->target.count, call->target.type
#define PUT_OR_GET(count_type) BUFFER(origin, count_type), TARGET(count_type), call->idx, call->win
#define ACCUMULATING(count_type) BUFFER(origin, count_type), TARGET(count_type), call->op, call->idx, call->win
#define FETCHING(count_type)                                                                                           \
    BUFFER(origin, count_type), BUFFER(result, count_type), TARGET(count_type), call->op, call->idx, call->win
#define ONE_OF_FOUR(plain, with_request, list)                                                                         \
    (request ? large ? with_request##_c(list(MPI_Count), request) : with_request(list(int), request)                   \
     : large ? plain##_c(list(MPI_Count))                                                                              \
             : plain(list(int)))

static int call_library(const operation *call, MPI_Request *request)
{
    const bool large = is_large(&call->origin) || is_large(&call->result) || is_large(&call->target);

    switch (call->name) {
    case PUT:
        return ONE_OF_FOUR(MPIX_Put_notify, MPIX_Rput_notify, PUT_OR_GET);
    case GET:
        return ONE_OF_FOUR(MPIX_Get_notify, MPIX_Rget_notify, PUT_OR_GET);
    case ACCUMULATE:
        return ONE_OF_FOUR(MPIX_Accumulate_notify, MPIX_Raccumulate_notify, ACCUMULATING);
    case GET_ACCUMULATE:
        return ONE_OF_FOUR(MPIX_Get_accumulate_notify, MPIX_Rget_accumulate_notify, FETCHING);
    case FETCH_AND_OP:
        return MPIX_Rfetch_and_op(call->origin.address, call->result.address, call->result.type, call->rank,
                                  call->displacement, call->op, call->win, request);
    default:
        return MPIX_Rcompare_and_swap(call->origin.address, call->compare.address, call->result.address,
                                      call->result.type, call->rank, call->displacement, call->win, request);
    }
}

static PyObject *perform(operation *call)
{
    views held;

    held.count = 0;
    const bool success = take_buffers(call, &held) && CALL(call_library(call, NULL));
    release_views(&held);
    return none_if(success);
}

static PyObject *start(operation *call)
{
    views *held = NULL;
    PyObject *holder = new_holder(&held);
    PyObject *request = holder ? new_handle((PyTypeObject *)request_class) : NULL;
    const bool success = request && PyObject_SetAttr(request, buffers_name, holder) == 0 && take_buffers(call, held) &&
                         CALL(call_library(call, handle_in(request, REQUEST)));

    Py_XDECREF(holder);
    return result_if(success, request);
}

static PyObject *notified(const arguments *given, enum name name, PyObject *(*finish)(operation *call))
{
    operation call = {.name = name, .op = MPI_SUM};
    parameter parameters[MOST_PARAMETERS], *next = parameters;

    *next++ = (parameter){"win", WIN, &call.win};
    *next++ = (parameter){"origin", OBJECT, &call.given.origin};
    if (name == GET_ACCUMULATE)
        *next++ = (parameter){"result", OBJECT, &call.given.result};
    *next++ = (parameter){"target_rank", INT, &call.rank};
    *next++ = (parameter){"idx", INT, &call.idx};
    const int required = (int)(next - parameters);
    *next++ = (parameter){"target", OBJECT, &call.given.target};
    if (name >= ACCUMULATE)
        *next++ = (parameter){"op", OP, &call.op};
    return parse(given, parameters, (int)(next - parameters), required) ? finish(&call) : NULL;
}

static PyObject *put_notify(FAST_CALL)
{
    return notified(GIVEN, PUT, perform);
}

static PyObject *get_notify(FAST_CALL)
{
    return notified(GIVEN, GET, perform);
}

static PyObject *accumulate_notify(FAST_CALL)
{
    return notified(GIVEN, ACCUMULATE, perform);
}

static PyObject *get_accumulate_notify(FAST_CALL)
{
    return notified(GIVEN, GET_ACCUMULATE, perform);
}

static PyObject *rput_notify(FAST_CALL)
{
    return notified(GIVEN, PUT, start);
}

static PyObject *rget_notify(FAST_CALL)
{
    return notified(GIVEN, GET, start);
}

static PyObject *raccumulate_notify(FAST_CALL)
{
    return notified(GIVEN, ACCUMULATE, start);
}

static PyObject *rget_accumulate_notify(FAST_CALL)
{
    return notified(GIVEN, GET_ACCUMULATE, start);
}

static PyObject *rfetch_and_op(FAST_CALL)
{
    operation call = {.name = FETCH_AND_OP, .op = MPI_SUM};
    if (!PARSE(4, {"win", WIN, &call.win}, {"origin", OBJECT, &call.given.origin},
               {"result", OBJECT, &call.given.result}, {"target_rank", INT, &call.rank},
               {"target_disp", AINT, &call.displacement}, {"op", OP, &call.op}))
        return NULL;
    return start(&call);
}

static PyObject *rcompare_and_swap(FAST_CALL)
{
    operation call = {.name = COMPARE_AND_SWAP};
    if (!PARSE(5, {"win", WIN, &call.win}, {"origin", OBJECT, &call.given.origin},
               {"compare", OBJECT, &call.given.compare}, {"result", OBJECT, &call.given.result},
               {"target_rank", INT, &call.rank}, {"target_disp", AINT, &call.displacement}))
        return NULL;
    return start(&call);
}

#define TO "target_rank, idx, target=0"

PyMethodDef operation_functions[] = {
    FUNCTION(
        put_notify, "win, origin, " TO,
        "As `win.Put`; the target's counter `idx` then goes up by one. `origin=None` sends only the notification."),
    FUNCTION(get_notify, "win, origin, " TO,
             "As `win.Get`; the target's counter `idx` goes up by one once its memory has been read."),
    FUNCTION(accumulate_notify, "win, origin, " TO ", op=...",
             "As `win.Accumulate`, by default with `MPI.SUM`; the target's counter `idx` then goes up by one."),
    FUNCTION(get_accumulate_notify, "win, origin, result, " TO ", op=...",
             "As `win.Get_accumulate`, by default with `MPI.SUM`; the target's counter `idx` then goes up by one."),
    FUNCTION(rput_notify, "win, origin, " TO, "`put_notify` with a request, in a passive-target epoch."),
    FUNCTION(rget_notify, "win, origin, " TO, "`get_notify` with a request, in a passive-target epoch."),
    FUNCTION(raccumulate_notify, "win, origin, " TO ", op=...",
             "`accumulate_notify` with a request, in a passive-target epoch."),
    FUNCTION(rget_accumulate_notify, "win, origin, result, " TO ", op=...",
             "`get_accumulate_notify` with a request, in a passive-target epoch."),
    FUNCTION(rfetch_and_op, "win, origin, result, target_rank, target_disp=0, op=...",
             "`win.Fetch_and_op` with a request, in a passive-target epoch. The default op is `MPI.SUM`."),
    FUNCTION(rcompare_and_swap, "win, origin, compare, result, target_rank, target_disp=0",
             "`win.Compare_and_swap` with a request, in a passive-target epoch."),
    {0}};

bool operations_start(void)
{
    buffers_name = PyUnicode_InternFromString("buffers");
    if (buffers_name)
        request_class =
            PyObject_CallFunction((PyObject *)&PyType_Type, "s(O){s:s,s:(Os)}", "_Request", class_of(REQUEST),
                                  "__module__", "mpix_osc_ext", "__slots__", buffers_name, "__dict__");
    return request_class;
}
