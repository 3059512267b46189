/* A union-find over the triangles, in which each link says whether its two ends disagree. */
#include "baking/orient.h"

typedef struct forest {
    uint32_t *parents;
    uint8_t *differs; /* from the parent */
} forest;

/* Halves the path on the way. `differs` is toggled by whether the triangle differs from its root.
 */
static uint32_t root_of(forest pieces, uint32_t triangle, uint8_t *differs)
{
    while (pieces.parents[triangle] != triangle) {
        uint32_t parent = pieces.parents[triangle];
        pieces.differs[triangle] ^= pieces.differs[parent];
        *differs ^= pieces.differs[triangle];
        triangle = pieces.parents[triangle] = pieces.parents[parent];
    }
    return triangle;
}

static void join(forest pieces, uint32_t a, uint32_t b, uint8_t differs)
{
    a = root_of(pieces, a, &differs), b = root_of(pieces, b, &differs);
    if (a != b) {
        uint32_t later = a > b ? a : b;
        pieces.parents[later] = a > b ? b : a, pieces.differs[later] = differs;
    }
}

/* The edge from a corner to the next, whichever way it runs. */
static uint64_t edge_key(const uint32_t *indices, size_t corner)
{
    uint64_t a = indices[corner], b = indices[corner % 3 == 2 ? corner - 2 : corner + 1];
    return a < b ? a << 32 | b : b << 32 | a;
}

static bool is_collapsed(const uint32_t *indices, size_t corner)
{
    const uint32_t *own = indices + corner / 3 * 3;
    return own[0] == own[1] || own[1] == own[2] || own[2] == own[0];
}

/* Neighbours that agree run along their edge in opposite directions. An edge with a third face, as
 * under a fin, says nothing of which two are neighbours. */
static nt_status join_neighbours(forest pieces, const uint32_t *indices, size_t corners,
                                 nt_arena *scratch)
{
    size_t size = corners + corners / 4 + 1;
    uint32_t *firsts;   /* a hash table of the first corner on each edge */
    uint32_t *partners; /* of such a corner: itself, the only other, or UINT32_MAX for several */
    NT_ALLOCATE(firsts, size, scratch);
    NT_ALLOCATE(partners, corners, scratch);
    memset(firsts, 0xff, size * sizeof *firsts);
    for (uint32_t corner = 0; corner < corners; corner++) {
        partners[corner] = corner;
        if (is_collapsed(indices, corner))
            continue;
        uint64_t key = edge_key(indices, corner);
        size_t slot = (size_t)((key * 0x9e3779b97f4a7c15u >> 32) * size >> 32);
        while (firsts[slot] != UINT32_MAX && edge_key(indices, firsts[slot]) != key)
            slot = slot + 1 < size ? slot + 1 : 0;
        uint32_t first = firsts[slot];
        if (first == UINT32_MAX)
            firsts[slot] = corner;
        else
            partners[first] = partners[first] == first ? corner : UINT32_MAX;
    }
    for (uint32_t corner = 0; corner < corners; corner++) {
        uint32_t other = partners[corner];
        if (other != corner && other != UINT32_MAX)
            join(pieces, corner / 3, other / 3, indices[corner] == indices[other]);
    }
    nt_free(scratch, partners);
    nt_free(scratch, firsts);
    return NT_OK;
}

nt_status nt_orient_triangles(const uint32_t *indices, size_t triangle_count, uint8_t *turned,
                              nt_arena *scratch)
{
    forest pieces;
    NT_ALLOCATE(pieces.parents, triangle_count, scratch);
    NT_ALLOCATE(pieces.differs, triangle_count, scratch);
    for (uint32_t i = 0; i < triangle_count; i++)
        pieces.parents[i] = i, pieces.differs[i] = 0;
    NT_TRY(join_neighbours(pieces, indices, 3 * triangle_count, scratch));

    int32_t *votes; /* at each root, for turning it */
    NT_ALLOCATE(votes, triangle_count, scratch);
    memset(votes, 0, triangle_count * sizeof *votes);
    for (uint32_t i = 0; i < triangle_count; i++) {
        turned[i] = 0;
        uint32_t root = root_of(pieces, i, turned + i);
        votes[root] += turned[i] ? 1 : -1;
    }
    for (uint32_t i = 0; i < triangle_count; i++)
        turned[i] ^= votes[root_of(pieces, i, &(uint8_t){0})] > 0;
    return NT_OK;
}
