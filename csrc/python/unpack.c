/* Arrays in. Only this file and pages.c touch NumPy's C API. */
#include "binding.h"

#include <numpy/arrayobject.h>

#include <stdarg.h>

typedef struct word {
    char name[8];
    bool written, optional;
} word;

static const char *read_word(const char *format, word *found)
{
    *found = (word){.written = *format == '>'};
    format += found->written;
    size_t length = strcspn(format, "? ");
    memcpy(found->name, format, nt_min_size(length, sizeof found->name - 1));
    found->optional = format[length] == '?';
    return format + length + strspn(format + length, "? ");
}

static bool is(const word *wanted, const char *name)
{
    return strcmp(wanted->name, name) == 0;
}

static bool refuse(const word *wanted)
{
    PyErr_Format(PyExc_TypeError, "nexttan._core needs a native, aligned '%s' array", wanted->name);
    return false;
}

static bool has_type(PyArrayObject *array, const word *wanted)
{
    return is(wanted, "any") || (PyArray_DESCR(array)->kind == wanted->name[0] &&
                                 PyArray_ITEMSIZE(array) * 8 == atoi(wanted->name + 1));
}

static bool unpack_array(PyObject *value, const word *wanted, void *place)
{
    bool as_rows = is(wanted, "rows");
    nt_rows rows = {NULL, 0};
    if (value != Py_None || !wanted->optional) {
        PyArrayObject *array = (PyArrayObject *)value;
        if (!PyArray_Check(value) || !PyArray_ISBEHAVED_RO(array) ||
            (wanted->written && !PyArray_ISWRITEABLE(array)))
            return refuse(wanted);
        if (as_rows ? PyArray_NDIM(array) != 2
                    : !PyArray_IS_C_CONTIGUOUS(array) || !has_type(array, wanted))
            return refuse(wanted);
        rows.data = PyArray_DATA(array);
        rows.step = as_rows && PyArray_DIM(array, 0) > 1 ? PyArray_STRIDE(array, 0) : 0;
    }
    memcpy(place, &rows, as_rows ? sizeof rows : sizeof rows.data);
    return true;
}

static bool unpack_attribute(PyObject *tuple, nt_attribute *out)
{
    return nt_unpack(tuple, "f32? u32 size", &out->values, &out->indices, &out->count);
}

static bool unpack_mesh(PyObject *tuple, nt_mesh *out)
{
    PyObject *positions, *normals, *uvs;
    out->parts = NULL;
    return nt_unpack(tuple, "object object object u32? size size bool", &positions, &normals, &uvs,
                     &out->face_starts, &out->face_count, &out->corner_count, &out->v_down) &&
           unpack_attribute(positions, &out->positions) &&
           unpack_attribute(normals, &out->normals) && unpack_attribute(uvs, &out->uvs);
}

static bool unpack_value(PyObject *value, const word *wanted, void *place)
{
    if (is(wanted, "size"))
        *(size_t *)place = (size_t)PyNumber_AsSsize_t(value, PyExc_OverflowError);
    else if (is(wanted, "int"))
        *(int *)place = (int)PyLong_AsLong(value);
    else if (is(wanted, "double"))
        *(double *)place = PyFloat_AsDouble(value);
    else if (is(wanted, "bool"))
        *(bool *)place = PyObject_IsTrue(value) > 0;
    else if (is(wanted, "object"))
        *(PyObject **)place = value;
    else if (is(wanted, "mesh"))
        return unpack_mesh(value, place);
    else
        return unpack_array(value, wanted, place);
    return !PyErr_Occurred();
}

bool nt_unpack(PyObject *arguments, const char *format, ...)
{
    va_list places;
    va_start(places, format);
    Py_ssize_t taken = 0;
    bool fine = true;
    while (fine && *format != '\0') {
        word wanted;
        format = read_word(format, &wanted);
        PyObject *value = PyTuple_GetItem(arguments, taken++);
        fine = value != NULL && unpack_value(value, &wanted, va_arg(places, void *));
    }
    va_end(places);
    if (fine && taken != PyTuple_Size(arguments)) {
        PyErr_Format(PyExc_TypeError, "nexttan._core expected %zd arguments", taken);
        return false;
    }
    return fine;
}

nt_bytes nt_bytes_of(PyObject *value)
{
    PyArrayObject *array = (PyArrayObject *)value;
    if (!PyArray_Check(value) || !PyArray_IS_C_CONTIGUOUS(array))
        return (nt_bytes){NULL, 0};
    return (nt_bytes){PyArray_DATA(array), (size_t)PyArray_NBYTES(array)};
}

int nt_import_numpy(void)
{
    import_array1(-1);
    return 0;
}
