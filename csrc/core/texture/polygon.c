/* Hormann and Floater, "Mean Value Coordinates for Arbitrary Planar Polygons" (2006). Unlike
 * Wachspress's, they are finite outside the polygon, and bear corners that lie in a line. */
#include "texture/polygon.h"

#include <math.h>

#include "runtime/atomic.h"
#include "runtime/parallel.h"

enum { GRAIN = 1024 };

typedef struct polygon_job {
    nt_rows points, polygons;
    size_t width, corners;
    float *out;
    size_t first_degenerate;
} polygon_job;

/* A polygon as one point sees it. */
typedef struct view {
    const float *corners;
    size_t width, count;
    nt_dvec3 point, normal;
} view;

static nt_dvec3 load(const float *row, size_t width)
{
    return (nt_dvec3){row[0], row[1], width == 3 ? row[2] : 0};
}

static nt_dvec3 corner(const view *v, size_t k)
{
    return load(v->corners + k % v->count * v->width, v->width);
}

static double length(nt_dvec3 a)
{
    return sqrt(nt_ddot(a, a));
}

static nt_dvec3 area_vector(const view *v)
{
    nt_dvec3 sum = {0, 0, 0}, first = corner(v, 0);
    for (size_t k = 1; k + 1 < v->count; k++)
        sum =
            nt_dadd(sum, nt_dcross(nt_dsub(corner(v, k), first), nt_dsub(corner(v, k + 1), first)));
    return sum;
}

/* From the point to corner k, in the polygon's plane. */
static nt_dvec3 spoke(const view *v, size_t k)
{
    nt_dvec3 offset = nt_dsub(corner(v, k), v->point);
    return nt_dsub(offset, nt_dscale(nt_ddot(offset, v->normal), v->normal));
}

/* tan(a / 2) for the angle that edge k spans, in the form that does not cancel. It is not finite
 * if the point lies on that edge. */
static double half_tangent(const view *v, size_t k)
{
    nt_dvec3 a = spoke(v, k), b = spoke(v, k + 1);
    double sine = nt_ddot(nt_dcross(a, b), v->normal), cosine = nt_ddot(a, b);
    double lengths = length(a) * length(b);
    return cosine < 0 ? (lengths - cosine) / sine : sine / (lengths + cosine);
}

static double weight(const view *v, size_t k)
{
    return (half_tangent(v, k + v->count - 1) + half_tangent(v, k)) / length(spoke(v, k));
}

/* On the outline, only the two ends of an edge count. */
static bool weigh_on_outline(const view *v, float *out)
{
    for (size_t k = 0; k < v->count; k++) {
        double here = length(spoke(v, k)), next = length(spoke(v, k + 1));
        if (!isfinite(half_tangent(v, k)) && here + next > 0) {
            memset(out, 0, v->count * sizeof *out);
            out[k] = (float)(next / (here + next));
            out[(k + 1) % v->count] = (float)(here / (here + next));
            return true;
        }
    }
    return false;
}

static void weigh(const view *v, float *out)
{
    double total = 0;
    for (size_t k = 0; k < v->count; k++)
        total += weight(v, k);
    if (!isfinite(total) && weigh_on_outline(v, out))
        return;
    for (size_t k = 0; k < v->count; k++)
        out[k] = (float)(weight(v, k) / total);
}

static void weigh_range(void *context, nt_range range)
{
    polygon_job *job = context;
    for (size_t i = range.begin; i < range.end; i++) {
        view v = {nt_row(job->polygons, i),
                  job->width,
                  job->corners,
                  load(nt_row(job->points, i), job->width),
                  {0, 0, 0}};
        nt_dvec3 area = area_vector(&v);
        if (length(area) == 0)
            nt_atomic_min(&job->first_degenerate, i);
        v.normal = nt_dscale(1 / length(area), area);
        weigh(&v, job->out + i * job->corners);
    }
}

size_t nt_polygon_weights(nt_rows points, nt_rows polygons, int width, size_t corners, float *out,
                          size_t count)
{
    polygon_job job = {points, polygons, (size_t)width, corners, out, NT_NOWHERE};
    nt_parallel_for(weigh_range, &job, count, GRAIN);
    return job.first_degenerate;
}
