/* Normals from positions. Angle weights follow Thuermer and Wuethrich, "Computing Vertex Normals
 * from Polygonal Facets", 1998: they do not depend on how a surface is cut into faces. */
#ifndef NT_NORMALS_H
#define NT_NORMALS_H

#include "mesh/corner_lists.h"

typedef enum nt_domain { NT_PER_VERTEX, NT_PER_FACE, NT_PER_CORNER } nt_domain;
typedef enum nt_weights { NT_BY_ANGLE, NT_BY_AREA, NT_UNIFORM } nt_weights;

typedef struct nt_normal_options {
    nt_domain domain;
    nt_weights weights;
    bool weld;              /* equal positions are one vertex, whatever their indices */
    float crease_cosine;    /* faces whose normals' dot product is lower meet in a hard edge */
    const uint32_t *groups; /* NULL or [face_count]: edges are soft only in a nonzero group */
} nt_normal_options;

/* Unit vectors; +Z where no face with any area gives a direction. By the domain, `out` is
 * [3 * positions.count], [3 * face_count] or [3 * corner_count]. */
nt_status nt_normals(const nt_mesh *mesh, const nt_normal_options *options, float *out,
                     nt_arena *scratch);

/* Which corners share a normal, for a mesh whose normals are computed again and again. */
typedef struct nt_smoothing {
    nt_corner_lists lists; /* of `count` groups */
    size_t count;
    nt_attribute rows; /* how the normals are indexed; the corners of a row are in one group */
} nt_smoothing;

/* Points the mesh at normals in the arena, weighted by angle. */
nt_status nt_smooth_normals(nt_mesh *mesh, const nt_smoothing *smoothing, nt_arena *scratch);

typedef struct nt_face_job {
    const nt_mesh *mesh;
    nt_vec3 *normals; /* [face_count]; zero for a face without area */
    double *areas;    /* [face_count], or NULL */
    float *angles;    /* [corner_count], or NULL */
    uint32_t *faces;  /* [corner_count], or NULL */
} nt_face_job;

NT_DECLARE_KERNEL(nt_measure_faces);

#endif
