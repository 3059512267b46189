/* Tangents for a mesh that deforms. Welding, cutting and finding fans are done once, so that a pose
 * costs one pass over the triangles, which adds each corner's term to its fan's sum, and one pass
 * over the vertices. The sums are taken in triangle order, so they have nt_mikktspace's bits. */
#ifndef NT_PLAN_H
#define NT_PLAN_H

#include "mesh/mikktspace/state.h"
#include "mesh/normals.h"

/* A worker takes this many triangles at a time. */
enum { NT_PLAN_STRETCH = 8192 };

/* Its tangent is the sum of `slot_count` slots. The first gathers its fan's corners in one stretch.
 * Each corner in a later stretch has a slot to itself, so no two workers add to the same one. */
typedef struct nt_plan_vertex {
    uint32_t first_slot, slot_count;
    uint32_t corner; /* of the mesh, or NT_NONE if no face uses it */
    float sign;
} nt_plan_vertex;

/* Read-only once it is made. */
typedef struct nt_plan {
    nt_mesh mesh; /* a copy, without the values of positions and normals */
    nt_mikk_options options;
    nt_cut cut;
    uint32_t *slots; /* [3 * cut.triangle_count]: where each corner's term goes */
    size_t slot_count;
    nt_plan_vertex *vertices; /* [vertex_count] */
    size_t vertex_count;

    /* Vertices that are not one plain sum go through nt_mikktspace, with the faces around them. */
    struct {
        const uint32_t *face_starts; /* as in nt_mesh */
        const uint32_t *sources;     /* [corner_count]: the faces' corners in the whole mesh */
        size_t face_count, corner_count;
        uint32_t *vertices, *corners; /* [count]: each of them, and its corner in those faces */
        size_t count;
    } irregular;

    nt_smoothing smooth; /* for normals that are recomputed */
} nt_plan;

/* Plans the repaired tangents at corners[vertex_count] of a mesh with UVs, where NT_NONE stands for
 * an unused vertex. All that the plan needs is copied into `home`. */
nt_status nt_make_plan(const nt_mesh *mesh, bool by_area, const uint32_t *corners,
                       size_t vertex_count, nt_plan *plan, nt_arena *home, nt_arena *scratch);

typedef struct nt_pose {
    const float *positions; /* [3 * mesh.positions.count] */
    const float *normals;   /* [3 * mesh.normals.count], or NULL to recompute them */
    float *vertex_tangents; /* out: [4 * vertex_count] */
    float *vertex_normals;  /* out: [3 * vertex_count], or NULL */
} nt_pose;

nt_status nt_pose_tangents(const nt_plan *plan, const nt_pose *pose, nt_arena *scratch);

typedef struct nt_pose_job {
    const nt_plan *plan;
    const nt_pose *pose;
    nt_mesh mesh; /* in this pose, with mended normals */
    record *sums; /* [slot_count] */
} nt_pose_job;

NT_DECLARE_KERNEL(nt_sum_corners);
NT_DECLARE_KERNEL(nt_finish_vertices);

#endif
