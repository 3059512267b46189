#include "mesh/triangulate.h"

#include "mesh/ear_clip.h"

enum { GRAIN = 4096 };

typedef struct cut_job {
    const nt_mesh *mesh;
    nt_quad_rule rule;
    uint32_t *corners, *faces;
    nt_ear_clipper *clippers; /* one a worker */
} cut_job;

static float uv_distance(const nt_mesh *mesh, size_t a, size_t b)
{
    nt_uv from = nt_corner_uv(mesh, a), to = nt_corner_uv(mesh, b);
    float du = to.u - from.u, dv = to.v - from.v;
    return du * du + dv * dv;
}

static float space_distance(const nt_mesh *mesh, size_t a, size_t b)
{
    nt_vec3 diagonal = nt_sub(nt_position(mesh, b), nt_position(mesh, a));
    return nt_dot(diagonal, diagonal);
}

/* MikkTSpace takes the diagonal that is shorter in UV, then in space, then 0-2. */
static bool cuts_1_3(const nt_mesh *mesh, nt_quad_rule rule, size_t first)
{
    if (rule == NT_QUADS_FIXED)
        return false;
    if (rule == NT_QUADS_MIKKTSPACE && mesh->uvs.values) {
        float even = uv_distance(mesh, first, first + 2);
        float odd = uv_distance(mesh, first + 1, first + 3);
        if (even != odd)
            return odd < even;
    }
    return space_distance(mesh, first + 1, first + 3) < space_distance(mesh, first, first + 2);
}

static void cut_faces(void *context, nt_range range)
{
    static const uint32_t halves[2][6] = {{0, 1, 2, 0, 2, 3}, {0, 1, 3, 1, 2, 3}};
    const cut_job *job = context;
    const nt_mesh *mesh = job->mesh;

    for (size_t face = range.begin; face < range.end; face++) {
        uint32_t first = (uint32_t)nt_face_start(mesh, face);
        size_t size = nt_face_size(mesh, face), triangle = nt_first_triangle(mesh, face);
        uint32_t *out = job->corners + 3 * triangle;
        if (size == 3) {
            for (uint32_t k = 0; k < 3; k++)
                out[k] = first + k;
        } else if (size == 4) {
            const uint32_t *pattern = halves[cuts_1_3(mesh, job->rule, first)];
            for (int k = 0; k < 6; k++)
                out[k] = first + pattern[k];
        } else {
            nt_clip_ears(&job->clippers[range.worker], mesh, face, out);
        }
        NT_ASSERT_EACH(k, 3 * (size - 2), out[k] >= first && out[k] < first + size);
        for (size_t piece = 0; piece + 2 < size; piece++)
            job->faces[triangle + piece] = (uint32_t)face;
    }
}

static size_t largest_face(const nt_mesh *mesh)
{
    size_t largest = 3;
    for (size_t face = 0; face < mesh->face_count; face++)
        largest = nt_max_size(largest, nt_face_size(mesh, face));
    return largest;
}

nt_status nt_triangulate(const nt_mesh *mesh, nt_quad_rule rule, uint32_t *corners, uint32_t *faces,
                         nt_arena *scratch)
{
    nt_assert_mesh(mesh);
    cut_job job = {mesh, rule, corners, faces, NULL};
    size_t largest = largest_face(mesh), workers = nt_worker_count(mesh->face_count, GRAIN);
    NT_ALLOCATE(job.clippers, workers, scratch);
    for (size_t worker = 0; largest > 4 && worker < workers; worker++)
        NT_TRY(nt_allocate_ear_clipper(&job.clippers[worker], largest, scratch));
    nt_run_workers(cut_faces, &job, mesh->face_count, GRAIN, workers);
    return NT_OK;
}
