/* Where the surface that carries a texture stands. */
#ifndef NT_PLACEMENT_H
#define NT_PLACEMENT_H

#include "math/vec3.h"

/* Local x is the zero meridian, y is a quarter turn east of it, and z is the axis. The surface
 * fills the box from -half to +half there. Python passes this as a (5, 3) array. */
typedef struct nt_placement {
    nt_dvec3 meridian, east, axis, center, half;
} nt_placement;

NT_INLINE nt_placement nt_load_placement(const double *rows)
{
    return (nt_placement){nt_dload(rows), nt_dload(rows + 3), nt_dload(rows + 6),
                          nt_dload(rows + 9), nt_dload(rows + 12)};
}

NT_INLINE nt_dvec3 nt_local_direction(const nt_placement *place, nt_dvec3 a)
{
    return (nt_dvec3){nt_ddot(a, place->meridian), nt_ddot(a, place->east),
                      nt_ddot(a, place->axis)};
}

NT_INLINE nt_dvec3 nt_local_point(const nt_placement *place, nt_vec3 point)
{
    return nt_local_direction(place, nt_dsub(nt_widen(point), place->center));
}

#endif
