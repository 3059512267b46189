/* Rasterising UV layouts, reading values at places in them, and padding. */
#include "binding.h"

#include "atlas/pad.h"
#include "atlas/places.h"
#include "atlas/touch.h"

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

NT_FUNCTION(touch_texels)
{
    PyObject *tuple;
    nt_band band;
    uint8_t *taken;
    nt_fragments out;
    nt_call call;
    if (!nt_unpack(arguments, "object >u8 >i64? >u32? >f32?", &tuple, &taken, &out.texels,
                   &out.triangles, &out.weights) ||
        !unpack_band(tuple, &band))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_touch_texels(band, taken, out));
}

PyMethodDef nt_atlas_methods[] = {
    NT_METHOD(count_layers), NT_METHOD(list_fragments), NT_METHOD(interpolate_places),
    NT_METHOD(pad),          NT_METHOD(touch_texels),   {NULL, NULL, 0, NULL},
};
