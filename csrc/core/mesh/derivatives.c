#include "mesh/derivatives.h"

#include <float.h>

enum { GRAIN = 8192 };

typedef struct derivatives {
    nt_dvec3 du, dv;
    double faces; /* how many were summed */
} derivatives;

typedef struct derivative_job {
    const nt_mesh *mesh;
    const derivatives *sums;
    float *du, *dv, *tangents;
} derivative_job;

/* A sliver in UV can stretch past float32. */
static float saturate(double value)
{
    return (float)nt_dclamp(value, -FLT_MAX, FLT_MAX);
}

static void store_mean(const derivative_job *job, size_t row, derivatives sum)
{
    double share = sum.faces > 0 ? 1 / sum.faces : 0;
    nt_dvec3 du = nt_dscale(share, sum.du), dv = nt_dscale(share, sum.dv);
    nt_store(job->du + 3 * row, (nt_vec3){saturate(du.x), saturate(du.y), saturate(du.z)});
    nt_store(job->dv + 3 * row, (nt_vec3){saturate(dv.x), saturate(dv.y), saturate(dv.z)});
}

/* Numerators and determinants are summed over a fan before dividing. That weights a polygon's
 * pieces by their area in UV, and by Green's theorem no cut changes the result. */
NT_INLINE derivatives of_face(const nt_mesh *mesh, size_t face)
{
    size_t first = nt_face_start(mesh, face), end = nt_face_start(mesh, face + 1);
    nt_uv origin = nt_corner_uv(mesh, first);
    nt_dvec3 du = {0, 0, 0}, dv = {0, 0, 0};
    double determinant = 0;
    for (size_t c = first + 2; c < end; c++) {
        nt_dvec3 d1 = nt_edge(mesh, first, c - 1), d2 = nt_edge(mesh, first, c);
        nt_uv a = nt_corner_uv(mesh, c - 1), b = nt_corner_uv(mesh, c);
        double u1 = (double)a.u - origin.u, v1 = (double)a.v - origin.v;
        double u2 = (double)b.u - origin.u, v2 = (double)b.v - origin.v;
        du = nt_dadd(du, nt_dsub(nt_dscale(v2, d1), nt_dscale(v1, d2)));
        dv = nt_dadd(dv, nt_dsub(nt_dscale(u1, d2), nt_dscale(u2, d1)));
        determinant += u1 * v2 - u2 * v1;
    }
    double inverse = determinant != 0 ? 1 / determinant : 0;
    return (derivatives){nt_dscale(inverse, du), nt_dscale(inverse, dv), determinant != 0};
}

static void write_faces(void *context, nt_range range)
{
    const derivative_job *job = context;
    for (size_t face = range.begin; face < range.end; face++)
        store_mean(job, face, of_face(job->mesh, face));
}

void nt_face_derivatives(const nt_mesh *mesh, float *du, float *dv)
{
    derivative_job job = {mesh, NULL, du, dv, NULL};
    nt_parallel_for(write_faces, &job, mesh->face_count, GRAIN);
}

static nt_status sum_at_vertices(derivative_job *job, nt_arena *scratch)
{
    const nt_mesh *mesh = job->mesh;
    derivatives *sums;
    NT_ALLOCATE(sums, mesh->positions.count, scratch);
    memset(sums, 0, mesh->positions.count * sizeof *sums);
    for (size_t face = 0; face < mesh->face_count; face++) {
        derivatives found = of_face(mesh, face);
        for (size_t c = nt_face_start(mesh, face); c < nt_face_start(mesh, face + 1); c++) {
            derivatives *sum = &sums[mesh->positions.indices[c]];
            *sum = (derivatives){nt_dadd(sum->du, found.du), nt_dadd(sum->dv, found.dv),
                                 sum->faces + found.faces};
        }
    }
    job->sums = sums;
    return NT_OK;
}

nt_status nt_vertex_derivatives(const nt_mesh *mesh, float *du, float *dv, nt_arena *scratch)
{
    derivative_job job = {mesh, NULL, du, dv, NULL};
    NT_TRY(sum_at_vertices(&job, scratch));
    for (size_t vertex = 0; vertex < mesh->positions.count; vertex++)
        store_mean(&job, vertex, job.sums[vertex]);
    return NT_OK;
}

static void write_tangents(void *context, nt_range range)
{
    const derivative_job *job = context;
    const nt_dvec3 zero = {0, 0, 0};
    for (size_t corner = range.begin; corner < range.end; corner++) {
        const derivatives *sum = &job->sums[job->mesh->positions.indices[corner]];
        nt_dvec3 normal = nt_dunit_or(nt_widen(nt_normal(job->mesh, corner)), zero);
        nt_dvec3 tangent = nt_dunit_or(nt_dreject(sum->du, normal), zero);
        nt_store(job->tangents + 4 * corner, nt_narrow(tangent));
        job->tangents[4 * corner + 3] =
            nt_ddot(nt_dcross(normal, tangent), sum->dv) < 0 ? -1.0f : 1.0f;
    }
}

nt_status nt_average_tangents(const nt_mesh *given, float *tangents, nt_arena *scratch)
{
    nt_mesh mesh = *given;
    derivative_job job = {&mesh, NULL, NULL, NULL, tangents};
    NT_TRY(nt_mend_normals(&mesh, scratch));
    NT_TRY(sum_at_vertices(&job, scratch));
    nt_parallel_for(write_tangents, &job, mesh.corner_count, GRAIN);
    nt_repair_frames(&mesh, &(nt_frames){.tangents = tangents});
    return NT_OK;
}

/* Returns whether the segment counts. */
static bool segment_slope(const nt_polyline *line, size_t segment, size_t axis, double *slope)
{
    size_t a = line->segments[2 * segment], b = line->segments[2 * segment + 1];
    double rise =
        0.5 * line->points[b * line->width + axis] - 0.5 * line->points[a * line->width + axis];
    double run = 0.5 * line->parameters[b] - 0.5 * line->parameters[a]; /* halves cannot overflow */
    *slope = run != 0 ? nt_dclamp(rise / run, -FLT_MAX, FLT_MAX) : 0;
    return run != 0;
}

nt_status nt_polyline_derivatives(const nt_polyline *line, bool per_point, float *out,
                                  nt_arena *scratch)
{
    struct {
        double slope, segments;
    } *sums;
    size_t rows = per_point ? line->point_count : line->segment_count;
    NT_ALLOCATE(sums, rows, scratch);
    for (size_t axis = 0; axis < line->width; axis++) {
        memset(sums, 0, rows * sizeof *sums);
        for (size_t end = 0; end < 2 * line->segment_count; end++) {
            double slope;
            size_t row = per_point ? line->segments[end] : end / 2;
            sums[row].segments += segment_slope(line, end / 2, axis, &slope);
            sums[row].slope += slope;
        }
        for (size_t row = 0; row < rows; row++)
            out[row * line->width + axis] =
                saturate(sums[row].slope / nt_dmax(sums[row].segments, 1));
    }
    return NT_OK;
}
