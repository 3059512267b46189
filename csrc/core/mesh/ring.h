/* The faces around one vertex, linked across the edges that they share there. */
#ifndef NT_RING_H
#define NT_RING_H

#include "mesh/mesh.h"

/* Each array but `table` is [capacity], with an entry for each of the vertex's corners in turn. */
typedef struct nt_ring {
    uint32_t *next, *previous; /* in: the vertices at the face's adjacent corners */
    uint32_t *after, *before;  /* out: the neighbours across those two edges, or NT_NONE */
    uint32_t *queue, *table;   /* working space */
} nt_ring;

nt_status nt_allocate_ring(nt_ring *ring, size_t capacity, nt_arena *scratch);

/* Where more than two faces share an edge, the k-th that leaves along it pairs with the k-th that
 * arrives along it. A corner whose `next` and `previous` are NT_NONE gets no neighbour.
 * Linear in `count`, which is at most the capacity. */
void nt_link_ring(const nt_ring *ring, size_t count);

#endif
