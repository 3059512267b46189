#include "baking/aim.h"

#include "baking/vectors.h"
#include "runtime/parallel.h"

enum { GRAIN = 8192, CORNER_FLOATS = 9 };

static void aim_range(void *context, nt_range range)
{
    const nt_aim_job *job = context;
    for (size_t i = range.begin; i < range.end; i++) {
        size_t corner = 3 * (size_t)job->triangles[i];
        const float *corners = job->corners + CORNER_FLOATS * corner;
        nt_vec3 weights = nt_load(job->weights + 3 * i);
        nt_vec3 to_cage = nt_mix_corners(corners + 6, CORNER_FLOATS, weights);
        float cage_distance = nt_length(to_cage), front = cage_distance + job->front;
        nt_vec3 outward = nt_unit_or_up(
            cage_distance > 1e-18f ? to_cage : nt_mix_corners(corners + 3, CORNER_FLOATS, weights));
        if (job->shares != NULL && job->shares[i] > 0) {
            nt_vec3 upright = nt_unit_or_up(nt_mix_corners(job->upright + 3 * corner, 3, weights));
            nt_vec3 turn = nt_scale(job->shares[i], nt_sub(upright, outward));
            outward = nt_unit_or_up(nt_add(outward, turn));
        }
        nt_vec3 point = nt_mix_corners(corners, CORNER_FLOATS, weights);
        nt_store(job->origins + 3 * i, nt_add(point, nt_scale(front, outward)));
        nt_store(job->directions + 3 * i, nt_scale(-1, outward));
        job->fronts[i] = front;
    }
}

void nt_aim_rays(nt_aim_job job, size_t count)
{
    nt_parallel_for(aim_range, &job, count, GRAIN);
}

/* 1 on the crease, falling to 0 at the edge of its band. */
static float nearness(const nt_crease *crease, nt_vec3 point)
{
    nt_vec3 start = nt_load(crease->start), along = nt_sub(nt_load(crease->end), start);
    nt_vec3 offset = nt_sub(point, start);
    float square = nt_dot(along, along);
    float share = square > 0 ? nt_clamp(nt_dot(offset, along) / square, 0, 1) : 0;
    return 1 - nt_length(nt_sub(offset, nt_scale(share, along))) / crease->width;
}

/* A triangle knows only the creases at its own vertices. So that its neighbours agree with it,
 * those of a vertex fade out toward the opposite edge. */
static void share_range(void *context, nt_range range)
{
    const nt_crease_job *job = context;
    for (size_t i = range.begin; i < range.end; i++) {
        size_t corner = 3 * (size_t)job->triangles[i];
        const float *weights = job->weights + 3 * i;
        nt_vec3 point = nt_mix_corners(job->positions + 3 * corner, 3, nt_load(weights));
        float nearest = 0;
        for (size_t k = 0; k < 3; k++) {
            const uint32_t *listed = job->firsts + job->vertices[corner + k];
            float fade = nt_min(3 * weights[k], 1);
            for (size_t crease = listed[0]; crease < listed[1]; crease++)
                nearest = nt_max(nearest, fade * nearness(job->creases + crease, point));
        }
        job->shares[i] = 1 - nearest;
    }
}

void nt_upright_shares(nt_crease_job job, size_t count)
{
    nt_parallel_for(share_range, &job, count, GRAIN / 4);
}
