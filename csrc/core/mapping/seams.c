#include "mapping/seams.h"

enum { GRAIN = 1 << 11 };

/* An edge that turns this far about the axis may pass through it. */
#define NEARLY_HALF_A_TURN 0.49f

typedef struct face {
    const nt_seam_job *job;
    size_t start, size;
    float *u;
} face;

static size_t next(face f, size_t corner)
{
    return corner + 1 == f.size ? 0 : corner + 1;
}

static size_t previous(face f, size_t corner)
{
    return (corner == 0 ? f.size : corner) - 1;
}

static float longitude(face f, size_t corner)
{
    return nt_corner_uv(&f.job->mesh, f.start + corner).u;
}

static bool is_pole(face f, size_t corner)
{
    nt_dvec3 p = nt_local_point(&f.job->place, nt_position(&f.job->mesh, f.start + corner));
    return p.x * p.x + p.y * p.y <= f.job->axis_radius * f.job->axis_radius;
}

/* The whole turn to add to a step in longitude, so that it goes the short way round. */
static float turn_to_shorten(float step)
{
    return step > 0.5f ? -1.0f : step < -0.5f ? 1.0f : 0.0f;
}

/* The walk round a face leaves out one edge. This gives the corner after the edge that matters
 * least: one at a pole, or else the longest. Poles are marked in `f.u` by NaN. */
static size_t first_corner(face f, uint8_t *pierced)
{
    size_t first = 0;
    float longest = 0, winding = 0;
    for (size_t corner = 0; corner < f.size; corner++) {
        float step = f.u[corner] - f.u[previous(f, corner)];
        if (isnan(step)) {
            if (!isnan(f.u[corner]))
                return corner;
            continue;
        }
        winding += turn_to_shorten(step);
        step = fabsf(step + turn_to_shorten(step));
        if (step > longest)
            longest = step, first = corner;
    }
    *pierced = winding != 0 || longest > NEARLY_HALF_A_TURN;
    return first;
}

/* Adds whole turns to the longitudes, so that they are continuous and their middle is in 0..1. */
static void unwrap(face f, size_t first)
{
    float turns = 0, last = f.u[first], low = last, high = last;
    for (size_t i = 0, corner = first; i < f.size; i++, corner = next(f, corner)) {
        if (isnan(f.u[corner]))
            continue;
        turns += turn_to_shorten(f.u[corner] - last);
        last = f.u[corner];
        low = nt_min(low, last + turns), high = nt_max(high, last + turns);
        f.u[corner] = turns;
    }
    float shift = low + high < 0 ? 1.0f : low + high > 2 ? -1.0f : 0.0f;
    for (size_t corner = 0; corner < f.size; corner++)
        f.u[corner] = longitude(f, corner) + (f.u[corner] + shift);
}

/* A pole takes the mean of the corners beside it that are not poles themselves. */
static void fill_poles(face f, size_t first)
{
    float before = f.u[first], last_known = isnan(before) ? 0.5f : before;
    for (size_t i = 0, corner = first; i < f.size; i++, corner = next(f, corner)) {
        float own = f.u[corner], after = f.u[next(f, corner)];
        if (!isnan(own))
            last_known = own;
        else if (isnan(after))
            f.u[corner] = last_known;
        else
            f.u[corner] = isnan(before) ? after : (before + after) / 2;
        before = own;
    }
}

static void mend_faces(void *context, nt_range range)
{
    const nt_seam_job *job = context;
    for (size_t at = range.begin; at < range.end; at++) {
        size_t start = nt_face_start(&job->mesh, at), size = nt_face_size(&job->mesh, at);
        face f = {job, start, size, job->corner_u + start};
        for (size_t corner = 0; corner < size; corner++)
            f.u[corner] = is_pole(f, corner) ? NAN : longitude(f, corner);
        job->pierced[at] = 0;
        size_t first = first_corner(f, &job->pierced[at]);
        unwrap(f, first);
        fill_poles(f, first);
    }
}

void nt_mend_seams(nt_seam_job *job)
{
    nt_parallel_for(mend_faces, job, job->mesh.face_count, GRAIN);
}
