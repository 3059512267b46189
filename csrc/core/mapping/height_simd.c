#include "mapping/height.h"
#include "math/vec3.h"

enum { SPAN = 512 };

/* Steeper slopes are cut to this, so that their squares stay finite. */
#define STEEPEST 1e18f

/* The texels on either side of one, and the slope that a difference of 1 between them makes. */
typedef struct stencil {
    size_t before, after;
    float gain;
} stencil;

static stencil neighbours(size_t at, size_t count, bool tiles, float gain)
{
    if (tiles)
        return (stencil){(at + count - 1) % count, (at + 1) % count, gain / 2};
    size_t before = at - (at > 0), after = at + (at + 1 < count);
    return (stencil){before, after, after - before == 2 ? gain / 2 : gain};
}

/* Slopes from `count` texels that start at `low` up to as many that start at `high`. */
static void subtract(const nt_height_job *job, size_t high, size_t low, float gain, size_t count,
                     float *restrict slopes)
{
    const uint8_t *bytes = job->texels;
    const uint16_t *shorts = job->texels;
    const float *floats = job->texels;
    if (job->texel_bytes == 1)
        for (size_t i = 0; i < count; i++)
            slopes[i] = gain * (float)(bytes[high + i] - bytes[low + i]);
    else if (job->texel_bytes == 2)
        for (size_t i = 0; i < count; i++)
            slopes[i] = gain * (float)(shorts[high + i] - shorts[low + i]);
    else /* halved first, since the difference of two finite floats can overflow */
        for (size_t i = 0; i < count; i++)
            slopes[i] = gain * (0.5f * floats[high + i] - 0.5f * floats[low + i]) * 2;
}

static void write_span(const nt_height_job *job, size_t first, size_t count,
                       const float *restrict right, const float *restrict up)
{
    float *restrict out = job->out + first * (job->normals ? 3 : 2);
    if (!job->normals) {
        for (size_t i = 0; i < count; i++) {
            out[2 * i] = nt_clamp(right[i], -STEEPEST, STEEPEST);
            out[2 * i + 1] = nt_clamp(up[i], -STEEPEST, STEEPEST);
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        /* 0 - x, so that level ground gives +0 */
        nt_vec3 n = {0 - nt_clamp(right[i], -STEEPEST, STEEPEST),
                     0 - nt_clamp(up[i], -STEEPEST, STEEPEST), 1};
        nt_store(out + 3 * i, nt_scale(1 / nt_length(n), n));
    }
}

/* `count` texels of one row that all use the stencil of the first. */
static void differentiate_span(const nt_height_job *job, size_t y, size_t x, size_t count)
{
    float right[SPAN], up[SPAN];
    size_t width = job->width, row = y * width;
    stencil across = neighbours(x, width, job->tiles[0], job->gain[0]);
    stencil down = neighbours(y, job->height, job->tiles[1], job->gain[1]);
    subtract(job, row + across.after, row + across.before, across.gain, count, right);
    subtract(job, down.before * width + x, down.after * width + x, down.gain, count, up);
    write_span(job, row + x, count, right, up);
}

void NT_KERNEL(nt_height_rows)(void *context, nt_range range)
{
    const nt_height_job *job = context;
    size_t last = job->width - 1;
    for (size_t y = range.begin; y < range.end; y++) {
        differentiate_span(job, y, 0, 1);
        for (size_t x = 1; x < last; x += SPAN)
            differentiate_span(job, y, x, nt_min_size(SPAN, last - x));
        differentiate_span(job, y, last, 1);
    }
}
