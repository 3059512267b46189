/* Texture coordinates by projection, after Bier and Sloan, "Two-Part Texture Mappings" (1986). */
#ifndef NT_PROJECT_H
#define NT_PROJECT_H

#include "mapping/placement.h"
#include "math/block.h"
#include "runtime/isa.h"

typedef enum nt_onto { NT_ONTO_PLANE, NT_ONTO_CYLINDER, NT_ONTO_SPHERE, NT_ONTO_BOX } nt_onto;

typedef enum nt_along {
    NT_ALONG_SURFACE, /* the surface's own normal, which leads to its nearest point */
    NT_ALONG_CENTROID,
    NT_ALONG_DIRECTIONS,
} nt_along;

typedef struct nt_project_job {
    nt_rows points, directions; /* 3 wide */
    nt_placement place;
    nt_dvec3 centroid;
    nt_onto onto;
    nt_along along;
    bool v_down;
    float *uvs;              /* [2 * count] */
    uint8_t *missed, *sides; /* [count]; NULL for an edgeless surface, whose UVs pass 0 and 1 */
} nt_project_job;

void nt_project(nt_project_job *job, size_t count);

/* In local coordinates: the points' box, their sum, and their greatest distances from the axis (x)
 * and from the centre (y). */
typedef struct nt_extent {
    nt_dvec3 low, high, sum, reach;
} nt_extent;

/* points[3 * count] */
nt_extent nt_measure_points(const float *points, size_t count, const nt_placement *place);

typedef struct nt_measure_job {
    nt_rows points;
    nt_placement place;
    nt_extent extent;
} nt_measure_job;

NT_DECLARE_KERNEL(nt_project_points);
NT_DECLARE_KERNEL(nt_measure_all_points);

#endif
