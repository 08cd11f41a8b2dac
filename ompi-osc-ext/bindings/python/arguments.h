/* Python's arguments as C's, and MPI's errors as exceptions. A function that returns false or NULL has raised one. */
#ifndef ARGUMENTS_H
#define ARGUMENTS_H

#include <Python.h> /* must come first */

#include "mpix_osc_ext.h"

#include <stdbool.h>

/* What an argument is converted to. */
enum kind {
    WIN,
    COMM,
    INFO,
    OP,
    DATATYPE,
    REQUEST,
    HANDLE_KINDS,
    INT = HANDLE_KINDS,
    AINT,
    COUNT,
    TIMEOUT, /* a double, which is infinite for None or a negative number */
    OBJECT   /* a borrowed reference */
};

/* `mpi` is the module mpi4py.MPI. */
bool arguments_start(PyObject *mpi);

bool is_handle(PyObject *object, enum kind kind);
/* Where the C handle lies in an object of that kind. */
void *handle_in(PyObject *object, enum kind kind);
PyTypeObject *class_of(enum kind kind);
/* An object with a null handle, of one of mpi4py's classes or of a subclass. */
PyObject *new_handle(PyTypeObject *class);

bool convert(PyObject *object, enum kind kind, void *value);

typedef struct {
    const char *name;
    enum kind kind;
    void *value; /* stays as it is if the argument is left out */
} parameter;

typedef struct {
    const char *function;
    PyObject *const *values; /* the positional ones, and then one for each keyword */
    Py_ssize_t positional;
    PyObject *keywords;
} arguments;

enum { MOST_PARAMETERS = 7 };

/* Matches arguments with parameters as Python does, and converts them. */
bool parse(const arguments *given, const parameter *parameters, int count, int required);

/* The parameters of a function of the module, and what they hold. */
#define FAST_CALL                                                                                                      \
    PyObject *module __attribute__((unused)), PyObject *const *values, Py_ssize_t positional, PyObject *keywords
#define GIVEN (&(const arguments){__func__, values, positional, keywords})
#define PARSE(required, ...)                                                                                           \
    parse(GIVEN, (const parameter[]){__VA_ARGS__}, sizeof((const parameter[]){__VA_ARGS__}) / sizeof(parameter),       \
          (required))

/* Raises MPI.Exception unless `error` is MPI_SUCCESS. */
bool succeeded(int error);

/* Lets other threads run during an MPI call, since nearly any may have to wait. */
#define CALL(call)                                                                                                     \
    __extension__({                                                                                                    \
        PyThreadState *const thread = PyEval_SaveThread();                                                             \
        const int outcome = (call);                                                                                    \
        PyEval_RestoreThread(thread);                                                                                  \
        succeeded(outcome);                                                                                            \
    })

/* Returns `result`, or drops it and returns NULL. */
static inline PyObject *result_if(bool success, PyObject *result)
{
    if (success)
        return result;
    Py_XDECREF(result);
    return NULL;
}

static inline PyObject *none_if(bool success)
{
    if (!success)
        return NULL;
    Py_RETURN_NONE;
}

#endif
