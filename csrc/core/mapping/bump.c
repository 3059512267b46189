#include "mapping/bump.h"

#include "mesh/weld.h"

enum { GRAIN = 1 << 13 };

void nt_bump(nt_bump_job *job, size_t count)
{
    nt_parallel_for(NT_DISPATCH(nt_bump_range), job, count, GRAIN);
}

typedef struct tilt_sum {
    nt_dvec3 tilt;
    double weight;
} tilt_sum;

/* A step from one corner of a face to another, in space and in the texture. */
typedef struct edge {
    nt_dvec3 d;
    double u, v;
} edge;

static edge edge_between(const nt_mesh *mesh, size_t from, size_t to)
{
    nt_uv a = nt_corner_uv(mesh, from), b = nt_corner_uv(mesh, to);
    return (edge){nt_edge(mesh, from, to), (double)b.u - a.u, (double)b.v - a.v};
}

static nt_dvec3 unit_normal(const nt_mesh *mesh, size_t corner)
{
    return nt_dunit_or(nt_widen(nt_normal(mesh, corner)), (nt_dvec3){0, 0, 1});
}

/* Tilts are averaged, and not derivatives, which would cancel where UVs are mirrored. */
static void add_corner(tilt_sum *sum, nt_dvec3 normal, edge a, edge b, const float *slopes)
{
    double determinant = a.u * b.v - b.u * a.v;
    if (determinant == 0)
        return;
    /* Both derivatives and both slopes are times the determinant, which then cancels. */
    nt_dvec3 dp_du = nt_dsub(nt_dscale(b.v, a.d), nt_dscale(a.v, b.d));
    nt_dvec3 dp_dv = nt_dsub(nt_dscale(a.u, b.d), nt_dscale(b.u, a.d));
    bool defined;
    nt_dvec3 tilt = nt_bump_tilt(normal, dp_du, dp_dv, determinant * slopes[0],
                                 determinant * slopes[1], &defined);
    if (!defined)
        return;
    double area = nt_dlength(nt_dcross(a.d, b.d));
    sum->tilt = nt_dadd(sum->tilt, nt_dscale(area, tilt));
    sum->weight += area;
}

static void add_face(const nt_mesh *mesh, size_t face, const float *slopes, nt_vertices vertices,
                     tilt_sum *sums)
{
    size_t begin = nt_face_start(mesh, face), end = nt_face_start(mesh, face + 1);
    for (size_t corner = begin; corner < end; corner++) {
        edge ahead = edge_between(mesh, corner, corner + 1 == end ? begin : corner + 1);
        edge behind = edge_between(mesh, corner, (corner == begin ? end : corner) - 1);
        add_corner(&sums[vertices.of_corner[corner]], unit_normal(mesh, corner), ahead, behind,
                   slopes + 2 * (size_t)mesh->uvs.indices[corner]);
    }
}

nt_status nt_bump_mesh(const nt_mesh *mesh, const float *slopes, float *out, nt_arena *scratch)
{
    if (mesh->face_count == 0)
        return NT_OK;
    nt_mesh shape = *mesh;
    shape.uvs.values = NULL; /* so that UV seams weld */
    nt_vertices vertices;
    NT_TRY(nt_weld(&shape, &vertices, scratch));
    tilt_sum *sums;
    NT_ALLOCATE(sums, vertices.count, scratch);
    memset(sums, 0, vertices.count * sizeof *sums);

    for (size_t face = 0; face < mesh->face_count; face++)
        add_face(mesh, face, slopes, vertices, sums);
    for (size_t corner = 0; corner < mesh->corner_count; corner++) {
        tilt_sum sum = sums[vertices.of_corner[corner]];
        nt_dvec3 normal = unit_normal(mesh, corner);
        nt_dvec3 tilted = nt_dadd(nt_dscale(sum.weight, normal), sum.tilt);
        nt_store(out + 3 * corner, nt_narrow(nt_dunit_or(tilted, normal)));
    }
    return NT_OK;
}
