#include "binding.h"

#include "normal_map/blend.h"
#include "normal_map/shading.h"
#include "normal_map/texels.h"

NT_FUNCTION(decode_texels)
{
    nt_rows texels;
    nt_texel_format format;
    float *normals;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows int int bool bool >f32 size", &texels, &format.type,
                   &format.layout, &format.is_signed, &format.green_down, &normals, &count))
        return NULL;
    nt_enter(&call);
    nt_decode_texels(texels, format, normals, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(encode_texels)
{
    nt_rows normals;
    nt_texel_format format;
    nt_encode_options options;
    double cosine, sine;
    void *texels;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows int int bool bool bool bool double double >any size", &normals,
                   &format.type, &format.layout, &format.is_signed, &format.green_down,
                   &options.dither, &options.limit_tilt, &cosine, &sine, &texels, &count))
        return NULL;
    nt_enter(&call);
    options.tilt_cosine = (float)cosine, options.tilt_sine = (float)sine;
    return nt_leave_with(&call, NT_OK, nt_encode_texels(normals, format, options, texels, count));
}

NT_FUNCTION(change_space)
{
    nt_shading_job job = {0};
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows rows rows? rows? int bool >f32 size", &job.vectors,
                   &job.normals, &job.tangents, &job.signs, &job.bitangents, &job.basis,
                   &job.to_tangent, &job.out, &count))
        return NULL;
    nt_enter(&call);
    nt_change_space(job, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(change_space_at)
{
    nt_shading_job job = {0};
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows rows f32 f32? size int bool >f32 size", &job.vectors,
                   &job.places.triangles, &job.places.weights, &job.places.values, &job.matrices,
                   &job.places.triangle_count, &job.basis, &job.to_tangent, &job.out, &count))
        return NULL;
    nt_enter(&call);
    nt_change_space(job, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(blend_normals)
{
    nt_blend_normals_job job;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows rows? int >f32 size", &job.bases, &job.details,
                   &job.weights, &job.method, &job.out, &count))
        return NULL;
    nt_enter(&call);
    nt_blend_normals(job, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(scale_strength)
{
    nt_scale_strength_job job;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows int >f32 size", &job.normals, &job.scales, &job.method,
                   &job.out, &count))
        return NULL;
    nt_enter(&call);
    nt_scale_strength(job, count);
    return nt_leave(&call, NT_OK);
}

PyMethodDef nt_normal_map_methods[] = {
    NT_METHOD(decode_texels),   NT_METHOD(encode_texels), NT_METHOD(change_space),
    NT_METHOD(change_space_at), NT_METHOD(blend_normals), NT_METHOD(scale_strength),
    {NULL, NULL, 0, NULL},
};
