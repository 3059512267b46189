/* The mean curvature of a mesh, averaged over a neighbourhood in space. */
#ifndef NT_CURVATURE_H
#define NT_CURVATURE_H

#include "runtime/base.h"

enum { NT_BRICK_FLOATS = 128 };

/* A sparse grid in bricks of 4 x 4 x 4 nodes. Its arrays start as zeros. */
typedef struct nt_bend_grid {
    const float *box;  /* [6]: the least and the greatest point, under 2^20 cells apart */
    float cell;        /* the distance between nodes */
    size_t capacity;   /* in bricks; a power of two */
    int64_t *keys;     /* [2 * capacity] */
    uint32_t *numbers; /* [2 * capacity]: the brick of each key */
    float *bricks;     /* [NT_BRICK_FLOATS * capacity] */
} nt_bend_grid;

typedef struct nt_bent_mesh {
    const float *positions;    /* [3 * vertices] */
    const uint32_t *indices;   /* [3 * triangle_count] */
    const float *normals;      /* [9 * triangle_count], of unit length */
    const uint32_t *opposites; /* [3 * triangle_count], from nt_pair_edges; NULL if none is hard */
    size_t triangle_count;
} nt_bent_mesh;

/* Spreads what lies in the box over the grid. Returns the bricks used, or NT_NOWHERE if there are
 * too few. Time grows with the triangles plus their area in cells. */
size_t nt_spread_curvature(nt_bend_grid grid, nt_bent_mesh mesh);

/* out[count] at points[3 * count]: positive where convex, and 0 far from the mesh. */
void nt_curvature_at(nt_bend_grid grid, const float *points, float *out, size_t count);

#endif
