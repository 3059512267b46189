/* Gnomonic patches of the unit sphere. A map is baked by one program and read by another, so the
 * order of every operation here is a contract: see docs/sphere-patches.md. */
#ifndef NT_PATCH_H
#define NT_PATCH_H

#include "math/grid.h"
#include "runtime/isa.h"

/* Three divisions: multiplying by the reciprocal would round differently. */
NT_INLINE nt_dvec3 nt_divided(nt_dvec3 a, double divisor)
{
    return (nt_dvec3){a.x / divisor, a.y / divisor, a.z / divisor};
}

typedef struct nt_frame {
    nt_dvec3 c, e1, e2;
} nt_frame;

typedef enum nt_frame_fault {
    NT_FRAME_SOUND,
    NT_BAD_CENTRE, /* its square is zero, subnormal or not finite */
    NT_BAD_ALONG,  /* the same */
    NT_ALONG_IS_CENTRE,
    NT_ALONG_UNDERFLOWS /* the square of its part across the centre is subnormal */
} nt_frame_fault;

nt_frame_fault nt_make_frame(nt_dvec3 c, nt_dvec3 e1, nt_frame *frame);

/* Fifteen doubles, which Python passes as one array. */
typedef struct nt_patch {
    nt_frame frame;
    double a, b;   /* half-extents in the tangent plane */
    double w, h;   /* texels */
    double ox, oy; /* a window's origin */
} nt_patch;

NT_INLINE double nt_texel_size(double half_extent, double texels)
{
    return 2 * half_extent / texels;
}

/* The plane coordinate of the centre of a column or row, counted from 1. */
NT_INLINE double nt_plane_coordinate(double index, double half_extent, double texels)
{
    return -half_extent + (index - 0.5) * nt_texel_size(half_extent, texels);
}

/* Where a direction meets the plane, in texels from the patch's first corner. */
typedef struct nt_place {
    double x, y;
    bool behind, inside;
} nt_place;

NT_INLINE nt_place nt_place_of(const nt_patch *patch, nt_dvec3 n)
{
    double depth = nt_ddot(n, patch->frame.c);
    double s = nt_ddot(n, patch->frame.e1) / depth, t = nt_ddot(n, patch->frame.e2) / depth;
    double ds = nt_texel_size(patch->a, patch->w), dt = nt_texel_size(patch->b, patch->h);
    const double slack = 2e-15; /* a direction made on the edge is inside, however it was rounded */
    bool inside = (depth > 0) & (fabs(s - patch->ox * ds) <= patch->a + slack) &
                  (fabs(t - patch->oy * dt) <= patch->b + slack);
    return (nt_place){(s + patch->a) / ds, (t + patch->b) / dt, depth <= 0, inside};
}

typedef struct nt_directions_job {
    const nt_patch *patch;
    nt_grid i, j; /* `count` float64 each */
    size_t columns;
    double *out; /* [3 * count] */
    size_t first_nonfinite;
} nt_directions_job;

/* Gives the first texel whose point in the plane has no finite length, or NT_NOWHERE. */
size_t nt_patch_directions(nt_directions_job job, size_t count);

typedef struct nt_locate_job {
    const nt_patch *patch;
    nt_rows directions; /* 3 float64 */
    double *i, *j;      /* [count] */
    uint8_t *inside;    /* [count] */
} nt_locate_job;

void nt_patch_locate(nt_locate_job job, size_t count);

typedef struct nt_relief_job {
    const nt_patch *patch;
    const double *heights; /* [(rows + 2) * (columns + 2)]: one more on every side than `out` */
    double radius;
    double first_i, first_j; /* of `out` */
    size_t columns;
    bool object_space;
    double *out; /* [rows * columns * 3] */
} nt_relief_job;

/* The normals of the surface (radius + height(n)) n, by central differences. */
void nt_patch_normals(nt_relief_job job, size_t rows);

NT_DECLARE_KERNEL(nt_make_directions);
NT_DECLARE_KERNEL(nt_locate_directions);
NT_DECLARE_KERNEL(nt_relief_normals);

#endif
