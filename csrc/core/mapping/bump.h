/* Blinn, "Simulation of Wrinkled Surfaces" (1978), with the divisor that makes it hold for any
 * parametrisation. It is float64, where no product of float32 values overflows. */
#ifndef NT_BUMP_H
#define NT_BUMP_H

#include "mesh/mesh.h"

/* What to add to the unit normal `n` where the surface is raised by a height with these slopes.
 * On a pole the derivatives span no area and the slopes have no direction: `*defined` is then
 * false, and the tilt is zero. */
NT_INLINE nt_dvec3 nt_bump_tilt(nt_dvec3 n, nt_dvec3 dp_du, nt_dvec3 dp_dv, double slope_u,
                                double slope_v, bool *defined)
{
    nt_dvec3 across_v = nt_dcross(n, dp_dv), across_u = nt_dcross(dp_du, n);
    double area = nt_ddot(n, nt_dcross(dp_du, dp_dv));
    *defined = fabs(area) > 1e-6 * (nt_ddot(dp_du, dp_du) + nt_ddot(dp_dv, dp_dv));
    nt_dvec3 lean = nt_dadd(nt_dscale(slope_u, across_v), nt_dscale(slope_v, across_u));
    return nt_dscale(*defined ? 1 / area : 0, lean);
}

typedef struct nt_bump_job {
    nt_rows normals, dp_du, dp_dv; /* 3 wide */
    nt_rows slopes;                /* 2 wide */
    float *out;                    /* [3 * count] */
} nt_bump_job;

void nt_bump(nt_bump_job *job, size_t count);

/* Tilts each corner's normal into out[3 * corner_count], given slopes[2 * uvs.count] with v running
 * up. Corners that are equal in position and normal get one result. */
nt_status nt_bump_mesh(const nt_mesh *mesh, const float *slopes, float *out, nt_arena *scratch);

NT_DECLARE_KERNEL(nt_bump_range);

#endif
