#include "binding.h"

#include "meshopt/meshopt.h"

/* Gives whether the stream was valid. */
NT_FUNCTION(meshopt_decode)
{
    const uint8_t *in;
    uint8_t *out;
    size_t size, count, stride;
    int mode, filter;
    nt_call call;
    if (!nt_unpack(arguments, "u8 size int int size size >u8", &in, &size, &mode, &filter, &count,
                   &stride, &out))
        return NULL;
    nt_enter(&call);
    bool valid =
        (mode == NT_MESHOPT_ATTRIBUTES  ? nt_meshopt_attributes
         : mode == NT_MESHOPT_TRIANGLES ? nt_meshopt_triangles
                                        : nt_meshopt_indices)(in, size, count, stride, out);
    if (valid)
        nt_meshopt_unfilter((nt_meshopt_filter)filter, count, stride, out);
    return nt_leave_with(&call, NT_OK, valid);
}

PyMethodDef nt_meshopt_methods[] = {
    NT_METHOD(meshopt_decode),
    {NULL, NULL, 0, NULL},
};
