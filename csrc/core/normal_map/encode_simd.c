#include "math/half.h"
#include "normal_map/hemisphere.h"
#include "normal_map/texels.h"
#include "runtime/atomic.h"

enum { MAX_WIDTH = 4 };

/* Rounding alone can leave a normal that lies on the horizon this far below it. */
#define HORIZON (-1e-6f)

/* Swings what is past the limit back toward +Z, keeping its heading; -Z heads along +X. */
static void limit_tilt(nt_lanes *normals, float cosine, float sine)
{
    for (size_t i = 0; i < NT_BLOCK; i++) {
        nt_vec3 m = nt_get_lane(normals, i);
        nt_vec3 heading = nt_unit_or((nt_vec3){m.x, m.y, 0}, (nt_vec3){1, 0, 0});
        nt_vec3 limit = {sine * heading.x, sine * heading.y, cosine};
        /* The sine of (tilt - limit); unlike z alone, it resolves small angles. */
        bool past = cosine * nt_dot(m, heading) > sine * m.z;
        nt_set_lane(normals, i, nt_select(past | (m.z < cosine - 0.5f), limit, m));
    }
}

static size_t find_refused(nt_lanes *normals, nt_texel_format format, size_t count)
{
    float lowest = format.layout == NT_LAYOUT_XYZ ? -2 : HORIZON;
    bool holds_nan = format.type >= NT_TEXEL_F16;
    uint32_t refused[NT_BLOCK], any = 0;
    for (size_t i = 0; i < NT_BLOCK; i++) {
        float sum = normals[0][i] + normals[1][i] + normals[2][i];
        any |= refused[i] = (normals[2][i] < lowest) | ((sum != sum) & !holds_nan);
    }
    for (size_t i = 0; any && i < count; i++)
        if (refused[i])
            return i;
    return NT_NOWHERE;
}

static void interleave(float *restrict values, nt_lanes *restrict normals, nt_texel_layout layout)
{
    if (layout == NT_LAYOUT_XY)
        nt_store_block(values, 2, normals, 0, NT_BLOCK);
    else if (layout == NT_LAYOUT_XYZ)
        nt_store_block(values, 3, normals, 0, NT_BLOCK);
    else
        for (size_t i = 0; i < NT_BLOCK; i++) {
            values[4 * i] = values[4 * i + 2] = 1;
            values[4 * i + 1] = normals[1][i];
            values[4 * i + 3] = normals[0][i];
        }
}

/* Uniform in (-0.5, 0.5), from the component's place alone. The mixer is MurmurHash3's finaliser.
 */
NT_INLINE float noise(uint32_t place)
{
    place = (place ^ (place >> 16)) * 0x85ebca6bu;
    place = (place ^ (place >> 13)) * 0xc2b2ae35u;
    return ((float)(int32_t)(place >> 24) - 127.5f) / 256;
}

static void dither(float *values, float step, size_t first, size_t count)
{
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        values[i] += step * noise((uint32_t)first + i);
}

/* Halves round up, which makes flat (128, 128, 255). */
NT_INLINE int32_t steps_above_lowest(float component, float radius)
{
    return (int32_t)nt_min(radius * component + (radius + 0.5f), 2 * radius);
}

static void narrow(void *restrict out, const float *restrict in, nt_texel_format format,
                   size_t count)
{
    float centre = nt_texel_centre(format), radius = nt_texel_radius(format);
#define NARROW(stored, expression)                                                                 \
    for (size_t i = 0; i < count; i++)                                                             \
        ((stored *)out)[i] = (stored)(expression);                                                 \
    break

    switch (format.type) {
    case NT_TEXEL_U8:
        NARROW(uint8_t, steps_above_lowest(in[i], radius));
    case NT_TEXEL_I8:
        NARROW(int8_t, steps_above_lowest(in[i], radius) - INT8_MAX);
    case NT_TEXEL_U16:
        NARROW(uint16_t, steps_above_lowest(in[i], radius));
    case NT_TEXEL_I16:
        NARROW(int16_t, steps_above_lowest(in[i], radius) - INT16_MAX);
    case NT_TEXEL_F16:
        NARROW(uint16_t, nt_float_to_half(centre + radius * in[i]));
    case NT_TEXEL_F32:
        NARROW(float, centre + radius * in[i]);
    case NT_TEXEL_F64:
        NARROW(double, centre + radius * (double)in[i]);
    }
#undef NARROW
}

void NT_KERNEL(nt_encode_texels)(void *context, nt_range range)
{
    nt_encode_texels_job *job = context;
    nt_texel_format format = job->format;
    size_t width = nt_layout_width(format.layout), size = nt_texel_type_size(format.type);
    float green = format.green_down ? -1.0f : 1.0f;

    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        nt_lanes normals[3];
        nt_load_block(normals, 3, job->normals, first, count);
        for (size_t i = 0; i < NT_BLOCK; i++)
            normals[1][i] *= green;
        nt_normalize_lanes(normals, NULL);
        if (job->options.limit_tilt)
            limit_tilt(normals, job->options.tilt_cosine, job->options.tilt_sine);

        size_t refused = find_refused(normals, format, count);
        if (refused != NT_NOWHERE) {
            nt_atomic_min(&job->first_refused, first + refused);
            return;
        }

        float values[MAX_WIDTH * NT_BLOCK];
        interleave(values, normals, format.layout);
        if (job->options.dither && format.type < NT_TEXEL_F16)
            dither(values, 1 / nt_texel_radius(format), first * width, count * width);
        narrow(job->texels + first * width * size, values, format, count * width);
    }
}
