/* A texel's rays are a Fibonacci spiral on the unit disc, lifted to the hemisphere (Malley's
 * method), so that each stands for an equal share of the cosine-weighted sky. A hash of the texel
 * shifts the spiral's radii and turns it (Cranley and Patterson, 1976). That leaves no bias and no
 * bands, and depends on nothing but the texel. */
#include "baking/hemisphere.h"

#include "baking/vectors.h"
#include "math/half_turns.h"

void nt_golden_spiral(float *out, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double turns = (double)i * 0.6180339887498949, angle = 2 * (turns - floor(turns)) - 1;
        out[2 * i] = (float)nt_cospi(angle), out[2 * i + 1] = (float)nt_sinpi(angle);
    }
}

/* The output function of SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t scrambled(uint64_t bits)
{
    bits = (bits + 1) * 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

static float fraction(uint64_t bits)
{
    return ((float)(bits & 0xfffff) + 0.5f) * 0x1p-20f;
}

static void fan_point(const nt_fan_job *job, size_t point)
{
    uint64_t seed = scrambled((uint64_t)job->texels[point]);
    nt_vec3 normal = nt_unit_or_up(nt_load(job->normals + 3 * point));
    nt_vec3 face = nt_unit_or(nt_load(job->faces + 3 * point), normal);
    nt_vec3 origin = nt_add(nt_load(job->points + 3 * point), nt_scale(job->lift, face));

    double turn = 2 * fraction(seed) - 1;
    nt_vec3 across = nt_perpendicular(normal);
    nt_vec3 x = nt_add(nt_scale((float)nt_cospi(turn), across),
                       nt_scale((float)nt_sinpi(turn), nt_cross(normal, across)));
    nt_vec3 y = nt_cross(normal, x);

    /* The samples of a texel take turns along one spiral. */
    size_t step = (size_t)((job->slots[point] + (seed >> 40)) % job->samples);
    float shift = fraction(seed >> 20), spacing = 1 / (float)(job->rays * job->samples);
    for (size_t ray = point * job->rays; ray < (point + 1) * job->rays; ray++) {
        float square = nt_min(((float)(int32_t)step + shift) * spacing, 1), radius = sqrtf(square);
        nt_vec3 way = nt_add(nt_add(nt_scale(radius * job->spiral[2 * step], x),
                                    nt_scale(radius * job->spiral[2 * step + 1], y)),
                             nt_scale(sqrtf(1 - square), normal));
        /* A ray under its own face would darken every facet of a smooth mesh. It is mirrored. */
        way = nt_sub(way, nt_scale(2 * nt_min(nt_dot(way, face), 0), face));
        nt_store(job->origins + 3 * ray, origin);
        nt_store(job->directions + 3 * ray, way);
        step += job->samples;
    }
}

void nt_fan_rays(nt_fan_job job, size_t count)
{
    for (size_t point = 0; point < count; point++)
        fan_point(&job, point);
}

void nt_sum_open(const float *directions, const int32_t *blockers, size_t rays, float *out,
                 size_t count)
{
    for (size_t point = 0; point < count; point++) {
        nt_vec3 sum = {0, 0, 0};
        float open = 0;
        for (size_t ray = point * rays; ray < (point + 1) * rays; ray++) {
            float weight = blockers[ray] < 0;
            sum = nt_add(sum, nt_scale(weight, nt_load(directions + 3 * ray)));
            open += weight;
        }
        nt_store(out + 4 * point, sum);
        out[4 * point + 3] = open / (float)rays;
    }
}

void nt_mean_distances(const float *distances, float reach, size_t rays, float *out, size_t count)
{
    for (size_t point = 0; point < count; point++) {
        double sum = 0;
        for (size_t ray = point * rays; ray < (point + 1) * rays; ray++)
            sum += nt_min(distances[ray], reach);
        out[point] = (float)(sum / (double)rays);
    }
}
