#include "surface/bump.h"

enum { GRAIN = 1 << 13 };

void nt_bump(nt_bump_job *job, size_t count)
{
    nt_parallel_for(NT_DISPATCH(nt_bump_range), job, count, GRAIN);
}

typedef struct group {
    nt_dvec3 normal, tilt;
    double weight;
} group;

/* A step from one corner of a face to another, in space and in the texture. */
typedef struct edge {
    nt_dvec3 d;
    double u, v;
} edge;

static edge edge_between(const nt_bump_mesh_job *job, size_t from, size_t to)
{
    const float *points = job->points, *uvs = job->uvs;
    return (edge){nt_dsub(nt_widen(nt_load(points + 3 * to)), nt_widen(nt_load(points + 3 * from))),
                  (double)uvs[2 * to] - uvs[2 * from], (double)uvs[2 * to + 1] - uvs[2 * from + 1]};
}

/* Tilts are averaged, and not derivatives, which would cancel where UVs are mirrored. */
static void add_corner(group *sum, edge a, edge b, const float *slopes)
{
    double determinant = a.u * b.v - b.u * a.v;
    if (determinant == 0)
        return;
    /* Both derivatives and both slopes are times the determinant, which then cancels. */
    nt_dvec3 dp_du = nt_dsub(nt_dscale(b.v, a.d), nt_dscale(a.v, b.d));
    nt_dvec3 dp_dv = nt_dsub(nt_dscale(a.u, b.d), nt_dscale(b.u, a.d));
    bool defined;
    nt_dvec3 tilt = nt_bump_tilt(sum->normal, dp_du, dp_dv, determinant * slopes[0],
                                 determinant * slopes[1], &defined);
    if (!defined)
        return;
    double area = nt_dlength(nt_dcross(a.d, b.d));
    sum->tilt = nt_dadd(sum->tilt, nt_dscale(area, tilt));
    sum->weight += area;
}

static void add_face(const nt_bump_mesh_job *job, group *groups, size_t begin, size_t end)
{
    for (size_t corner = begin; corner < end; corner++) {
        edge ahead = edge_between(job, corner, corner + 1 == end ? begin : corner + 1);
        edge behind = edge_between(job, corner, (corner == begin ? end : corner) - 1);
        add_corner(&groups[job->groups[corner]], ahead, behind, job->slopes + 2 * corner);
    }
}

nt_status nt_bump_mesh(const nt_bump_mesh_job *job, nt_arena *scratch)
{
    group *groups;
    NT_ALLOCATE(groups, job->group_count, scratch);
    for (size_t i = 0; i < job->group_count; i++) {
        nt_dvec3 normal = nt_widen(nt_load(job->normals + 3 * i));
        groups[i] = (group){.normal = nt_dunit_or(normal, (nt_dvec3){0, 0, 1})};
    }
    for (size_t face = 0; face < job->face_count; face++) {
        size_t begin = job->starts ? job->starts[face] : 3 * face;
        add_face(job, groups, begin, job->starts ? job->starts[face + 1] : begin + 3);
    }
    for (size_t i = 0; i < job->group_count; i++) {
        nt_dvec3 sum = nt_dadd(nt_dscale(groups[i].weight, groups[i].normal), groups[i].tilt);
        nt_store(job->out + 3 * i, nt_narrow(nt_dunit_or(sum, groups[i].normal)));
    }
    return NT_OK;
}
