/* Entering and leaving the core, and its settings. */
#include "binding.h"

#include "runtime/isa.h"
#include "runtime/scan.h"

/* For tests and benchmarks, and guarded by the GIL. */
static size_t failing_allocation, peak_scratch_bytes;

void nt_enter(nt_call *call)
{
    call->scratch = (nt_arena){.failing_allocation = failing_allocation};
    call->thread = PyEval_SaveThread();
    nt_begin_work(&call->work);
}

PyObject *nt_leave_with(nt_call *call, nt_status status, size_t value)
{
    nt_end_work(&call->work);
    nt_release(&call->scratch);
    PyEval_RestoreThread(call->thread);
    failing_allocation -= nt_min_size(failing_allocation, call->scratch.allocations);
    peak_scratch_bytes = nt_max_size(peak_scratch_bytes, call->scratch.peak_bytes);

    if (status == NT_NO_MEMORY)
        return PyErr_NoMemory();
    return value == NT_NOWHERE ? Py_BuildValue("") : PyLong_FromSize_t(value);
}

PyObject *nt_leave(nt_call *call, nt_status status)
{
    return nt_leave_with(call, status, NT_NOWHERE);
}

/* These two are a context manager's methods, so they take any arguments. */
NT_FUNCTION(open_crew)
{
    (void)arguments;
    nt_open_crew();
    return Py_BuildValue("");
}

NT_FUNCTION(close_crew)
{
    (void)arguments;
    PyThreadState *thread = nt_crew_has_helpers() ? PyEval_SaveThread() : NULL; /* it may wait */
    nt_close_crew();
    if (thread)
        PyEval_RestoreThread(thread);
    return Py_BuildValue("");
}

NT_FUNCTION(settings)
{
    if (!nt_unpack(arguments, ""))
        return NULL;
    return Py_BuildValue("nii", (Py_ssize_t)nt_thread_count(), nt_current_isa(), nt_widest_isa());
}

NT_FUNCTION(set_threads)
{
    size_t count;
    if (!nt_unpack(arguments, "size", &count))
        return NULL;
    nt_set_thread_count(count);
    return Py_BuildValue("");
}

NT_FUNCTION(set_isa)
{
    int isa;
    if (!nt_unpack(arguments, "int", &isa))
        return NULL;
    nt_set_isa((nt_isa)isa);
    return Py_BuildValue("");
}

/* Makes the n-th allocation from now fail; 0 for none. Gives what was left of the last n. */
NT_FUNCTION(fail_allocation)
{
    size_t left = failing_allocation;
    return nt_unpack(arguments, "size", &failing_allocation) ? PyLong_FromSize_t(left) : NULL;
}

/* The most scratch that any call has held since this was last asked. */
NT_FUNCTION(take_peak_scratch)
{
    size_t peak = peak_scratch_bytes;
    peak_scratch_bytes = 0;
    return nt_unpack(arguments, "") ? PyLong_FromSize_t(peak) : NULL;
}

NT_FUNCTION(find_nonfinite)
{
    const float *values;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "f32 size", &values, &count))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_find_nonfinite(values, count));
}

NT_FUNCTION(find_at_least)
{
    const uint32_t *values;
    size_t count, limit;
    nt_call call;
    if (!nt_unpack(arguments, "u32 size size", &values, &count, &limit))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_find_at_least(values, count, (uint32_t)limit));
}

PyMethodDef nt_runtime_methods[] = {
    NT_METHOD(settings),          NT_METHOD(set_threads),    NT_METHOD(set_isa),
    NT_METHOD(fail_allocation),   NT_METHOD(find_nonfinite), NT_METHOD(find_at_least),
    NT_METHOD(take_peak_scratch), NT_METHOD(open_crew),      NT_METHOD(close_crew),
    {NULL, NULL, 0, NULL},
};
