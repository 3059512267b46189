/* The kernels of a bake: its rays, what they meet, and the sums of its samples. */
#include "binding.h"

#include "baking/aim.h"
#include "baking/canvas.h"
#include "baking/curvature.h"
#include "baking/hemisphere.h"
#include "baking/hits.h"
#include "baking/orient.h"

NT_FUNCTION(aim_rays)
{
    nt_aim_job job;
    double front;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "f32 u32 f32 f32? f32? double >f32 >f32 >f32 size", &job.corners,
                   &job.triangles, &job.weights, &job.upright, &job.shares, &front, &job.origins,
                   &job.directions, &job.fronts, &count))
        return NULL;
    job.front = (float)front;
    nt_enter(&call);
    nt_aim_rays(job, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(upright_shares)
{
    nt_crease_job job;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "f32 u32 u32 f32 u32 f32 >f32 size", &job.positions, &job.vertices,
                   &job.firsts, &job.creases, &job.triangles, &job.weights, &job.shares, &count))
        return NULL;
    nt_enter(&call);
    nt_upright_shares(job, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(finish_hits)
{
    nt_raw_hits hits;
    float *weights, *distances;
    uint8_t *back;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "i32 f32 f32 f32 f32 >f32 >f32 >u8 size", &hits.triangles, &hits.u,
                   &hits.v, &hits.faces, &hits.directions, &weights, &distances, &back, &count))
        return NULL;
    nt_enter(&call);
    nt_finish_hits(hits, weights, distances, back, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(interpolate_indexed)
{
    nt_indexed_job job;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "f32 size u32 i32 f32 >f32 size", &job.values, &job.channels,
                   &job.indices, &job.triangles, &job.weights, &job.out, &count))
        return NULL;
    nt_enter(&call);
    nt_interpolate_indexed(job, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(orient_triangles)
{
    const uint32_t *indices;
    size_t count;
    uint8_t *turned;
    nt_call call;
    if (!nt_unpack(arguments, "u32 size >u8", &indices, &count, &turned))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_orient_triangles(indices, count, turned, &call.scratch));
}

NT_FUNCTION(golden_spiral)
{
    float *out;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, ">f32 size", &out, &count))
        return NULL;
    nt_enter(&call);
    nt_golden_spiral(out, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(fan_rays)
{
    nt_fan_job job;
    double lift;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "f32 f32 f32 i64 u8 f32 size size double >f32 >f32 size", &job.points,
                   &job.normals, &job.faces, &job.texels, &job.slots, &job.spiral, &job.rays,
                   &job.samples, &lift, &job.origins, &job.directions, &count))
        return NULL;
    job.lift = (float)lift;
    nt_enter(&call);
    nt_fan_rays(job, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(sum_open)
{
    const float *directions;
    const int32_t *blockers;
    size_t rays, count;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "f32 i32 size >f32 size", &directions, &blockers, &rays, &out,
                   &count))
        return NULL;
    nt_enter(&call);
    nt_sum_open(directions, blockers, rays, out, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(mean_distances)
{
    const float *distances;
    double reach;
    size_t rays, count;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "f32 double size >f32 size", &distances, &reach, &rays, &out, &count))
        return NULL;
    nt_enter(&call);
    nt_mean_distances(distances, (float)reach, rays, out, count);
    return nt_leave(&call, NT_OK);
}

static bool unpack_grid(PyObject *tuple, nt_bend_grid *grid)
{
    double cell = 0;
    bool is_sound = nt_unpack(tuple, "f32 double size >i64 >u32 >f32", &grid->box, &cell,
                              &grid->capacity, &grid->keys, &grid->numbers, &grid->bricks);
    grid->cell = (float)cell;
    return is_sound;
}

NT_FUNCTION(spread_curvature)
{
    PyObject *tuple;
    nt_bend_grid grid;
    nt_bent_mesh mesh;
    nt_call call;
    if (!nt_unpack(arguments, "object f32 u32 f32 u32? size", &tuple, &mesh.positions,
                   &mesh.indices, &mesh.normals, &mesh.opposites, &mesh.triangle_count) ||
        !unpack_grid(tuple, &grid))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_spread_curvature(grid, mesh));
}

NT_FUNCTION(curvature_at)
{
    PyObject *tuple;
    nt_bend_grid grid;
    const float *points;
    float *out;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "object f32 >f32 size", &tuple, &points, &out, &count) ||
        !unpack_grid(tuple, &grid))
        return NULL;
    nt_enter(&call);
    nt_curvature_at(grid, points, out, count);
    return nt_leave(&call, NT_OK);
}

static bool unpack_sums(PyObject *tuple, nt_map_sums *map)
{
    return nt_unpack(tuple, ">f32 size size bool", &map->texels, &map->texel_count, &map->channels,
                     &map->unit);
}

NT_FUNCTION(add_samples)
{
    PyObject *tuple;
    nt_map_sums map;
    const int64_t *texels;
    const float *values;
    bool are_alone;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "object i64 f32 bool size", &tuple, &texels, &values, &are_alone,
                   &count) ||
        !unpack_sums(tuple, &map))
        return NULL;
    nt_enter(&call);
    (are_alone ? nt_put_samples : nt_add_samples)(map, texels, values, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(count_samples)
{
    uint16_t *counts;
    const int64_t *texels;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, ">u16 i64 size", &counts, &texels, &count))
        return NULL;
    nt_enter(&call);
    nt_count_samples(counts, texels, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(average_samples)
{
    PyObject *tuple;
    nt_map_sums map;
    const uint16_t *counts;
    const float *background;
    nt_call call;
    if (!nt_unpack(arguments, "object u16 f32", &tuple, &counts, &background) ||
        !unpack_sums(tuple, &map))
        return NULL;
    nt_enter(&call);
    nt_average_samples(map, counts, background);
    return nt_leave(&call, NT_OK);
}

PyMethodDef nt_baking_methods[] = {
    NT_METHOD(aim_rays),         NT_METHOD(upright_shares),
    NT_METHOD(finish_hits),      NT_METHOD(interpolate_indexed),
    NT_METHOD(orient_triangles), NT_METHOD(golden_spiral),
    NT_METHOD(fan_rays),         NT_METHOD(sum_open),
    NT_METHOD(mean_distances),   NT_METHOD(spread_curvature),
    NT_METHOD(curvature_at),     NT_METHOD(add_samples),
    NT_METHOD(count_samples),    NT_METHOD(average_samples),
    {NULL, NULL, 0, NULL},
};
