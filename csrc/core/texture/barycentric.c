#include "texture/barycentric.h"

enum { GRAIN = 256 * NT_BLOCK };

size_t nt_barycentric(nt_rows points, nt_rows triangles, int width, float *out, size_t count)
{
    nt_barycentric_job job = {points, triangles, width, out, NT_NOWHERE};
    nt_parallel_for(NT_DISPATCH(nt_barycentric_range), &job, count, GRAIN);
    return job.first_degenerate;
}

typedef struct interpolation {
    nt_rows values, weights;
    size_t channels;
    float *out;
} interpolation;

/* Bound by memory, so one instruction set serves. */
static void interpolate_range(void *context, nt_range range)
{
    const interpolation *job = context;
    size_t channels = job->channels;
    for (size_t i = range.begin; i < range.end; i++) {
        const float *a = nt_row(job->values, i), *b = a + channels, *c = b + channels;
        nt_vec3 weights = nt_load(nt_row(job->weights, i));
        for (size_t k = 0; k < channels; k++)
            job->out[i * channels + k] = nt_dot(weights, (nt_vec3){a[k], b[k], c[k]});
    }
}

void nt_interpolate(nt_rows values, nt_rows weights, size_t channels, float *out, size_t count)
{
    interpolation job = {values, weights, channels, out};
    nt_parallel_for(interpolate_range, &job, count, GRAIN);
}
