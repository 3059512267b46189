#include "atlas/bake.h"

#include "math/vec3.h"
#include "runtime/parallel.h"

enum { GRAIN = 8192, CORNER_FLOATS = 9 };

NT_INLINE nt_vec3 mix(const float *first, nt_vec3 weights)
{
    nt_vec3 a = nt_scale(weights.x, nt_load(first));
    nt_vec3 b = nt_scale(weights.y, nt_load(first + CORNER_FLOATS));
    nt_vec3 c = nt_scale(weights.z, nt_load(first + 2 * CORNER_FLOATS));
    return nt_add(nt_add(a, b), c);
}

NT_INLINE nt_vec3 unit_or_up(nt_vec3 a)
{
    float length = nt_length(a);
    return length > 1e-18f ? nt_scale(1 / length, a) : (nt_vec3){0, 0, 1};
}

static void aim_range(void *context, nt_range range)
{
    const nt_aim_job *job = context;
    for (size_t i = range.begin; i < range.end; i++) {
        const float *corners = job->corners + 3 * CORNER_FLOATS * (size_t)job->triangles[i];
        nt_vec3 weights = nt_load(job->weights + 3 * i), to_cage = mix(corners + 6, weights);
        float cage_distance = nt_length(to_cage), front = cage_distance + job->front;
        nt_vec3 outward = unit_or_up(cage_distance > 1e-18f ? to_cage : mix(corners + 3, weights));
        nt_store(job->origins + 3 * i, nt_add(mix(corners, weights), nt_scale(front, outward)));
        nt_store(job->directions + 3 * i, nt_scale(-1, outward));
        job->fronts[i] = front;
    }
}

void nt_aim_rays(nt_aim_job job, size_t count)
{
    nt_parallel_for(aim_range, &job, count, GRAIN);
}

void nt_add_samples(nt_canvas canvas, const int64_t *texels, const float *normals,
                    const float *heights, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        NT_ASSERT((size_t)texels[i] < canvas.texel_count && canvas.counts[texels[i]] < UINT16_MAX);
        float *sum = canvas.normals + 3 * texels[i];
        nt_store(sum, nt_add(nt_load(sum), unit_or_up(nt_load(normals + 3 * i))));
        canvas.heights[texels[i]] += heights[i];
        canvas.counts[texels[i]]++;
    }
}

static void average_range(void *context, nt_range range)
{
    const nt_canvas *canvas = context;
    for (size_t i = range.begin; i < range.end; i++) {
        if (canvas->counts[i] == 1)
            continue;
        nt_store(canvas->normals + 3 * i, unit_or_up(nt_load(canvas->normals + 3 * i)));
        if (canvas->counts[i] > 1)
            canvas->heights[i] /= canvas->counts[i];
    }
}

void nt_average_samples(nt_canvas canvas)
{
    nt_parallel_for(average_range, &canvas, canvas.texel_count, 4 * GRAIN);
}
