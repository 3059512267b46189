/* Links scattered points on a surface to their neighbours, also across its seams. */
#ifndef NT_NEIGHBOURS_H
#define NT_NEIGHBOURS_H

#include "runtime/arena.h"

enum { NT_NEIGHBOURS = 6 };

typedef struct nt_cloud {
    const float *positions; /* [3 * count], finite */
    const float *rays;      /* [3 * count], unit directions that leave the surface */
    size_t count;
} nt_cloud;

/* Sorts the points into a k-d tree, where each aligned run of 2^k is a node. order[i] is the point
 * that comes i-th. `pairs` are places in that order: each point with its nearest, within its
 * `reaches`, that face its way and lie beside it. No pair comes twice.
 *
 * reaches, order: [count]. pairs: [2 * NT_NEIGHBOURS * count]. */
nt_status nt_link_points(nt_cloud cloud, const float *reaches, uint32_t *order, uint32_t *pairs,
                         size_t *pair_count, nt_arena *scratch);

#endif
