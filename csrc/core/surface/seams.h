/* Longitudes for the corners of faces, so that none spans the seam or twists at a pole. */
#ifndef NT_SEAMS_H
#define NT_SEAMS_H

#include "runtime/parallel.h"
#include "surface/placement.h"

typedef struct nt_seam_job {
    const float *positions, *uvs;     /* per vertex */
    const uint32_t *indices, *starts; /* `starts` is NULL for triangles */
    nt_placement place;
    double axis_radius; /* a vertex this near the axis is a pole, with no longitude of its own */
    float *corner_u;
    uint8_t *pierced; /* per face: the axis may pass through it, other than at a corner */
} nt_seam_job;

void nt_mend_seams(nt_seam_job *job, size_t face_count);

#endif
