/* A block goes through three stages: into the surface's frame, along its rays to the surface, and
 * from there to the texture. All is float64, where no product of float32 values overflows. */
#include <float.h>

#include "mapping/project.h"
#include "math/half_turns.h"

/* How far outside a surface still counts as on it, as a share of its size. It covers the rounding
 * of float32 points that were meant to lie there. */
#define SLACK 1e-6

typedef struct block {
    double x[NT_BLOCK], y[NT_BLOCK], z[NT_BLOCK];
} block;

/* A point that is on its way to a surface. As float64, the flag vectorises with the rest. */
typedef struct travellers {
    block at, heading;
    double missed[NT_BLOCK], side[NT_BLOCK];
} travellers;

#define EACH_LANE for (size_t lane = 0; lane < NT_BLOCK; lane++)

NT_INLINE nt_dvec3 get(const block *from, size_t lane)
{
    return (nt_dvec3){from->x[lane], from->y[lane], from->z[lane]};
}

NT_INLINE void set(block *to, size_t lane, nt_dvec3 a)
{
    to->x[lane] = a.x, to->y[lane] = a.y, to->z[lane] = a.z;
}

NT_INLINE double slack_of(nt_dvec3 half)
{
    return SLACK * nt_dmax(nt_dmax(half.x, half.y), half.z);
}

NT_INLINE nt_dvec3 flattened(nt_dvec3 a)
{
    return (nt_dvec3){a.x, a.y, 0};
}

/* These give how far from `p`, along the unit vector `d`, a ray leaves. It misses if that is
 * negative or infinite. From within the slack, a ray that has already left does so at 0. */
NT_INLINE double leave_slab(double p, double d, double half, double slack)
{
    double distance = ((d > 0 ? half : -half) - p) / d;
    distance = fabs(p) <= half + slack ? nt_dmax(distance, 0) : distance;
    return d == 0 ? INFINITY : distance;
}

NT_INLINE double leave_plane(nt_dvec3 p, nt_dvec3 d, double level, double slack)
{
    return d.z > 0 ? leave_slab(p.z, d.z, level, slack) : INFINITY;
}

/* With p and d flattened, the sphere is a cylinder. */
NT_INLINE double leave_sphere(nt_dvec3 p, nt_dvec3 d, double radius)
{
    double speed = nt_ddot(d, d), nearest = -nt_ddot(p, d) / speed;
    nt_dvec3 closest = nt_dadd(p, nt_dscale(nearest, d));
    double room = radius * radius - nt_ddot(closest, closest);
    double distance = nearest + sqrt(nt_dmax(room, 0) / speed);
    double outermost = (1 + 2 * SLACK) * radius * radius;
    distance = nt_ddot(p, p) <= outermost ? nt_dmax(distance, 0) : distance;
    return ((speed > 0) & (nt_ddot(closest, closest) <= outermost)) ? distance : INFINITY;
}

/* The side of the box on the axis whose `score` is highest, and at the end that `sign` gives. */
NT_INLINE double best_side(nt_dvec3 score, nt_dvec3 sign)
{
    double x = sign.x < 0 ? 1 : 0, y = sign.y < 0 ? 3 : 2, z = sign.z < 0 ? 5 : 4;
    double level = score.x >= score.y ? x : y;
    return score.z > nt_dmax(score.x, score.y) ? z : level;
}

NT_INLINE void advance(travellers *all, size_t lane, double distance)
{
    bool arrives = (distance >= 0) & (distance < INFINITY);
    nt_dvec3 step = nt_dscale(arrives ? distance : 0, get(&all->heading, lane));
    set(&all->at, lane, nt_dadd(get(&all->at, lane), step));
    all->missed[lane] = arrives ? 0 : 1;
}

static void follow_rays(travellers *restrict all, nt_onto onto, nt_dvec3 half)
{
    double slack = slack_of(half), distance[NT_BLOCK];
    const block *at = &all->at, *heading = &all->heading;
    EACH_LANE set(&all->heading, lane, nt_dunit_or(get(heading, lane), (nt_dvec3){0, 0, 0}));
    switch (onto) {
    case NT_ONTO_PLANE:
        EACH_LANE distance[lane] = leave_plane(get(at, lane), get(heading, lane), half.z, slack);
        break;
    case NT_ONTO_CYLINDER:
        EACH_LANE distance[lane] =
            leave_sphere(flattened(get(at, lane)), flattened(get(heading, lane)), half.x);
        break;
    case NT_ONTO_SPHERE:
        EACH_LANE distance[lane] = leave_sphere(get(at, lane), get(heading, lane), half.x);
        break;
    case NT_ONTO_BOX:
        for (size_t lane = 0; lane < NT_BLOCK; lane++) {
            nt_dvec3 p = get(at, lane), d = get(heading, lane);
            nt_dvec3 t = {leave_slab(p.x, d.x, half.x, slack), leave_slab(p.y, d.y, half.y, slack),
                          leave_slab(p.z, d.z, half.z, slack)};
            distance[lane] = nt_dmin(nt_dmin(t.x, t.y), t.z);
            all->side[lane] = best_side(nt_dscale(-1, t), d);
        }
    }
    EACH_LANE advance(all, lane, distance[lane]);
}

static void find_nearest_sides(travellers *restrict all, nt_dvec3 half)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_dvec3 p = get(&all->at, lane), size = {fabs(p.x), fabs(p.y), fabs(p.z)};
        all->side[lane] = best_side(nt_dsub(size, half), p);
    }
}

/* Turns each point of a box to (right, up) on its side, and gives that side's half size. From
 * outside, the walls stand upright, and the top and bottom have local x to the right. */
static void unfold_box(travellers *restrict all, nt_dvec3 half, block *restrict halves)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_dvec3 p = get(&all->at, lane);
        double side = all->side[lane];
        double right = side < 2 ? p.y : p.x, up = side < 4 ? p.z : p.y;
        all->at.x[lane] = ((side == 1) | (side == 2)) ? -right : right;
        all->at.y[lane] = side == 5 ? -up : up;
        halves->x[lane] = side < 2 ? half.y : half.x;
        halves->y[lane] = side < 4 ? half.z : half.y;
    }
}

/* From -half..half to 0..1, noting a miss beyond. Where there is no extent, it is the middle. */
NT_INLINE double spread(double at, double half, double slack, double *missed)
{
    *missed = fabs(at) > half + slack ? 1 : *missed;
    return half > 0 ? 0.5 + 0.5 * at / half : 0.5;
}

/* In turns east of the meridian, from 0 to 1. */
NT_INLINE double longitude(double x, double y)
{
    double turns = 0.5 * nt_atan2pi(y, x);
    return turns < 0 ? turns + 1 : turns;
}

static void read_texture(travellers *restrict all, nt_onto onto, nt_dvec3 half, double *restrict u,
                         double *restrict v)
{
    const double *x = all->at.x, *y = all->at.y, *z = all->at.z;
    double slack = slack_of(half);
    if (onto == NT_ONTO_PLANE || onto == NT_ONTO_BOX) {
        block halves;
        if (onto == NT_ONTO_BOX)
            unfold_box(all, half, &halves);
        else
            EACH_LANE set(&halves, lane, half);
        EACH_LANE u[lane] = spread(x[lane], halves.x[lane], slack, &all->missed[lane]);
        EACH_LANE v[lane] = spread(y[lane], halves.y[lane], slack, &all->missed[lane]);
        return;
    }
    EACH_LANE u[lane] = longitude(x[lane], y[lane]);
    if (onto == NT_ONTO_CYLINDER)
        EACH_LANE v[lane] = spread(z[lane], half.z, slack, &all->missed[lane]);
    else
        EACH_LANE v[lane] = 0.5 + nt_atan2pi(z[lane], sqrt(x[lane] * x[lane] + y[lane] * y[lane]));
}

static void load_local(block *restrict to, const nt_placement *place, nt_rows rows, size_t first,
                       size_t count)
{
    nt_lanes world[3];
    nt_load_block(world, 3, rows, first, count);
    EACH_LANE set(to, lane, nt_local_point(place, nt_get_lane(world, lane)));
}

static void reach_surface(const nt_project_job *job, travellers *restrict all, size_t first,
                          size_t count)
{
    load_local(&all->at, &job->place, job->points, first, count);
    EACH_LANE all->missed[lane] = all->side[lane] = 0;
    if (job->along == NT_ALONG_SURFACE) {
        if (job->onto == NT_ONTO_BOX)
            find_nearest_sides(all, job->place.half);
        return; /* the way to the nearest point changes neither coordinate */
    }
    if (job->along == NT_ALONG_CENTROID) {
        nt_dvec3 centroid = job->centroid;
        EACH_LANE set(&all->heading, lane, nt_dsub(get(&all->at, lane), centroid));
    } else {
        nt_placement turned = job->place;
        turned.center = (nt_dvec3){0, 0, 0};
        load_local(&all->heading, &turned, job->directions, first, count);
    }
    follow_rays(all, job->onto, job->place.half);
}

static void project_block(const nt_project_job *job, size_t first, size_t count)
{
    travellers all;
    double uv[2][NT_BLOCK];
    reach_surface(job, &all, first, count);
    read_texture(&all, job->onto, job->place.half, uv[0], uv[1]);
    if (job->v_down)
        EACH_LANE uv[1][lane] = 1 - uv[1][lane];

    if (job->missed) {
        for (int k = 0; k < 2; k++)
            EACH_LANE uv[k][lane] = all.missed[lane] != 0 ? 0 : nt_dclamp(uv[k][lane], 0, 1);
        uint8_t *restrict missed = job->missed + first, *restrict sides = job->sides + first;
        for (size_t lane = 0; lane < count; lane++) {
            missed[lane] = (uint8_t)all.missed[lane];
            sides[lane] = (uint8_t)(all.missed[lane] != 0 ? 0 : all.side[lane]);
        }
    }
    nt_lanes narrow[2];
    for (int k = 0; k < 2; k++)
        EACH_LANE narrow[k][lane] = (float)nt_dclamp(uv[k][lane], -FLT_MAX, FLT_MAX);
    nt_store_block(job->uvs, 2, narrow, first, count);
}

void NT_KERNEL(nt_project_points)(void *job, nt_range range)
{
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK)
        project_block(job, first, nt_min_size(NT_BLOCK, range.end - first));
}
