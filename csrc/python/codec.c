/* Unit-vector and frame codes, block compression, and the angle that measures both. */
#include "binding.h"

#include "normal_map/angle.h"
#include "normal_map/bc5_encode.h"
#include "normal_map/block_decode.h"
#include "normal_map/frame_codes.h"
#include "normal_map/unit_codes.h"

NT_FUNCTION(angular_error)
{
    nt_angle_job job = {0};
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows bool bool >f32 size", &job.a, &job.b, &job.a_is_double,
                   &job.b_is_double, &job.degrees, &count))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_angular_error(job, count));
}

static bool unpack_format(PyObject *tuple, nt_code_format *format)
{
    int kind;
    if (!nt_unpack(tuple, "int int bool bool double", &kind, &format->bits, &format->is_signed,
                   &format->precise, &format->max_tilt))
        return false;
    format->kind = (nt_code_kind)kind;
    return true;
}

NT_FUNCTION(encode_units)
{
    nt_rows directions;
    PyObject *options;
    nt_code_format format;
    void *codes;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows object >any size", &directions, &options, &codes, &count) ||
        !unpack_format(options, &format))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_encode_units(directions, count, format, codes));
}

NT_FUNCTION(decode_units)
{
    const void *codes;
    PyObject *options;
    nt_code_format format;
    float *directions;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "any object >f32 size", &codes, &options, &directions, &count) ||
        !unpack_format(options, &format))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_decode_units(codes, count, format, directions));
}

NT_FUNCTION(encode_frames)
{
    nt_rows normals, tangents;
    int kind, bits;
    uint32_t *codes;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows int int >u32 size", &normals, &tangents, &kind, &bits,
                   &codes, &count))
        return NULL;
    nt_frame_format format = {(nt_frame_kind)kind, bits};
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_encode_frames(normals, tangents, count, format, codes));
}

NT_FUNCTION(decode_frames)
{
    const uint32_t *codes;
    int kind, bits;
    float *normals, *tangents;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "u32 int int >f32 >f32 size", &codes, &kind, &bits, &normals,
                   &tangents, &count))
        return NULL;
    nt_frame_format format = {(nt_frame_kind)kind, bits};
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_decode_frames(codes, count, format, normals, tangents));
}

NT_FUNCTION(encode_bc5)
{
    nt_bc5_job job = {0};
    nt_call call;
    if (!nt_unpack(arguments, "f32 size size bool bool bool >u8", &job.normals, &job.width,
                   &job.height, &job.is_signed, &job.green_down, &job.fast, &job.blocks))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_encode_bc5(job));
}

NT_FUNCTION(decode_blocks)
{
    const uint8_t *blocks;
    int format;
    size_t width, height;
    float *texels;
    nt_call call;
    if (!nt_unpack(arguments, "u8 int size size >f32", &blocks, &format, &width, &height, &texels))
        return NULL;
    nt_enter(&call);
    nt_decode_blocks(blocks, (nt_block_format)format, width, height, texels);
    return nt_leave(&call, NT_OK);
}

PyMethodDef nt_codec_methods[] = {
    NT_METHOD(angular_error), NT_METHOD(encode_units),  NT_METHOD(decode_units),
    NT_METHOD(encode_frames), NT_METHOD(decode_frames), NT_METHOD(encode_bc5),
    NT_METHOD(decode_blocks), {NULL, NULL, 0, NULL},
};
