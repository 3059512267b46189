/* The functions behind nexttan.texture. */
#include "binding.h"

#include "texture/barycentric.h"
#include "texture/layers.h"
#include "texture/polygon.h"
#include "texture/resample.h"
#include "texture/sample.h"

/* From (texels, storage, width, height, depth, channels). */
static bool unpack_texture(PyObject *tuple, nt_texture *texture)
{
    int storage, *size = texture->size;
    if (!nt_unpack(tuple, "any int int int int size", &texture->texels, &storage, &size[0],
                   &size[1], &size[2], &texture->channels))
        return false;
    texture->storage = (nt_storage)storage;
    return true;
}

/* From (u mode, v mode, w mode, border). */
static bool unpack_wrapping(PyObject *tuple, nt_wrapping *wrapping)
{
    int modes[3];
    if (!nt_unpack(tuple, "int int int f32", &modes[0], &modes[1], &modes[2], &wrapping->border))
        return false;
    for (int k = 0; k < 3; k++)
        wrapping->mode[k] = (nt_wrap)modes[k];
    return true;
}

static bool unpack_levels(PyObject *tuple, nt_sampler *sampler)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count < 1 || count > NT_MAX_LEVELS) {
        PyErr_SetString(PyExc_ValueError, "a mip chain is a tuple of 1 to 16 levels");
        return false;
    }
    sampler->level_count = (int)count;
    for (Py_ssize_t k = 0; k < count; k++)
        if (!unpack_texture(PyTuple_GetItem(tuple, k), &sampler->levels[k]))
            return false;
    return true;
}

NT_FUNCTION(sample_texture)
{
    nt_sampler sampler;
    nt_sample_points points;
    PyObject *levels, *wrapping;
    int lookup;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows? rows? rows? object int object bool bool bool >f32 size",
                   &points.coordinates, &points.level, &points.ddx, &points.ddy, &levels, &lookup,
                   &wrapping, &sampler.linear, &sampler.between_levels, &sampler.v_up, &out,
                   &points.count) ||
        !unpack_levels(levels, &sampler) || !unpack_wrapping(wrapping, &sampler.wrapping))
        return NULL;
    sampler.lookup = (nt_lookup)lookup;
    nt_enter(&call);
    return nt_leave(&call, nt_sample(&sampler, &points, out, &call.scratch));
}

NT_FUNCTION(resample)
{
    nt_texture source;
    nt_resample_options options;
    PyObject *texture, *wrapping;
    int filter, *size = options.size;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "object int int int int object bool >f32", &texture, &size[0],
                   &size[1], &size[2], &filter, &wrapping, &options.normals, &out) ||
        !unpack_texture(texture, &source) || !unpack_wrapping(wrapping, &options.wrapping))
        return NULL;
    options.filter = (nt_resample_filter)filter;
    nt_enter(&call);
    return nt_leave(&call, nt_resample(&source, &options, out, &call.scratch));
}

NT_FUNCTION(renormalise_means)
{
    float *means;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, ">f32 size", &means, &count))
        return NULL;
    nt_enter(&call);
    nt_renormalise_means(means, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(add_lost_roughness)
{
    const float *means;
    float *roughness;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "f32 >f32 size", &means, &roughness, &count))
        return NULL;
    nt_enter(&call);
    nt_add_lost_roughness(means, roughness, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(combine_layers)
{
    nt_layers_job job;
    int mode;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows rows bool bool int size >f32 size", &job.base, &job.layer,
                   &job.weight, &job.grey_base, &job.grey_layer, &mode, &job.channels, &job.out,
                   &count))
        return NULL;
    job.mode = (nt_layer_mode)mode;
    nt_enter(&call);
    nt_combine_layers(&job, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(barycentric)
{
    nt_rows points, faces;
    int width;
    float *out;
    size_t corners, count;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows int size >f32 size", &points, &faces, &width, &corners,
                   &out, &count))
        return NULL;
    nt_enter(&call);
    size_t degenerate = corners == 3
                            ? nt_barycentric(points, faces, width, out, count)
                            : nt_polygon_weights(points, faces, width, corners, out, count);
    return nt_leave_with(&call, NT_OK, degenerate);
}

NT_FUNCTION(interpolate)
{
    nt_rows values, weights;
    size_t corners, channels, count;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows size size >f32 size", &values, &weights, &corners,
                   &channels, &out, &count))
        return NULL;
    nt_enter(&call);
    nt_interpolate(values, weights, corners, channels, out, count);
    return nt_leave(&call, NT_OK);
}

PyMethodDef nt_texture_methods[] = {
    NT_METHOD(sample_texture),     NT_METHOD(resample),       NT_METHOD(renormalise_means),
    NT_METHOD(add_lost_roughness), NT_METHOD(combine_layers), NT_METHOD(barycentric),
    NT_METHOD(interpolate),        {NULL, NULL, 0, NULL},
};
