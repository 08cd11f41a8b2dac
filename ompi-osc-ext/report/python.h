/* Asking a Python interpreter, if the program is one, which line it is at. */
#ifndef EXT_REPORT_PYTHON_H
#define EXT_REPORT_PYTHON_H

#include <stdbool.h>

bool ext_python_runs(void);

/* The file of this thread's line for the caller to free, or NULL. It waits for the interpreter's lock. */
char *ext_python_place(int *line);

#endif
