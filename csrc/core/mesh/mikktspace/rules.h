/* The arithmetic of MikkTSpace, once, for the vector loops and the general routine alike. Each
 * float32 operation and its order is part of the result. */
#ifndef NT_MIKKTSPACE_RULES_H
#define NT_MIKKTSPACE_RULES_H

#include <float.h>

#include "math/acos.h"
#include "mesh/mesh.h"

NT_INLINE bool is_live(float x)
{
    return fabsf(x) > FLT_MIN;
}

NT_INLINE nt_vec3 kept_if(bool kept, nt_vec3 a)
{
    return (nt_vec3){nt_pick(kept, a.x, 0), nt_pick(kept, a.y, 0), nt_pick(kept, a.z, 0)};
}

NT_INLINE float unit_factor(nt_vec3 a)
{
    bool live = (int)is_live(a.x) | is_live(a.y) | is_live(a.z);
    return nt_pick(live, 1 / nt_length(a), 1);
}

NT_INLINE nt_vec3 unit(nt_vec3 a)
{
    return nt_scale(unit_factor(a), a);
}

/* The direction of `a` in the plane of the normal. */
NT_INLINE nt_vec3 flat(nt_vec3 a, nt_vec3 normal)
{
    return unit(nt_reject(a, normal));
}

NT_INLINE float corner_cosine(nt_vec3 previous, nt_vec3 here, nt_vec3 next, nt_vec3 normal)
{
    nt_vec3 back = flat(nt_sub(previous, here), normal), ahead = flat(nt_sub(next, here), normal);
    return nt_clamp(nt_dot(back, ahead), -1, 1);
}

/* Rule 2: the directions in which u and v grow across a triangle, and how fast it moves with them.
 */
typedef struct triangle_basis {
    nt_vec3 s, t;
    float s_magnitude, t_magnitude;
    float uv_area; /* twice it, signed */
} triangle_basis;

NT_INLINE nt_vec3 orient(nt_vec3 raw, float uv_area, float *magnitude)
{
    float length = nt_length(raw);
    *magnitude = nt_pick(is_live(uv_area), length / fabsf(uv_area), 0);
    return kept_if((int)is_live(uv_area) & is_live(length),
                   nt_scale(nt_pick(uv_area > 0, 1, -1) / length, raw));
}

NT_INLINE triangle_basis basis_of(nt_vec3 p0, nt_vec3 p1, nt_vec3 p2, nt_uv a, nt_uv b, nt_uv c)
{
    nt_vec3 d1 = nt_sub(p1, p0), d2 = nt_sub(p2, p0);
    float u1 = b.u - a.u, v1 = b.v - a.v, u2 = c.u - a.u, v2 = c.v - a.v;
    triangle_basis basis;
    basis.uv_area = u1 * v2 - v1 * u2;
    basis.s = orient(nt_sub(nt_scale(v2, d1), nt_scale(v1, d2)), basis.uv_area, &basis.s_magnitude);
    basis.t = orient(nt_sub(nt_scale(u1, d2), nt_scale(u2, d1)), basis.uv_area, &basis.t_magnitude);
    return basis;
}

/* Rule 5: (sum of angle * magnitude of s, the same of t, sum of angle) to the two magnitudes. */
NT_INLINE nt_vec3 mean_magnitudes(nt_vec3 sums)
{
    float divisor = sums.z > 0 ? sums.z : 1;
    return (nt_vec3){sums.x / divisor, sums.y / divisor, 0};
}

#endif
