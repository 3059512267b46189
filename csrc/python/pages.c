/* NumPy arrays that lie on whole huge pages, as scratch does. An ordinary large array has small
 * pages at its ends, up to 4 MB of them, which are twenty times as slow to fault in. */
#include "binding.h"

#include <numpy/arrayobject.h>

/* Each array has an arena of its own, which is kept in front of it. */
enum { HEADER = NT_CACHE_LINE };

_Static_assert(sizeof(nt_arena) <= HEADER, "an arena fits in front of its array");

static nt_arena arena_of(const void *memory)
{
    return *(const nt_arena *)(const void *)((const char *)memory - HEADER);
}

static void *allocate(void *Py_UNUSED(context), size_t bytes)
{
    nt_arena arena = {0};
    nt_arena *header = nt_allocate(&arena, HEADER + bytes, 1);
    if (header == NULL)
        return NULL;
    *header = arena;
    return (char *)header + HEADER;
}

static void *allocate_zeros(void *context, size_t count, size_t size)
{
    void *memory = allocate(context, count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

static void release(void *Py_UNUSED(context), void *memory, size_t Py_UNUSED(bytes))
{
    nt_arena arena = memory ? arena_of(memory) : (nt_arena){0};
    nt_release(&arena);
}

static void *resize(void *context, void *memory, size_t bytes)
{
    void *moved = allocate(context, bytes);
    if (moved && memory) {
        memcpy(moved, memory, nt_min_size(bytes, arena_of(memory).bytes - HEADER));
        release(context, memory, 0);
    }
    return moved;
}

static PyDataMem_Handler handler = {
    "nexttan", 1, {NULL, allocate, allocate_zeros, resize, release}};

/* Makes this the allocator of new arrays, for good, in the current contextvars.Context. */
NT_FUNCTION(use_huge_pages)
{
    if (!nt_unpack(arguments, "") || PyArray_ImportNumPyAPI() < 0)
        return NULL;
    PyObject *capsule = PyCapsule_New(&handler, "mem_handler", NULL);
    PyObject *replaced = capsule ? PyDataMem_SetHandler(capsule) : NULL;
    Py_XDECREF(capsule);
    return replaced;
}

PyMethodDef nt_pages_methods[] = {NT_METHOD(use_huge_pages), {NULL, NULL, 0, NULL}};
