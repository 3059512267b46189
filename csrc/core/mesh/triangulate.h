/* Cuts faces into triangles, which keep the faces' order and winding. Each corner of a triangle has
 * a "source", the corner of the mesh that it came from. */
#ifndef NT_TRIANGULATE_H
#define NT_TRIANGULATE_H

#include "mesh/mesh.h"

typedef enum nt_quad_rule { NT_QUADS_MIKKTSPACE, NT_QUADS_FIXED, NT_QUADS_SHORTEST } nt_quad_rule;

/* The sources in half the room: each is an offset from a base that NT_CUT_SPAN corners share.
 * Of the corners that have one source, all but one are marked NT_CUT_REPEAT. Each half of a quad
 * has exactly one such mark. In a larger polygon, the unmarked corner is the source's first. */
typedef struct nt_cut {
    uint16_t *offsets; /* [3 * triangle_count]; NULL if each corner is its own source */
    uint32_t *bases;   /* [3 * triangle_count / NT_CUT_SPAN + 1] */
    size_t triangle_count;
    bool has_polygons; /* of five corners or more */
} nt_cut;

enum { NT_CUT_SPAN = 3 * NT_BLOCK, NT_CUT_REPEAT = 0x8000 };

NT_INLINE uint32_t nt_source(const nt_cut *cut, uint32_t corner)
{
    if (cut->offsets == NULL)
        return corner;
    return cut->bases[corner / NT_CUT_SPAN] + (cut->offsets[corner] & (NT_CUT_REPEAT - 1u));
}

/* of_source[source] for `count` corners from `first`, which starts a span and holds them all. It is
 * written to room[NT_CUT_SPAN] unless `of_source` has it in a row already. */
NT_INLINE const uint32_t *nt_span_values(const nt_cut *cut, const uint32_t *of_source, size_t first,
                                         size_t count, uint32_t *restrict room)
{
    NT_ASSERT(first % NT_CUT_SPAN == 0 && count <= NT_CUT_SPAN);
    if (cut->offsets == NULL)
        return of_source + first;
    const uint16_t *offsets = cut->offsets + first;
    /* Volatile, because plain loads beat what a compiler makes of a vector gather. */
    const volatile uint32_t *values = of_source + cut->bases[first / NT_CUT_SPAN];
    for (size_t i = 0; i < count; i += 3)
        for (size_t k = i; k < i + 3; k++)
            room[k] = values[offsets[k] % NT_CUT_REPEAT];
    return room;
}

/* The cut's arrays are in the arena. */
nt_status nt_cut_faces(const nt_mesh *mesh, nt_quad_rule rule, nt_cut *out, nt_arena *scratch);

/* Writes the sources[3 * n] and, unless it is NULL, the faces[n] of the mesh's
 * n = corner_count - 2 * face_count triangles. */
nt_status nt_triangulate(const nt_mesh *mesh, nt_quad_rule rule, uint32_t *sources, uint32_t *faces,
                         nt_arena *scratch);

#endif
