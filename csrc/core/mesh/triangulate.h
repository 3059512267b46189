/* Cuts faces into triangles, which keep the faces' order and winding. Each corner of a triangle has
 * a "source", the corner of the mesh that it came from. */
#ifndef NT_TRIANGULATE_H
#define NT_TRIANGULATE_H

#include "mesh/mesh.h"

typedef enum nt_quad_rule { NT_QUADS_MIKKTSPACE, NT_QUADS_FIXED, NT_QUADS_SHORTEST } nt_quad_rule;

/* A triangle's three marks. A mark is twice a corner's source, plus NT_REPEAT for all but one of
 * the corners that have that source. Each half of a quad has exactly one repeat. In a larger
 * polygon, the source's first corner is the one that is no repeat. */
typedef struct nt_piece {
    uint32_t mark;  /* of the first corner */
    uint32_t steps; /* from it to the second and the third, plus NT_STEP_BIAS, in 16 bits each */
} nt_piece;

enum { NT_REPEAT = 1, NT_STEP_BIAS = 0x8000 };

typedef struct nt_cut {
    nt_piece *pieces; /* [triangle_count]; NULL if each corner is its own source */
    size_t triangle_count;
    bool has_polygons; /* of five corners or more */
} nt_cut;

NT_INLINE nt_piece nt_piece_of(uint32_t a, uint32_t b, uint32_t c)
{
    return (nt_piece){a, (b - a + NT_STEP_BIAS) | (c - a + NT_STEP_BIAS) << 16};
}

/* Whichever the diagonal, the first half starts with the quad's first two corners, the second ends
 * with its last two, and each repeats one of the other's. */
NT_INLINE void nt_cut_quad(nt_piece *halves, uint32_t first, bool from_1_to_3)
{
    uint32_t mark = 2 * first, turn = 2 * from_1_to_3;
    halves[0] = nt_piece_of(mark, mark + 2, mark + 4 + turn + NT_REPEAT);
    halves[1] = nt_piece_of(mark + turn + NT_REPEAT, mark + 4, mark + 6);
}

/* Of corner k, which is 0, 1 or 2. */
NT_INLINE uint32_t nt_mark(nt_piece piece, uint32_t k)
{
    uint32_t step = (k == 1 ? piece.steps : piece.steps >> 16) & 0xffff;
    return piece.mark + nt_bits_if(k > 0, step - NT_STEP_BIAS);
}

NT_INLINE uint32_t nt_mark_of(const nt_cut *cut, uint32_t corner)
{
    return cut->pieces ? nt_mark(cut->pieces[corner / 3], corner % 3) : 2 * corner;
}

NT_INLINE uint32_t nt_source(const nt_cut *cut, uint32_t corner)
{
    return nt_mark_of(cut, corner) / 2;
}

/* The pieces are in the arena. */
nt_status nt_cut_faces(const nt_mesh *mesh, nt_quad_rule rule, nt_cut *out, nt_arena *scratch);

/* Writes the sources[3 * n] and, unless it is NULL, the faces[n] of the mesh's
 * n = corner_count - 2 * face_count triangles. */
nt_status nt_triangulate(const nt_mesh *mesh, nt_quad_rule rule, uint32_t *sources, uint32_t *faces,
                         nt_arena *scratch);

#endif
