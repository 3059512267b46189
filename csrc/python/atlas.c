/* Rasterising UV layouts, reading values at places in them, baking and padding. */
#include "binding.h"

#include "atlas/bake.h"
#include "atlas/pad.h"
#include "atlas/places.h"
#include "atlas/raster.h"

static bool unpack_band(PyObject *tuple, nt_band *band)
{
    return nt_unpack(tuple, "f64 u32 size size size size", &band->corners, &band->triangles,
                     &band->triangle_count, &band->width, &band->first_row, &band->rows);
}

NT_FUNCTION(count_layers)
{
    PyObject *tuple;
    nt_band band;
    uint32_t *depths;
    nt_call call;
    if (!nt_unpack(arguments, "object >u32", &tuple, &depths) || !unpack_band(tuple, &band))
        return NULL;
    nt_enter(&call);
    nt_count_layers(band, depths);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(list_fragments)
{
    PyObject *tuple;
    nt_band band;
    const uint32_t *counts;
    nt_fragments out;
    nt_call call;
    if (!nt_unpack(arguments, "object u32 >i64 >u32 >f32", &tuple, &counts, &out.texels,
                   &out.triangles, &out.weights) ||
        !unpack_band(tuple, &band))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_list_fragments(band, counts, out, &call.scratch));
}

NT_FUNCTION(interpolate_places)
{
    nt_places places;
    size_t channels, count;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows f32 size size >f32 size", &places.triangles,
                   &places.weights, &places.values, &places.triangle_count, &channels, &out,
                   &count))
        return NULL;
    nt_enter(&call);
    nt_interpolate_places(places, channels, out, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(pad)
{
    nt_atlas atlas;
    size_t reach;
    bool unit;
    nt_call call;
    if (!nt_unpack(arguments, ">f32 u8 size size size size bool", &atlas.texels, &atlas.covered,
                   &atlas.width, &atlas.height, &atlas.channels, &reach, &unit))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_pad(atlas, reach, unit, &call.scratch));
}

NT_FUNCTION(aim_rays)
{
    nt_aim_job job;
    double front;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "f32 u32 f32 double >f32 >f32 >f32 size", &job.corners,
                   &job.triangles, &job.weights, &front, &job.origins, &job.directions, &job.fronts,
                   &count))
        return NULL;
    job.front = (float)front;
    nt_enter(&call);
    nt_aim_rays(job, count);
    return nt_leave(&call, NT_OK);
}

static bool unpack_canvas(PyObject *tuple, nt_canvas *canvas)
{
    return nt_unpack(tuple, ">f32 >f32 >u16 size", &canvas->normals, &canvas->heights,
                     &canvas->counts, &canvas->texel_count);
}

NT_FUNCTION(add_samples)
{
    PyObject *tuple;
    nt_canvas canvas;
    const int64_t *texels;
    const float *normals, *heights;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "object i64 f32 f32 size", &tuple, &texels, &normals, &heights,
                   &count) ||
        !unpack_canvas(tuple, &canvas))
        return NULL;
    nt_enter(&call);
    nt_add_samples(canvas, texels, normals, heights, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(average_samples)
{
    nt_canvas canvas;
    nt_call call;
    if (!unpack_canvas(arguments, &canvas))
        return NULL;
    nt_enter(&call);
    nt_average_samples(canvas);
    return nt_leave(&call, NT_OK);
}

PyMethodDef nt_atlas_methods[] = {
    NT_METHOD(count_layers),       NT_METHOD(list_fragments),
    NT_METHOD(interpolate_places), NT_METHOD(pad),
    NT_METHOD(aim_rays),           NT_METHOD(add_samples),
    NT_METHOD(average_samples),    {NULL, NULL, 0, NULL},
};
