/* Longitudes for the corners of faces, so that none spans the seam or twists at a pole. */
#ifndef NT_SEAMS_H
#define NT_SEAMS_H

#include "mapping/placement.h"
#include "mesh/mesh.h"

typedef struct nt_seam_job {
    nt_mesh mesh; /* with projected UVs, one row a vertex */
    nt_placement place;
    double axis_radius; /* a vertex this near the axis is a pole, with no longitude of its own */
    float *corner_u;    /* [corner_count] */
    uint8_t *pierced;   /* [face_count]: the axis may pass through it, other than at a corner */
} nt_seam_job;

void nt_mend_seams(nt_seam_job *job);

#endif
