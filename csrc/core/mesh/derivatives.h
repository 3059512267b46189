/* Tangents as partial derivatives of position: raw, averaged, and along a polyline. */
#ifndef NT_DERIVATIVES_H
#define NT_DERIVATIVES_H

#include "mesh/repair.h"

/* dP/du and dP/dv of each face, or their plain mean over each vertex's faces. Faces without area in
 * UV count for nothing, and what is left with nothing is zero. `du` and `dv` are each
 * [3 * face_count], or [3 * positions.count]. */
void nt_face_derivatives(const nt_mesh *mesh, float *du, float *dv);
nt_status nt_vertex_derivatives(const nt_mesh *mesh, float *du, float *dv, nt_arena *scratch);

/* Lengyel's classic tangents[4 * corner_count]: the vertex's mean dP/du, made perpendicular. */
nt_status nt_average_tangents(const nt_mesh *mesh, float *tangents, nt_arena *scratch);

typedef struct nt_polyline {
    const double *points;     /* [point_count * width] */
    const double *parameters; /* [point_count] */
    const uint32_t *segments; /* [2 * segment_count] */
    size_t width, point_count, segment_count;
} nt_polyline;

/* dP/dt of each segment, or its mean over each point's segments, with the same rule for zero.
 * `out` is [segment_count * width], or [point_count * width]. */
nt_status nt_polyline_derivatives(const nt_polyline *line, bool per_point, float *out,
                                  nt_arena *scratch);

#endif
