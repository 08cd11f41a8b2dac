/* These functions of Python's stable interface are weak symbols, so ext needs no Python to build or to run. */
#include "report/python.h"

#include <string.h>

#define WEAK __attribute__((weak))

WEAK int Py_IsInitialized(void);
WEAK void *PyGILState_GetThisThreadState(void);
WEAK int PyGILState_Ensure(void);
WEAK void PyGILState_Release(int state);
WEAK void *PyEval_GetFrame(void);
WEAK int PyFrame_GetLineNumber(void *frame);
WEAK void *PyFrame_GetCode(void *frame);
WEAK void *PyObject_GetAttrString(void *object, const char *name);
WEAK void *PyUnicode_EncodeFSDefault(void *text);
WEAK char *PyBytes_AsString(void *bytes);
WEAK void PyErr_Fetch(void **type, void **value, void **traceback);
WEAK void PyErr_Restore(void *type, void *value, void *traceback);
WEAK void Py_DecRef(void *object);

bool ext_python_runs(void)
{
    return PyFrame_GetCode && Py_IsInitialized() && PyGILState_GetThisThreadState();
}

char *ext_python_place(int *line)
{
    const int state = PyGILState_Ensure();
    void *raised[3];

    PyErr_Fetch(&raised[0], &raised[1], &raised[2]);
    void *frame = PyEval_GetFrame();
    void *code = frame ? PyFrame_GetCode(frame) : NULL;
    void *name = code ? PyObject_GetAttrString(code, "co_filename") : NULL;
    void *bytes = name ? PyUnicode_EncodeFSDefault(name) : NULL;
    *line = bytes ? PyFrame_GetLineNumber(frame) : 0;
    char *file = *line > 0 ? strdup(PyBytes_AsString(bytes)) : NULL;
    Py_DecRef(bytes);
    Py_DecRef(name);
    Py_DecRef(code);
    PyErr_Restore(raised[0], raised[1], raised[2]);
    PyGILState_Release(state);
    return file;
}
