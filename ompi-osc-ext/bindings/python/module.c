/* _mpix_osc_ext, the compiled part of the Python module. It calls MPI by the PMPI_ names, so that a profiler sees one
 * MPIX_ call for each function and nothing else. */
#include "buffers.h"
#include "functions.h"

PyMODINIT_FUNC PyInit__mpix_osc_ext(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_mpix_osc_ext", .m_size = -1};
    PyObject *mpi = PyImport_ImportModule("mpi4py.MPI");
    PyObject *module = mpi ? PyModule_Create(&definition) : NULL;
    const bool ready =
        module && arguments_start(mpi) && buffers_start(mpi) && operations_start() && waits_start(module) &&
        windows_start() && PyModule_AddFunctions(module, operation_functions) == 0 &&
        PyModule_AddFunctions(module, wait_functions) == 0 && PyModule_AddFunctions(module, window_functions) == 0;

    Py_XDECREF(mpi);
    return result_if(ready, module);
}
