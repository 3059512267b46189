#include <float.h>

#include "patch/patch.h"
#include "runtime/atomic.h"

NT_INLINE void load_plane(double *restrict plane, nt_rows indices, size_t count, double half_extent,
                          double texels)
{
    const double *adjacent = nt_row(indices, 0);
    if (indices.step == sizeof(double))
        for (size_t lane = 0; lane < count; lane++)
            plane[lane] = nt_plane_coordinate(adjacent[lane], half_extent, texels);
    else if (indices.step == 0)
        for (size_t lane = 0; lane < count; lane++)
            plane[lane] = nt_plane_coordinate(*adjacent, half_extent, texels);
    else
        for (size_t lane = 0; lane < count; lane++)
            plane[lane] =
                nt_plane_coordinate(*(const double *)nt_row(indices, lane), half_extent, texels);
}

NT_INLINE nt_dvec3 plane_point(nt_frame frame, double s, double t)
{
    return nt_dadd(nt_dadd(frame.c, nt_dscale(s, frame.e1)), nt_dscale(t, frame.e2));
}

void NT_KERNEL(nt_make_directions)(void *context, nt_range range)
{
    nt_directions_job *job = context;
    const nt_patch patch = *job->patch;
    double s[NT_BLOCK], t[NT_BLOCK], lengths[NT_BLOCK];
    for (size_t first = range.begin; first < range.end;) {
        nt_run run = nt_run_at(first, range.end, job->columns);
        load_plane(s, nt_run_rows(job->i, run), run.count, patch.a, patch.w);
        load_plane(t, nt_run_rows(job->j, run), run.count, patch.b, patch.h);
        double *restrict out = job->out + 3 * first;
        for (size_t lane = 0; lane < run.count; lane++) {
            nt_dvec3 p = plane_point(patch.frame, s[lane], t[lane]);
            lengths[lane] = nt_dlength(p);
            nt_dstore(out + 3 * lane, nt_divided(p, lengths[lane]));
        }
        int64_t any = 0;
        for (size_t lane = 0; lane < run.count; lane++)
            any |= lengths[lane] <= DBL_MAX ? 0 : 1;
        for (size_t lane = 0; any && lane < run.count; lane++)
            if (!(lengths[lane] <= DBL_MAX))
                nt_atomic_min(&job->first_nonfinite, first + lane);
        first += run.count;
    }
}

NT_INLINE double index_at(double texels, bool behind)
{
    return behind ? 0 : nt_dclamp(texels + 0.5, -DBL_MAX, DBL_MAX);
}

NT_INLINE void locate(const nt_patch patch, nt_rows directions, nt_range range, double *restrict i,
                      double *restrict j, uint8_t *restrict inside)
{
    for (size_t at = range.begin; at < range.end; at++) {
        nt_place place = nt_place_of(&patch, nt_dload(nt_row(directions, at)));
        i[at] = index_at(place.x, place.behind);
        j[at] = index_at(place.y, place.behind);
        inside[at] = place.inside;
    }
}

void NT_KERNEL(nt_locate_directions)(void *context, nt_range range)
{
    const nt_locate_job *job = context;
    const nt_rows adjacent = {job->directions.data, sizeof(nt_dvec3)};
    if (job->directions.step == adjacent.step)
        locate(*job->patch, adjacent, range, job->i, job->j, job->inside);
    else
        locate(*job->patch, job->directions, range, job->i, job->j, job->inside);
}

/* The surface r(n) n has its normal along r n - grad r. With p = (s, t, 1) in the frame, the
 * gradient on the unit sphere is |p| (rs, rt, -s rs - t rt). In tangent space the axes are
 * T = (1 + t t, -s t, -s) / (|p| q), B = (0, 1, -t) / q and n, where q q = 1 + t t. */
NT_INLINE nt_dvec3 relief_normal(const nt_frame *frame, bool object_space, double s, double t,
                                 double r, double rs, double rt)
{
    double q_square = 1 + t * t, p_square = q_square + s * s;
    if (!object_space) {
        double along_b = sqrt(p_square) * (q_square * rt + s * t * rs);
        return (nt_dvec3){0 - p_square * rs, 0 - along_b, r * sqrt(q_square)};
    }
    nt_dvec3 along_e1 = nt_dscale(r * s - p_square * rs, frame->e1);
    nt_dvec3 along_e2 = nt_dscale(r * t - p_square * rt, frame->e2);
    nt_dvec3 along_c = nt_dscale(r + p_square * (s * rs + t * rt), frame->c);
    return nt_dadd(nt_dadd(along_c, along_e1), along_e2);
}

NT_INLINE void relief_row(const nt_relief_job *job, size_t row, bool object_space,
                          double *restrict out)
{
    const nt_patch patch = *job->patch;
    const int columns = (int)job->columns, stride = columns + 2;
    const double *heights = job->heights + (row + 1) * (size_t)stride + 1;
    const double per_s = 0.5 / nt_texel_size(patch.a, patch.w), first_i = job->first_i;
    const double per_t = 0.5 / nt_texel_size(patch.b, patch.h), radius = job->radius;
    const double t = nt_plane_coordinate(job->first_j + (double)row, patch.b, patch.h);
    for (int k = 0; k < columns; k++) {
        double s = nt_plane_coordinate(first_i + k, patch.a, patch.w);
        double rs = (heights[k + 1] - heights[k - 1]) * per_s;
        double rt = (heights[k + stride] - heights[k - stride]) * per_t;
        nt_dvec3 n = relief_normal(&patch.frame, object_space, s, t, radius + heights[k], rs, rt);
        nt_dstore(out + 3 * k, nt_divided(n, nt_dlength(n)));
    }
}

void NT_KERNEL(nt_relief_normals)(void *context, nt_range range)
{
    const nt_relief_job *job = context;
    for (size_t row = range.begin; row < range.end; row++) {
        double *out = job->out + 3 * row * job->columns;
        if (job->object_space)
            relief_row(job, row, true, out);
        else
            relief_row(job, row, false, out);
    }
}
