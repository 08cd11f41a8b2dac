/* The module's functions, in a table for each file. A start function that returns false has raised an exception. */
#ifndef FUNCTIONS_H
#define FUNCTIONS_H

#include "arguments.h"

/* Python reads a function's signature from the start of its text. */
#define FUNCTION(name, parameters, text)                                                                               \
    {                                                                                                                  \
#name, (PyCFunction)(void (*)(void))(name), METH_FASTCALL | METH_KEYWORDS,                                     \
            #name "(" parameters ")\n--\n\n" text                                                                      \
    }

extern PyMethodDef operation_functions[], wait_functions[], window_functions[];

bool operations_start(void);
bool waits_start(PyObject *module);
bool windows_start(void);

#endif
