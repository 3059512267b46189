/* Triangulates one polygon in the plane of its Newell normal. */
#ifndef NT_EAR_CLIP_H
#define NT_EAR_CLIP_H

#include "mesh/mesh.h"

typedef struct nt_ear_clipper {
    struct nt_outline_point *points;
    struct nt_obstacle *obstacles;
    size_t obstacle_count;
} nt_ear_clipper;

/* For faces of up to `capacity` corners. */
nt_status nt_allocate_ear_clipper(nt_ear_clipper *clipper, size_t capacity, nt_arena *scratch);

/* Writes the source corners[3 * (n - 2)] of a face of n. The triangles stay inside the outline if
 * it does not cross itself; it may touch itself, as where a hole is bridged to the rim. */
void nt_clip_ears(nt_ear_clipper *clipper, const nt_mesh *mesh, size_t face, uint32_t *corners);

#endif
