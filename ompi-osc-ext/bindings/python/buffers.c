/* An array is whatever has Python's buffer protocol, DLPack or the CUDA array interface. mpi4py is asked for the memory
 * of the last two, and for the datatype that goes with a type code. */
#include "buffers.h"

static PyObject *bottom, *from_buffer, *datatypes_by_code, *dlpack_name, *cuda_name;

/* ---- Holding views ---- */

typedef struct {
    PyObject base;
    views held;
} holder;

void release_views(views *held)
{
    while (held->count)
        PyBuffer_Release(&held->of[--held->count]);
}

static void free_holder(PyObject *object)
{
    release_views(&((holder *)object)->held);
    PyObject_Free(object);
}

static PyTypeObject holder_class = {.ob_base = {PyObject_HEAD_INIT(NULL) 0},
                                    .tp_name = "mpix_osc_ext._Buffers",
                                    .tp_basicsize = sizeof(holder),
                                    .tp_dealloc = free_holder,
                                    .tp_flags = Py_TPFLAGS_DEFAULT};

PyObject *new_holder(views **held)
{
    holder *made = PyObject_New(holder, &holder_class);
    if (made) {
        made->held.count = 0;
        *held = &made->held;
    }
    return (PyObject *)made;
}

/* ---- The datatypes of elements ---- */

/* `size` is 0 where the code has to be trusted. */
static bool look_up(PyObject *code, Py_ssize_t size, MPI_Datatype *type)
{
    PyObject *found = PyDict_GetItemWithError(datatypes_by_code, code);
    int found_size = 0;

    if (found && (!convert(found, DATATYPE, type) || !succeeded(PMPI_Type_size(*type, &found_size))))
        return false;
    if (found && (!size || found_size == size))
        return true;
    if (!PyErr_Occurred())
        PyErr_Format(PyExc_TypeError, "no MPI datatype matches the format %R: pass [array, datatype]", code);
    return false;
}

static bool look_up_format(const char *format, Py_ssize_t size, MPI_Datatype *type)
{
    const char order = format[0], native_order = PY_LITTLE_ENDIAN ? '<' : '>';
    PyObject *code =
        PyUnicode_FromString(format + (order == '@' || order == '=' || order == '|' || order == native_order));
    const bool found = code && look_up(code, size, type);

    Py_XDECREF(code);
    return found;
}

/* Elements that NumPy has no code for, such as bfloat16, count as bytes, as they do in mpi4py. */
static bool type_by_dlpack(PyObject *array, MPI_Datatype *type)
{
    static const char letters[] = {[0] = 'i', [1] = 'u', [2] = 'f', [5] = 'c', [6] = 'b'}; /* by DLDataTypeCode */
    const struct {
        void *data;
        int32_t device[2], dimensions;
        uint8_t code, bits;
        uint16_t lanes;
    } * tensor; /* the start of a DLTensor */
    PyObject *capsule = PyObject_CallMethodNoArgs(array, dlpack_name);
    char format[8] = "B";

    tensor = capsule ? PyCapsule_GetPointer(capsule, "dltensor") : NULL;
    if (tensor && tensor->lanes == 1 && tensor->bits % 8 == 0 && tensor->code < sizeof letters && letters[tensor->code])
        (void)snprintf(format, sizeof format, "%c%d", letters[tensor->code], tensor->bits / 8);
    Py_XDECREF(capsule);
    return tensor && look_up_format(format, 0, type);
}

static bool type_by_cuda_interface(PyObject *array, MPI_Datatype *type)
{
    PyObject *interface = PyObject_GetAttr(array, cuda_name);
    PyObject *code = interface ? PyMapping_GetItemString(interface, "typestr") : NULL;
    const char *format = code ? PyUnicode_AsUTF8(code) : NULL;
    const bool found = format && look_up_format(format, 0, type);

    Py_XDECREF(code);
    Py_XDECREF(interface);
    return found;
}

/* ---- Arrays ---- */

/* For an array that Python's protocol has refused, with the refusal raised if it has that protocol. */
static bool view_through_mpi4py(PyObject *array, bool writable, Py_buffer *view, MPI_Datatype *type)
{
    PyObject *class, *refusal, *traceback;

    PyErr_Fetch(&class, &refusal, &traceback);
    const bool has_dlpack = PyObject_HasAttr(array, dlpack_name), has_cuda = PyObject_HasAttr(array, cuda_name);
    PyErr_Restore(class, refusal, traceback);
    if (!has_dlpack && !has_cuda) {
        if (!class)
            PyErr_Format(PyExc_TypeError, "a buffer is an array, or a list with an array first, not %s",
                         Py_TYPE(array)->tp_name);
        return false;
    }
    PyErr_Clear();
    if (type && !(has_cuda ? type_by_cuda_interface(array, type) : type_by_dlpack(array, type)))
        return false;
    PyObject *memory = PyObject_CallFunctionObjArgs(from_buffer, array, writable ? Py_False : Py_True, NULL);
    const bool viewed = memory && PyObject_GetBuffer(memory, view, PyBUF_SIMPLE) == 0;
    Py_XDECREF(memory);
    return viewed;
}

/* Counts bytes. With `infer`, also finds the elements' datatype. */
static bool take_array(PyObject *array, bool writable, bool infer, views *held, buffer *taken)
{
    Py_buffer *view = &held->of[held->count];
    const bool is_plain =
        PyObject_CheckBuffer(array) && PyObject_GetBuffer(array, view, infer ? PyBUF_RECORDS_RO : PyBUF_STRIDES) == 0;

    if (!is_plain && !view_through_mpi4py(array, writable, view, infer ? &taken->type : NULL))
        return false;
    held->count++;
    taken->address = view->buf;
    taken->count = view->len;
    if (!PyBuffer_IsContiguous(view, 'A'))
        PyErr_SetString(PyExc_BufferError,
                        "the buffer is not contiguous: pass the whole array with a derived datatype");
    else if (writable && view->readonly)
        PyErr_SetString(PyExc_BufferError, "the buffer is read-only");
    else
        return !is_plain || !infer || look_up_format(view->format ? view->format : "B", view->itemsize, &taken->type);
    return false;
}

bool take_memory(PyObject *array, views *held, buffer *taken)
{
    *taken = (buffer){NULL, 0, MPI_BYTE};
    return array == Py_None || take_array(array, true, false, held, taken);
}

/* ---- Lists ---- */

/* What is left out is None. */
typedef struct {
    PyObject *array, *count, *displacement, *type;
} description;

static bool is_list(PyObject *object)
{
    return PyList_Check(object) || PyTuple_Check(object);
}

static bool unpack(PyObject *list, description *parts)
{
    PyObject **items = PySequence_Fast_ITEMS(list);
    const Py_ssize_t length = PySequence_Fast_GET_SIZE(list);
    const bool has_type = length > 2 || (length == 2 && (is_handle(items[1], DATATYPE) || PyUnicode_Check(items[1])));
    Py_ssize_t numbers = length - 1 - has_type;

    if (length) {
        parts->array = items[0];
        parts->type = has_type ? items[length - 1] : Py_None;
        items++;
    }
    if (numbers == 1 && is_list(items[0]) && PySequence_Fast_GET_SIZE(items[0]) == 2) {
        items = PySequence_Fast_ITEMS(items[0]);
        numbers = 2;
    }
    if (numbers < 0 || numbers > 2) {
        PyErr_SetString(PyExc_TypeError,
                        "a buffer is array or [array, count, displacement, datatype], or a part of that");
        return false;
    }
    parts->count = numbers > 0 ? items[0] : Py_None;
    parts->displacement = numbers > 1 ? items[1] : Py_None;
    return true;
}

static bool lies_within(const buffer *taken, MPI_Aint extent, MPI_Aint offset, MPI_Aint bytes)
{
    MPI_Aint first, span, step, low, high;

    if (taken->count <= 0 || PMPI_Type_get_true_extent(taken->type, &first, &span) != MPI_SUCCESS || span <= 0)
        return true;
    return !__builtin_mul_overflow(taken->count - 1, extent, &step) && !__builtin_add_overflow(offset, first, &first) &&
           !__builtin_add_overflow(first, step < 0 ? step : 0, &low) && low >= 0 &&
           !__builtin_add_overflow(first, step > 0 ? step : 0, &high) && high <= bytes - span;
}

/* Turns `taken` from the array's bytes into the elements that `parts` asks for. */
static bool select_elements(const description *parts, buffer *taken)
{
    const MPI_Aint bytes = taken->count;
    MPI_Aint displacement = 0, offset, lower_bound, extent;

    taken->count = 0;
    if ((parts->count != Py_None && !convert(parts->count, COUNT, &taken->count)) ||
        (parts->displacement != Py_None && !convert(parts->displacement, AINT, &displacement)))
        return false;
    if (taken->type == MPI_DATATYPE_NULL) /* which the call refuses, if it uses the buffer */
        return true;
    if (!succeeded(PMPI_Type_get_extent(taken->type, &lower_bound, &extent)))
        return false;
    if (displacement < 0 || __builtin_mul_overflow(displacement, extent, &offset) || offset < 0 || offset > bytes) {
        PyErr_Format(PyExc_ValueError, "the displacement %zd lies outside the buffer's %zd bytes", displacement, bytes);
        return false;
    }
    if (parts->count == Py_None && offset < bytes) {
        if (extent <= 0 || (bytes - offset) % extent) {
            PyErr_Format(PyExc_ValueError,
                         "%zd bytes are not a whole number of elements: pass [array, count, datatype]", bytes - offset);
            return false;
        }
        taken->count = (bytes - offset) / extent;
    }
    if (parts->array != bottom && !lies_within(taken, extent, offset, bytes)) {
        PyErr_Format(PyExc_ValueError, "%lld elements of this datatype reach outside the buffer's %zd bytes",
                     (long long)taken->count, bytes);
        return false;
    }
    if (offset)
        taken->address = (char *)taken->address + offset;
    return true;
}

static bool take_described(const description *parts, bool writable, views *held, buffer *taken)
{
    const bool infer = parts->type == Py_None;

    if (!infer && !(PyUnicode_Check(parts->type) ? look_up(parts->type, 0, &taken->type)
                                                 : convert(parts->type, DATATYPE, &taken->type)))
        return false;
    if (parts->array != Py_None && parts->array != bottom && !take_array(parts->array, writable, infer, held, taken))
        return false;
    return select_elements(parts, taken);
}

bool take_buffer(PyObject *given, bool writable, views *held, buffer *taken)
{
    description parts = {given, Py_None, Py_None, Py_None};

    *taken = (buffer){MPI_BOTTOM, 0, MPI_BYTE};
    if (is_list(given) && !unpack(given, &parts))
        return false;
    /* Converting one item may run Python code, which could take the others out of their list. */
    PyObject *const items[] = {parts.array, parts.count, parts.displacement, parts.type};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(items); i++)
        Py_INCREF(items[i]);
    const bool success = take_described(&parts, writable, held, taken);
    for (size_t i = 0; i < Py_ARRAY_LENGTH(items); i++)
        Py_DECREF(items[i]);
    return success;
}

bool buffers_start(PyObject *mpi)
{
    PyObject *memory = PyObject_GetAttrString(mpi, "memory");

    from_buffer = memory ? PyObject_GetAttrString(memory, "frombuffer") : NULL;
    Py_XDECREF(memory);
    bottom = from_buffer ? PyObject_GetAttrString(mpi, "BOTTOM") : NULL;
    datatypes_by_code = bottom ? PyObject_GetAttrString(mpi, "_typedict") : NULL;
    dlpack_name = datatypes_by_code ? PyUnicode_InternFromString("__dlpack__") : NULL;
    cuda_name = dlpack_name ? PyUnicode_InternFromString("__cuda_array_interface__") : NULL;
    return cuda_name && PyType_Ready(&holder_class) == 0;
}
