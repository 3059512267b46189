#include "fit/neighbours.h"
#include "fit/surface.h"
#include "hashes.h"

enum { POINTS = 20011 };

static float *unit_upward_vectors(size_t count)
{
    float *vectors = upward_vectors(count);
    for (float *v = vectors; v < vectors + 3 * count; v += 3) {
        v[2] += 2;
        float length = sqrtf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
        v[0] /= length, v[1] /= length, v[2] /= length;
    }
    return vectors;
}

static const float *reordered(const float *vectors, const uint32_t *order)
{
    float *sorted = NEW(float, 3 * POINTS);
    for (size_t i = 0; i < POINTS; i++)
        memcpy(sorted + 3 * i, vectors + 3 * order[i], 3 * sizeof *sorted);
    return sorted;
}

static void fitting(void)
{
    float *positions = random_floats(3 * POINTS, -1, 1), *rays = unit_upward_vectors(POINTS);
    float *reaches = random_floats(POINTS, 0.02f, 0.05f);
    for (size_t i = 0; i < POINTS; i++)
        positions[3 * i + 2] /= 1024;
    uint32_t *order = NEW(uint32_t, POINTS), *pairs = NEW(uint32_t, 2 * NT_NEIGHBOURS * POINTS);
    size_t count;
    nt_cloud cloud = {positions, rays, POINTS};
    require(nt_link_points(cloud, reaches, order, pairs, &count, &scratch));
    hash_bytes(order, POINTS * sizeof *order), hash_bytes(pairs, 2 * count * sizeof *pairs);

    nt_fit_job job = {.cloud = {reordered(positions, order), reordered(rays, order), POINTS},
                      .normals = unit_upward_vectors(POINTS),
                      .pairs = pairs,
                      .pair_count = count,
                      .pull = 0.01,
                      .steps = 10,
                      .heights = NEW(float, POINTS),
                      .misfits = NEW(float, count)};
    require(nt_fit_surface(job, &scratch));
    hash_floats(job.heights, POINTS), hash_floats(job.misfits, count);
}

const subject fit_subjects[] = {
    {"fitting", fitting},
    {NULL, NULL},
};
