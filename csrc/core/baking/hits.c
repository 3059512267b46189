#include "baking/hits.h"

#include "math/vec3.h"
#include "runtime/parallel.h"

enum { GRAIN = 8192 };

void nt_finish_hits(nt_raw_hits hits, float *weights, float *distances, uint8_t *back, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool found = hits.triangles[i] >= 0;
        float u = found ? hits.u[i] : 0, v = found ? hits.v[i] : 0;
        nt_store(weights + 3 * i, (nt_vec3){1 - u - v, u, v});
        back[i] =
            found && nt_dot(nt_load(hits.faces + 3 * i), nt_load(hits.directions + 3 * i)) > 0;
        if (!found)
            distances[i] = INFINITY;
    }
}

NT_INLINE void interpolate_channels(nt_indexed_job job, size_t channels, nt_range range)
{
    for (size_t i = range.begin; i < range.end; i++) {
        float *restrict out = job.out + i * channels;
        if (job.triangles[i] < 0) {
            memset(out, 0, channels * sizeof *out);
            continue;
        }
        const uint32_t *rows = job.indices + 3 * (size_t)job.triangles[i];
        const float *a = job.values + channels * rows[0], *b = job.values + channels * rows[1],
                    *c = job.values + channels * rows[2];
        nt_vec3 weights = nt_load(job.weights + 3 * i);
        for (size_t k = 0; k < channels; k++)
            out[k] = nt_dot(weights, (nt_vec3){a[k], b[k], c[k]});
    }
}

/* The usual widths are constants, so that their loops unroll. */
static void interpolate_range(void *context, nt_range range)
{
    const nt_indexed_job *job = context;
    if (job->channels == 3)
        interpolate_channels(*job, 3, range);
    else if (job->channels == 4)
        interpolate_channels(*job, 4, range);
    else
        interpolate_channels(*job, job->channels, range);
}

void nt_interpolate_indexed(nt_indexed_job job, size_t count)
{
    nt_parallel_for(interpolate_range, &job, count, GRAIN);
}
