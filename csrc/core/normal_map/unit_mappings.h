/* Each encoding's mapping between unit vectors and coordinates from -1 to 1, held in x and y.
 * The way back gives a vector that has the right direction but any length. */
#ifndef NT_UNIT_MAPPINGS_H
#define NT_UNIT_MAPPINGS_H

#include "math/half_turns.h"

/* Reflects a point across the nearest side of the diamond |x| + |y| = 1. */
NT_INLINE nt_dvec3 nt_fold_diamond(nt_dvec3 p)
{
    double x = 1 - fabs(p.y), y = 1 - fabs(p.x);
    return (nt_dvec3){p.x < 0 ? -x : x, p.y < 0 ? -y : y, p.z};
}

NT_INLINE nt_dvec3 nt_onto_octahedron(nt_dvec3 n)
{
    double sum = (fabs(n.x) + fabs(n.y)) + fabs(n.z);
    return (nt_dvec3){n.x / sum, n.y / sum, n.z};
}

NT_INLINE nt_dvec3 nt_to_octahedral(nt_dvec3 n)
{
    nt_dvec3 p = nt_onto_octahedron(n);
    return nt_dselect(n.z < 0, nt_fold_diamond(p), p);
}

NT_INLINE nt_dvec3 nt_from_octahedral(nt_dvec3 p)
{
    p.z = 1 - (fabs(p.x) + fabs(p.y));
    return nt_dselect(p.z < 0, nt_fold_diamond(p), p);
}

NT_INLINE nt_dvec3 nt_to_hemi_octahedral(nt_dvec3 n)
{
    nt_dvec3 p = nt_onto_octahedron(n);
    return (nt_dvec3){p.x + p.y, p.x - p.y, 0};
}

NT_INLINE nt_dvec3 nt_from_hemi_octahedral(nt_dvec3 p)
{
    return (nt_dvec3){(p.x + p.y) / 2, (p.x - p.y) / 2, 1 - nt_dmax(fabs(p.x), fabs(p.y))};
}

NT_INLINE nt_dvec3 nt_from_xy(nt_dvec3 p)
{
    return (nt_dvec3){p.x, p.y, sqrt(nt_dmax(1 - (p.x * p.x + p.y * p.y), 0))};
}

NT_INLINE nt_dvec3 nt_to_spherical(nt_dvec3 n)
{
    double tilt = nt_atan2pi(sqrt(n.x * n.x + n.y * n.y), n.z);
    return (nt_dvec3){nt_atan2pi(n.y, n.x), 2 * tilt - 1, 0};
}

NT_INLINE nt_dvec3 nt_from_spherical(nt_dvec3 p)
{
    double tilt = (p.y + 1) / 2, sine = nt_sinpi(tilt);
    return (nt_dvec3){sine * nt_cospi(p.x), sine * nt_sinpi(p.x), nt_cospi(tilt)};
}

NT_INLINE nt_dvec3 nt_to_stereographic(nt_dvec3 n, double radius)
{
    double scale = (1 + n.z) * radius;
    return (nt_dvec3){n.x / scale, n.y / scale, 0};
}

/* A point outside the unit disc moves onto it, so that what is decoded can be encoded again. */
NT_INLINE nt_dvec3 nt_from_stereographic(nt_dvec3 p, double radius)
{
    double scale = radius / sqrt(nt_dmax(p.x * p.x + p.y * p.y, 1));
    double x = p.x * scale, y = p.y * scale;
    return (nt_dvec3){2 * x, 2 * y, 1 - (x * x + y * y)};
}

#endif
