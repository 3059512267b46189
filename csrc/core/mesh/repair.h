/* What stands between the exact rules and a frame that a shader can use. */
#ifndef NT_REPAIR_H
#define NT_REPAIR_H

#include "mesh/mesh.h"

/* Per-corner results. All but `tangents` may be NULL. */
typedef struct nt_frames {
    float *tangents;   /* [4 * corner_count]: xyz and sign */
    float *bitangents; /* [3 * corner_count]; comes with magnitudes */
    float *magnitudes; /* [2 * corner_count]: along u and along v */
    bool *repaired;    /* [corner_count], false on entry */
} nt_frames;

/* Unit length to 1e-5. */
NT_INLINE bool nt_is_unit_tangent(nt_vec3 tangent)
{
    return fabsf(nt_dot(tangent, tangent) - 1) <= 2e-5f;
}

/* Of unit length, and within 0.01 of perpendicular to a normal of about unit length. */
NT_INLINE bool nt_is_usable(nt_vec3 tangent, nt_vec3 normal)
{
    float lean = nt_dot(tangent, normal);
    return (int)nt_is_unit_tangent(tangent) & (lean * lean <= 1e-4f * nt_dot(normal, normal));
}

NT_INLINE bool nt_is_nearly_unit(nt_vec3 normal)
{
    float square = nt_dot(normal, normal);
    return (square >= 0.99f * 0.99f) & (square <= 1.01f * 1.01f);
}

/* What replaces a tangent that is not usable. */
NT_INLINE nt_vec3 nt_spare_tangent(nt_vec3 normal)
{
    return nt_perpendicular(nt_unit_or(normal, (nt_vec3){0, 0, 1}));
}

/* Whether nt_mend_normals would leave the mesh as it is. */
bool nt_has_unit_normals(const nt_mesh *mesh);

/* If any normal's length is off by more than 0.01, points the mesh at a copy in which those are
 * normalised. A zero normal becomes its face's, or +Z. */
nt_status nt_mend_normals(nt_mesh *mesh, nt_arena *scratch);

/* Those normals, as out[3 * corner_count]. */
nt_status nt_write_mended_normals(const nt_mesh *mesh, float *out, nt_arena *scratch);

/* Replaces the tangents that are not usable. The mesh's normals must have been mended. */
void nt_repair_frames(const nt_mesh *mesh, const nt_frames *frames);

typedef struct nt_repair_job {
    const nt_mesh *mesh;
    const nt_frames *frames;
    size_t normals_off;
} nt_repair_job;

NT_DECLARE_KERNEL(nt_check_normals);
NT_DECLARE_KERNEL(nt_repair_corners);

#endif
