/* The binding has three jobs: take pointers from arrays, let go of the GIL, and turn a status into
 * an exception. The Python layer has already checked shapes and values, and owns every output. */
#ifndef NT_BINDING_H
#define NT_BINDING_H

#define PY_SSIZE_T_CLEAN
#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define NPY_TARGET_VERSION NPY_1_23_API_VERSION
#include <Python.h>

#include "mesh/mesh.h"
#include "runtime/work.h"

/* Unpacks a tuple into the places that follow `format`, which has one word for each:
 *
 *     f32 f64 u8 i8 u16 i16 u32 i32 i64   a C-contiguous array of that type, as a pointer
 *     any                                 the same, of any type
 *     rows                                a 2-D array with adjacent components, as nt_rows
 *     mesh                                what nexttan._mesh.core_mesh makes, as nt_mesh
 *     size int double bool                a number, as size_t, int, double or bool
 *     object                              a borrowed PyObject *
 *
 * ">f32" is written to, and "f32?" or "rows?" may be None, which gives NULL. */
bool nt_unpack(PyObject *arguments, const char *format, ...);

typedef struct nt_bytes {
    char *data;
    size_t size;
} nt_bytes;

/* Of a C-contiguous array, or else NULL and 0. */
nt_bytes nt_bytes_of(PyObject *value);

typedef struct nt_call {
    nt_arena scratch;
    PyThreadState *thread;
    nt_work work;
} nt_call;

/* Between these two the GIL is off, and nt_begin_work holds. nt_leave frees the scratch and gives
 * None, or raises. */
void nt_enter(nt_call *call);
PyObject *nt_leave(nt_call *call, nt_status status);

/* The same, giving a count or an index: an int, or None for NT_NOWHERE. */
PyObject *nt_leave_with(nt_call *call, nt_status status, size_t value);

#define NT_METHOD(name) {#name, name, METH_VARARGS, NULL}
#define NT_FUNCTION(name) static PyObject *name(PyObject *Py_UNUSED(module), PyObject *arguments)

#endif
