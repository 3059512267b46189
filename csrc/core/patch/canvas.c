#include "patch/canvas.h"

#include "math/half.h"

enum { GRAIN = 1 << 12 };

typedef struct axis {
    double origin, last; /* the last texel, counted from the window's own first */
    size_t length, start;
} axis;

/* Two neighbours in the canvas, and the weight of the second. */
typedef struct taps {
    size_t low, high;
    double weight;
} taps;

static axis make_axis(double origin, double texels)
{
    int64_t length = (int64_t)texels, start = ((int64_t)origin % length + length) % length;
    return (axis){origin, texels - 1, (size_t)length, (size_t)start};
}

NT_INLINE size_t stored_at(axis along, int64_t texel)
{
    size_t at = along.start + (size_t)texel;
    return at < along.length ? at : at - along.length;
}

/* Clamping comes before wrapping: the window's far edge lies beside its near edge in the canvas,
 * and must not be blended in. */
NT_INLINE taps find_taps(axis along, double coordinate)
{
    double x = nt_dmin(nt_dmax(0, coordinate - along.origin), along.last);
    int64_t low = (int64_t)x;
    double weight = x - (double)low;
    return (taps){stored_at(along, low), stored_at(along, low + (weight > 0)), weight};
}

NT_INLINE double value_at(const void *canvas, nt_canvas_type type, size_t at)
{
    switch (type) {
    case NT_CANVAS_U8:
        return ((const uint8_t *)canvas)[at];
    case NT_CANVAS_I8:
        return ((const int8_t *)canvas)[at];
    case NT_CANVAS_U16:
        return ((const uint16_t *)canvas)[at];
    case NT_CANVAS_I16:
        return ((const int16_t *)canvas)[at];
    case NT_CANVAS_U32:
        return ((const uint32_t *)canvas)[at];
    case NT_CANVAS_I32:
        return ((const int32_t *)canvas)[at];
    case NT_CANVAS_U64:
        return (double)((const uint64_t *)canvas)[at];
    case NT_CANVAS_I64:
        return (double)((const int64_t *)canvas)[at];
    case NT_CANVAS_F16:
        return nt_half_to_float(((const uint16_t *)canvas)[at]);
    case NT_CANVAS_F32:
        return ((const float *)canvas)[at];
    default:
        return ((const double *)canvas)[at];
    }
}

NT_INLINE double mix(double a, double b, double weight)
{
    return a + weight * (b - a);
}

NT_INLINE void blend(const nt_canvas_job *job, size_t width, taps x, taps y, double *out)
{
    const size_t n = job->channels, rows[2] = {y.low * width, y.high * width};
    for (size_t k = 0; k < n; k++) {
        double sides[2];
        for (int side = 0; side < 2; side++)
            sides[side] =
                mix(value_at(job->canvas, job->type, (rows[side] + x.low) * n + k),
                    value_at(job->canvas, job->type, (rows[side] + x.high) * n + k), x.weight);
        out[k] = mix(sides[0], sides[1], y.weight);
    }
}

static void read_range(void *context, nt_range range)
{
    const nt_canvas_job job = *(const nt_canvas_job *)context;
    const nt_patch patch = *job.patch;
    const axis across = make_axis(patch.ox, patch.w), up = make_axis(patch.oy, patch.h);
    const size_t out_bytes = job.linear ? job.channels * sizeof(double) : job.texel_bytes;
    for (size_t at = range.begin; at < range.end; at++) {
        nt_place place = nt_place_of(&patch, nt_dload(nt_row(job.directions, at)));
        void *out = (char *)job.out + at * out_bytes;
        job.inside[at] = place.inside;
        if (!place.inside) {
            memset(out, 0, out_bytes);
        } else if (job.linear) {
            taps x = find_taps(across, place.x - 0.5), y = find_taps(up, place.y - 0.5);
            blend(&job, across.length, x, y, out);
        } else {
            size_t texel =
                find_taps(up, place.y).low * across.length + find_taps(across, place.x).low;
            memcpy(out, job.canvas + texel * out_bytes, out_bytes);
        }
    }
}

void nt_read_canvas(nt_canvas_job job, size_t count)
{
    nt_parallel_for(read_range, &job, count, GRAIN);
}
