/* Rasterising UV layouts and padding their islands. */
#include "binding.h"

#include "atlas/pad.h"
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

PyMethodDef nt_bake_methods[] = {
    NT_METHOD(count_layers),
    NT_METHOD(list_fragments),
    NT_METHOD(pad),
    {NULL, NULL, 0, NULL},
};
