/* Handles are read straight from mpi4py's objects, at offsets that it is asked for. Unlike its C interface, that ties
 * the module to no release of mpi4py. */
#include "arguments.h"

#include <limits.h>
#include <math.h>

static struct {
    PyTypeObject *class;
    ptrdiff_t offset;
} handles[HANDLE_KINDS];
static PyObject *mpi_exception, *no_arguments;

static bool locate_handle(PyObject *mpi, enum kind kind, const char *name)
{
    handles[kind].class = (PyTypeObject *)PyObject_GetAttrString(mpi, name);
    PyObject *sample = handles[kind].class ? new_handle(handles[kind].class) : NULL;
    PyObject *address = sample ? PyObject_CallMethod(mpi, "_addressof", "O", sample) : NULL;

    if (address)
        handles[kind].offset = (char *)PyLong_AsVoidPtr(address) - (char *)sample;
    Py_XDECREF(sample);
    Py_XDECREF(address);
    return !PyErr_Occurred();
}

bool arguments_start(PyObject *mpi)
{
    static const char *const names[HANDLE_KINDS] = {
        [WIN] = "Win", [COMM] = "Comm", [INFO] = "Info", [OP] = "Op", [DATATYPE] = "Datatype", [REQUEST] = "Request"};

    no_arguments = PyTuple_New(0);
    mpi_exception = no_arguments ? PyObject_GetAttrString(mpi, "Exception") : NULL;
    bool found = mpi_exception;
    for (enum kind kind = WIN; found && kind < HANDLE_KINDS; kind++)
        found = locate_handle(mpi, kind, names[kind]);
    return found;
}

bool is_handle(PyObject *object, enum kind kind)
{
    return PyObject_TypeCheck(object, handles[kind].class);
}

void *handle_in(PyObject *object, enum kind kind)
{
    return (char *)object + handles[kind].offset;
}

PyTypeObject *class_of(enum kind kind)
{
    return handles[kind].class;
}

PyObject *new_handle(PyTypeObject *class)
{
    return class->tp_new(class, no_arguments, NULL);
}

static bool convert_handle(PyObject *object, enum kind kind, void *value)
{
    if (!is_handle(object, kind)) {
        PyErr_Format(PyExc_TypeError, "expected %s, got %s", handles[kind].class->tp_name, Py_TYPE(object)->tp_name);
        return false;
    }
    memcpy(value, handle_in(object, kind), sizeof(void *)); /* in Open MPI every handle is a pointer */
    return true;
}

static bool convert_integer(PyObject *object, enum kind kind, void *value)
{
    const Py_ssize_t number =
        PyLong_CheckExact(object) ? PyLong_AsSsize_t(object) : PyNumber_AsSsize_t(object, PyExc_OverflowError);

    if (number == -1 && PyErr_Occurred())
        return false;
    if (kind == INT && (number < INT_MIN || number > INT_MAX)) {
        PyErr_Format(PyExc_OverflowError, "%zd does not fit in a C int", number);
        return false;
    }
    if (kind == INT)
        *(int *)value = (int)number;
    else if (kind == AINT)
        *(MPI_Aint *)value = number;
    else
        *(MPI_Count *)value = number;
    return true;
}

static bool convert_timeout(PyObject *object, double *seconds)
{
    *seconds = object == Py_None ? INFINITY : PyFloat_AsDouble(object);
    if (*seconds < 0 && PyErr_Occurred())
        return false;
    if (isnan(*seconds)) {
        PyErr_SetString(PyExc_ValueError, "the time-out is not a number");
        return false;
    }
    if (*seconds < 0)
        *seconds = INFINITY;
    return true;
}

bool convert(PyObject *object, enum kind kind, void *value)
{
    if (kind < HANDLE_KINDS)
        return convert_handle(object, kind, value);
    if (kind < TIMEOUT)
        return convert_integer(object, kind, value);
    if (kind == TIMEOUT)
        return convert_timeout(object, value);
    *(PyObject **)value = object;
    return true;
}

static bool match_keywords(const arguments *given, const parameter *parameters, int count, PyObject **matched)
{
    for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(given->keywords); k++) {
        PyObject *keyword = PyTuple_GET_ITEM(given->keywords, k);
        int i = count - 1; /* the optional ones are the likeliest */
        while (i >= 0 && PyUnicode_CompareWithASCIIString(keyword, parameters[i].name) != 0)
            i--;
        if (i < 0 || i < given->positional) {
            PyErr_Format(PyExc_TypeError, "%s() got %s argument %R", given->function,
                         i < 0 ? "an unexpected keyword" : "multiple values for", keyword);
            return false;
        }
        matched[i] = given->values[given->positional + k];
    }
    return true;
}

bool parse(const arguments *given, const parameter *parameters, int count, int required)
{
    PyObject *named[MOST_PARAMETERS] = {NULL};

    if (given->positional > count) {
        PyErr_Format(PyExc_TypeError, "%s() takes at most %d arguments, not %zd", given->function, count,
                     given->positional);
        return false;
    }
    if (given->keywords && !match_keywords(given, parameters, count, named))
        return false;
    for (int i = 0; i < count; i++) {
        PyObject *object = i < given->positional ? given->values[i] : named[i];
        if (!object && i < required) {
            PyErr_Format(PyExc_TypeError, "%s() lacks the argument '%s'", given->function, parameters[i].name);
            return false;
        }
        if (object && !convert(object, parameters[i].kind, parameters[i].value))
            return false;
    }
    return true;
}

bool succeeded(int error)
{
    if (error == MPI_SUCCESS)
        return true;
    PyObject *exception = PyObject_CallFunction(mpi_exception, "i", error);
    if (exception)
        PyErr_SetObject(mpi_exception, exception);
    Py_XDECREF(exception);
    return false;
}
