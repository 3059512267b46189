/* Widening to float and splitting into channels are separate steps, so that there is one loop for
 * each type and one for each width, and not one for each pair. */
#include "math/half.h"
#include "normal_map/hemisphere.h"
#include "normal_map/texels.h"

enum { MAX_WIDTH = 4 };

/* The lowest signed code is one below -radius, and means -1 as well. */
static void widen(float *restrict out, const void *restrict in, nt_texel_type type, size_t count)
{
#define WIDEN(stored, expression)                                                                  \
    for (size_t i = 0; i < count; i++) {                                                           \
        stored code = ((const stored *)in)[i];                                                     \
        out[i] = (float)(expression);                                                              \
    }                                                                                              \
    break

    switch (type) {
    case NT_TEXEL_U8:
        WIDEN(uint8_t, code);
    case NT_TEXEL_I8:
        WIDEN(int8_t, code < -INT8_MAX ? -INT8_MAX : code);
    case NT_TEXEL_U16:
        WIDEN(uint16_t, code);
    case NT_TEXEL_I16:
        WIDEN(int16_t, code < -INT16_MAX ? -INT16_MAX : code);
    case NT_TEXEL_F16:
        WIDEN(uint16_t, nt_half_to_float(code));
    case NT_TEXEL_F32:
        WIDEN(float, code);
    case NT_TEXEL_F64:
        WIDEN(double, nt_dclamp(code, -3e38, 3e38));
    }
#undef WIDEN
}

/* Loads rows that are `width` components apart, of which `used` count. */
NT_INLINE void load_texels(nt_lanes *restrict block, const nt_decode_texels_job *job, size_t width,
                           size_t used, size_t first, size_t count)
{
    nt_texel_type type = job->format.type;
    float values[MAX_WIDTH * NT_BLOCK];

    if (width >= used && width <= MAX_WIDTH) {
        /* Unused channels between the rows come along, but none after the last row. */
        size_t length = (count - 1) * width + used;
        widen(values, nt_row(job->texels, first), type, length);
        for (size_t i = length; i < count * width; i++)
            values[i] = 0;
    } else {
        width = used;
        for (size_t lane = 0; lane < count; lane++)
            widen(values + lane * used, nt_row(job->texels, first + lane), type, used);
    }

    nt_rows rows = {(const char *)values, (ptrdiff_t)(width * sizeof(float))};
    if (width == 2)
        nt_load_block(block, 2, rows, 0, count);
    else if (width == 3)
        nt_load_block(block, 3, rows, 0, count);
    else
        nt_load_block(block, 4, rows, 0, count);
}

void NT_KERNEL(nt_decode_texels)(void *context, nt_range range)
{
    const nt_decode_texels_job *job = context;
    nt_texel_format format = job->format;
    size_t width = (size_t)job->texels.step / nt_texel_type_size(format.type);
    size_t used = nt_layout_width(format.layout);
    float centre = nt_texel_centre(format), radius = nt_texel_radius(format);
    float green = format.green_down ? -1.0f : 1.0f;

    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        nt_lanes texels[MAX_WIDTH], normals[3];
        load_texels(texels, job, width, used, first, count);
        float *x = texels[format.layout == NT_LAYOUT_DXT5NM ? 3 : 0], *y = texels[1];

        if (format.layout == NT_LAYOUT_XYZ) {
            for (size_t i = 0; i < NT_BLOCK; i++) {
                nt_vec3 m = {x[i] - centre, green * (y[i] - centre), texels[2][i] - centre};
                nt_set_lane(normals, i, m);
            }
            nt_normalize_lanes(normals, NULL);
        } else {
            if (format.type >= NT_TEXEL_F32)
                nt_shrink_huge(x, y);
            for (size_t i = 0; i < NT_BLOCK; i++)
                nt_set_lane(normals, i, nt_lift(x[i] - centre, green * (y[i] - centre), radius));
        }
        nt_store_block(job->normals, 3, normals, first, count);
    }
}
