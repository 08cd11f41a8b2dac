/* Local buffers, in all the forms that mpi4py takes. A function that returns false or NULL has raised an exception. */
#ifndef BUFFERS_H
#define BUFFERS_H

#include "arguments.h"

typedef struct {
    void *address;
    MPI_Count count;
    MPI_Datatype type;
} buffer;

/* Views keep a call's buffers alive and in place. */
typedef struct {
    int count;
    Py_buffer of[3];
} views;

/* `mpi` is the module mpi4py.MPI. */
bool buffers_start(PyObject *mpi);

/* Takes an array, or a list or tuple with an array and its count, displacement or datatype. */
bool take_buffer(PyObject *given, bool writable, views *held, buffer *taken);

/* Takes an array as bytes, which `taken` counts. */
bool take_memory(PyObject *array, views *held, buffer *taken);

void release_views(views *held);

/* An object that has views, at first none, and releases them when it goes. */
PyObject *new_holder(views **held);

#endif
