/* A mesh as the core sees it. The caller has checked that every index is in range. */
#ifndef NT_MESH_H
#define NT_MESH_H

#include "math/block.h"
#include "runtime/arena.h"
#include "runtime/isa.h"

/* No corner, vertex or neighbour. */
#define NT_NONE UINT32_MAX

enum { NT_MAX_FACE_SIZE = 10000 };

typedef struct nt_attribute {
    const float *values;     /* [3 * count], or [2 * count] for UVs; NULL when the mesh lacks it */
    const uint32_t *indices; /* [corner_count] */
    size_t count;            /* rows of values */
} nt_attribute;

typedef struct nt_mesh {
    nt_attribute positions, normals, uvs;
    const uint32_t *face_starts; /* [face_count + 1] corner numbers, or NULL for triangles */
    size_t face_count, corner_count;
    bool v_down;
    const uint32_t *parts; /* NULL or [positions.count]: rows of different parts never weld */
} nt_mesh;

typedef struct nt_uv {
    float u, v;
} nt_uv;

NT_INLINE bool nt_is_indexed_like(const nt_attribute *a, const nt_attribute *b)
{
    return a->values == NULL || (a->indices == b->indices && a->count == b->count);
}

NT_INLINE bool nt_has_one_index(const nt_mesh *mesh)
{
    return nt_is_indexed_like(&mesh->normals, &mesh->positions) &&
           nt_is_indexed_like(&mesh->uvs, &mesh->positions);
}

NT_INLINE size_t nt_face_start(const nt_mesh *mesh, size_t face)
{
    return mesh->face_starts ? mesh->face_starts[face] : 3 * face;
}

NT_INLINE size_t nt_face_size(const nt_mesh *mesh, size_t face)
{
    return nt_face_start(mesh, face + 1) - nt_face_start(mesh, face);
}

/* A face of n corners gives n - 2 triangles. Of `face_count`, this is the number of triangles. */
NT_INLINE size_t nt_first_triangle(const nt_mesh *mesh, size_t face)
{
    return nt_face_start(mesh, face) - 2 * face;
}

static inline void nt_assert_indices(const nt_mesh *mesh)
{
    const nt_attribute *all[] = {&mesh->positions, &mesh->normals, &mesh->uvs};
    for (int k = 0; k < 3; k++)
        NT_ASSERT_EACH(c, all[k]->values ? mesh->corner_count : 0,
                       all[k]->indices[c] < all[k]->count);
}

/* What every function that takes a mesh expects of it. */
static inline void nt_assert_mesh(const nt_mesh *mesh)
{
    nt_assert_indices(mesh);
    NT_ASSERT(nt_face_start(mesh, 0) == 0);
    NT_ASSERT(nt_face_start(mesh, mesh->face_count) == mesh->corner_count);
    NT_ASSERT_EACH(f, mesh->face_count, nt_face_start(mesh, f) + 3 <= nt_face_start(mesh, f + 1));
    NT_ASSERT_EACH(f, mesh->face_count, nt_face_size(mesh, f) <= NT_MAX_FACE_SIZE);
}

NT_INLINE nt_vec3 nt_position(const nt_mesh *mesh, size_t corner)
{
    return nt_load(mesh->positions.values + 3 * (size_t)mesh->positions.indices[corner]);
}

NT_INLINE nt_vec3 nt_normal(const nt_mesh *mesh, size_t corner)
{
    return nt_load(mesh->normals.values + 3 * (size_t)mesh->normals.indices[corner]);
}

/* With v running up. */
NT_INLINE nt_uv nt_corner_uv(const nt_mesh *mesh, size_t corner)
{
    const float *uv = mesh->uvs.values + 2 * (size_t)mesh->uvs.indices[corner];
    return (nt_uv){uv[0], mesh->v_down ? -uv[1] : uv[1]};
}

/* From one corner to another, in float64, where no finite mesh overflows or underflows. */
NT_INLINE nt_dvec3 nt_edge(const nt_mesh *mesh, size_t from, size_t to)
{
    return nt_dsub(nt_widen(nt_position(mesh, to)), nt_widen(nt_position(mesh, from)));
}

/* Newell's normal: twice the face's area in length, and right for concave and warped faces. */
NT_INLINE nt_dvec3 nt_area_vector(const nt_mesh *mesh, size_t face)
{
    size_t first = nt_face_start(mesh, face), end = nt_face_start(mesh, face + 1);
    nt_dvec3 sum = {0, 0, 0};
    for (size_t c = first + 2; c < end; c++)
        sum = nt_dadd(sum, nt_dcross(nt_edge(mesh, first, c - 1), nt_edge(mesh, first, c)));
    return sum;
}

/* Fills block[width] from the rows that indices[count] names; the remaining lanes become zero.
 * Copying whole rows and then transposing them is faster than a gather instruction for each
 * component. */
NT_INLINE void nt_gather_block(nt_lanes *block, int width, const float *values,
                               const uint32_t *indices, size_t count)
{
    float rows[3 * NT_BLOCK];
    size_t size = (size_t)width * sizeof *rows;
    for (size_t lane = 0; lane < count; lane++)
        memcpy((char *)rows + lane * size, (const char *)values + indices[lane] * size, size);
    nt_load_block(block, width, (nt_rows){(const char *)rows, (ptrdiff_t)size}, 0, count);
}

#endif
