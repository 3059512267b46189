/* Tangents as partial derivatives of position: raw, averaged, and along a polyline. */
#ifndef NT_DERIVATIVES_H
#define NT_DERIVATIVES_H

#include "mesh/repair.h"

/* dP/du and dP/dv of each face, or their plain mean over each vertex's faces. Faces without area in
 * UV count for nothing, and what is left with nothing is zero. */
void nt_face_derivatives(const nt_mesh *mesh, float *du, float *dv);
nt_status nt_vertex_derivatives(const nt_mesh *mesh, float *du, float *dv, nt_arena *scratch);

/* Lengyel's classic tangents, per corner: the vertex's mean dP/du, made perpendicular. */
nt_status nt_average_tangents(const nt_mesh *mesh, float *tangents, nt_arena *scratch);

typedef struct nt_polyline {
    const double *points, *parameters;
    const uint32_t *segments; /* pairs */
    size_t width, point_count, segment_count;
} nt_polyline;

/* dP/dt of each segment, or its mean over each point's segments, with the same rule for zero. */
nt_status nt_polyline_derivatives(const nt_polyline *line, bool per_point, float *out,
                                  nt_arena *scratch);

#endif
