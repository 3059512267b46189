#include "mesh/islands.h"

#include "mesh/weld.h"

nt_status nt_first_equal_corners(const nt_mesh *mesh, uint32_t *out, nt_arena *scratch)
{
    nt_vertices vertices;
    uint32_t *firsts;
    NT_TRY(nt_weld(mesh, &vertices, scratch));
    NT_ALLOCATE(firsts, vertices.count, scratch);
    for (size_t corner = mesh->corner_count; corner-- > 0;)
        firsts[vertices.of_corner[corner]] = (uint32_t)corner;
    for (size_t corner = 0; corner < mesh->corner_count; corner++)
        out[corner] = firsts[vertices.of_corner[corner]];
    nt_free(scratch, firsts);
    NT_ASSERT_EACH(c, mesh->corner_count,
                   out[c] <= c && nt_equal(nt_position(mesh, c), nt_position(mesh, out[c])));
    return NT_OK;
}

/* Union-find with path halving. No parent is later than its child, so a root is its set's first. */
static uint32_t find_root(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member) {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    return member;
}

static void unite(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = find_root(parents, a), b = find_root(parents, b);
    parents[a < b ? b : a] = a < b ? a : b;
}

nt_status nt_islands(const nt_mesh *mesh, uint32_t *out, nt_arena *scratch)
{
    uint32_t *firsts;
    NT_ASSERT(mesh->corner_count == 3 * mesh->face_count);
    NT_ALLOCATE(firsts, mesh->corner_count, scratch);
    NT_TRY(nt_first_equal_corners(mesh, firsts, scratch));
    for (uint32_t triangle = 0; triangle < mesh->face_count; triangle++) {
        out[triangle] = triangle;
        for (uint32_t k = 0; k < 3; k++)
            unite(out, triangle, firsts[3 * triangle + k] / 3);
    }
    NT_ASSERT_EACH(triangle, mesh->face_count, out[triangle] <= triangle);
    for (size_t triangle = 0; triangle < mesh->face_count; triangle++)
        out[triangle] = out[out[triangle]];
    NT_ASSERT_EACH(corner, mesh->corner_count, out[corner / 3] == out[firsts[corner] / 3]);
    return NT_OK;
}
