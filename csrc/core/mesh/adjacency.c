#include "mesh/adjacency.h"

#include "mesh/corner_lists.h"

/* Replaces each of `minor` by the first item that has the same two keys. The items are sorted by
 * their major key, and those of one major key meet in a table that the minor key indexes. */
static nt_status match_keys(nt_vertices major, uint32_t *minor, size_t minor_limit, size_t count,
                            nt_arena *scratch)
{
    nt_corner_lists lists;
    uint32_t *firsts;
    NT_TRY(nt_list_corners(major, count, &lists, scratch));
    NT_ALLOCATE(firsts, minor_limit, scratch);
    memset(firsts, 0xff, minor_limit * sizeof *firsts);
    for (size_t i = 0; i < count; i++) {
        uint32_t item = lists.corners[i], *first = &firsts[minor[item]];
        if (*first == NT_NONE || major.of_corner[*first] != major.of_corner[item])
            *first = item;
        minor[item] = *first;
    }
    NT_ASSERT_EACH(item, count, minor[item] <= item && minor[minor[item]] == minor[item]);
    nt_free(scratch, firsts);
    nt_free(scratch, lists.corners);
    nt_free(scratch, lists.starts);
    return NT_OK;
}

NT_INLINE size_t next_corner(size_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

NT_INLINE bool are_neighbours(const uint32_t *vertices, size_t a, size_t b)
{
    size_t after_a = next_corner(a), after_b = next_corner(b);
    return vertices[a] == vertices[after_b] && vertices[a] != vertices[after_a] &&
           vertices[next_corner(after_a)] != vertices[next_corner(after_b)];
}

nt_status nt_pair_edges(const nt_mesh *mesh, uint32_t *out, nt_arena *scratch)
{
    NT_ASSERT(mesh->corner_count == 3 * mesh->face_count);
    size_t count = mesh->corner_count;
    nt_vertices vertices;
    uint32_t *lows;
    NT_TRY(nt_weld(mesh, &vertices, scratch));
    NT_ALLOCATE(lows, count, scratch);
    for (size_t corner = 0; corner < count; corner++) {
        uint32_t from = vertices.of_corner[corner], to = vertices.of_corner[next_corner(corner)];
        lows[corner] = from < to ? from : to;
        out[corner] = from < to ? to : from;
    }
    NT_TRY(match_keys((nt_vertices){lows, vertices.count}, out, vertices.count, count, scratch));

    /* An edge's first corner holds itself, then the second corner, and NT_NONE after a third. */
    for (uint32_t corner = 0; corner < count; corner++) {
        uint32_t first = out[corner];
        if (first != corner) {
            out[first] = out[first] == first ? corner : NT_NONE;
            out[corner] = NT_NONE;
        }
    }
    for (uint32_t corner = 0; corner < count; corner++)
        if (out[corner] != NT_NONE && !are_neighbours(vertices.of_corner, corner, out[corner]))
            out[corner] = NT_NONE;
    return NT_OK;
}

/* 1 if some rotation of the three vertices ascends, -1 if one descends, and 0 if two are equal. */
NT_INLINE int winding(const uint32_t *v)
{
    if (v[0] == v[1] || v[1] == v[2] || v[2] == v[0])
        return 0;
    return (v[0] < v[1]) + (v[1] < v[2]) + (v[2] < v[0]) == 2 ? 1 : -1;
}

/* firsts[count]: the first triangle on the same vertices, in any order. */
static nt_status match_triangles(nt_vertices vertices, size_t count, uint32_t *firsts,
                                 nt_arena *scratch)
{
    uint32_t *lows, *highs;
    NT_ALLOCATE(lows, count, scratch);
    NT_ALLOCATE(highs, count, scratch);
    for (size_t t = 0; t < count; t++) {
        const uint32_t *v = vertices.of_corner + 3 * t;
        lows[t] = (uint32_t)nt_min_size(v[0], nt_min_size(v[1], v[2]));
        highs[t] = (uint32_t)nt_max_size(v[0], nt_max_size(v[1], v[2]));
        firsts[t] = v[0] ^ v[1] ^ v[2] ^ lows[t] ^ highs[t]; /* the middle one */
    }
    NT_TRY(match_keys((nt_vertices){lows, vertices.count}, firsts, vertices.count, count, scratch));
    return match_keys((nt_vertices){highs, vertices.count}, firsts, count, count, scratch);
}

nt_status nt_find_twins(const nt_mesh *mesh, uint32_t *out, nt_arena *scratch)
{
    NT_ASSERT(mesh->corner_count == 3 * mesh->face_count);
    size_t count = mesh->face_count;
    nt_vertices vertices;
    uint32_t *firsts;
    NT_TRY(nt_weld(mesh, &vertices, scratch));
    NT_ALLOCATE(firsts, count, scratch);
    NT_TRY(match_triangles(vertices, count, firsts, scratch));

    memset(out, 0xff, count * sizeof *out);
    for (size_t t = count; t-- > 0;) {
        size_t first = firsts[t];
        if (winding(vertices.of_corner + 3 * t) * winding(vertices.of_corner + 3 * first) < 0)
            out[t] = (uint32_t)first, out[first] = (uint32_t)t;
    }
    /* Those wound like the first have its twin. */
    for (size_t t = 0; t < count; t++)
        if (out[t] == NT_NONE)
            out[t] = out[firsts[t]];
    NT_ASSERT_EACH(t, count, out[t] == NT_NONE || (out[t] != t && firsts[out[t]] == firsts[t]));
    return NT_OK;
}
