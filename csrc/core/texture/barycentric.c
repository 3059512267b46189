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
    size_t corners, channels;
    float *out;
} interpolation;

/* Bound by memory, so one instruction set serves. */
static void interpolate_range(void *context, nt_range range)
{
    const interpolation *job = context;
    size_t channels = job->channels;
    for (size_t i = range.begin; i < range.end; i++) {
        const float *values = nt_row(job->values, i), *weights = nt_row(job->weights, i);
        for (size_t c = 0; c < channels; c++) {
            float sum = weights[0] * values[c];
            for (size_t k = 1; k < job->corners; k++)
                sum += weights[k] * values[k * channels + c];
            job->out[i * channels + c] = sum;
        }
    }
}

void nt_interpolate(nt_rows values, nt_rows weights, size_t corners, size_t channels, float *out,
                    size_t count)
{
    interpolation job = {values, weights, corners, channels, out};
    nt_parallel_for(interpolate_range, &job, count, GRAIN);
}
