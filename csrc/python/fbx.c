#include "binding.h"

#include "text/number_list.h"

NT_FUNCTION(parse_float_list)
{
    const uint8_t *text;
    const double *origin;
    float *out;
    size_t size, count;
    nt_call call;
    if (!nt_unpack(arguments, "u8 size f64? >f32 size", &text, &size, &origin, &out, &count))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_parse_float_list(text, size, origin, out, count));
}

NT_FUNCTION(parse_integer_list)
{
    const uint8_t *text;
    int32_t *out;
    size_t size, count;
    nt_call call;
    if (!nt_unpack(arguments, "u8 size >i32 size", &text, &size, &out, &count))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_parse_integer_list(text, size, out, count));
}

PyMethodDef nt_fbx_methods[] = {
    NT_METHOD(parse_float_list),
    NT_METHOD(parse_integer_list),
    {NULL, NULL, 0, NULL},
};
