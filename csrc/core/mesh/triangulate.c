#include "mesh/triangulate.h"

#include "mesh/ear_clip.h"
#include "runtime/atomic.h"

enum { GRAIN = 4096 };

_Static_assert(2 * NT_MAX_FACE_SIZE < NT_STEP_BIAS, "a step between marks fits in 16 bits");

typedef struct polygon_room {
    nt_ear_clipper clipper;
    uint32_t *sources; /* [3 * (size - 2)] */
    bool *seen;        /* [size] */
} polygon_room;

typedef struct cut_job {
    const nt_mesh *mesh;
    nt_quad_rule rule;
    nt_piece *pieces;
    size_t largest_polygon; /* or 0; raised atomically */
    polygon_room *rooms;    /* one a worker */
} cut_job;

typedef struct expand_job {
    const nt_mesh *mesh;
    nt_cut cut;
    uint32_t *sources, *faces;
} expand_job;

/* The way that v runs makes no difference. */
NT_INLINE float uv_distance(const nt_mesh *mesh, size_t a, size_t b)
{
    const float *from = mesh->uvs.values + 2 * (size_t)mesh->uvs.indices[a];
    const float *to = mesh->uvs.values + 2 * (size_t)mesh->uvs.indices[b];
    float du = to[0] - from[0], dv = to[1] - from[1];
    return du * du + dv * dv;
}

NT_INLINE float space_distance(const nt_mesh *mesh, size_t a, size_t b)
{
    nt_vec3 diagonal = nt_sub(nt_position(mesh, b), nt_position(mesh, a));
    return nt_dot(diagonal, diagonal);
}

/* MikkTSpace takes the diagonal that is shorter in UV, then in space, then 0-2. */
NT_INLINE bool cuts_1_3(const nt_mesh *mesh, nt_quad_rule rule, size_t first)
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

static void cut_small_faces(void *context, nt_range range)
{
    cut_job *job = context;
    const nt_mesh mesh = *job->mesh;
    size_t largest = 0;
    for (size_t face = range.begin; face < range.end; face++) {
        uint32_t first = mesh.face_starts[face], size = mesh.face_starts[face + 1] - first;
        nt_piece *out = job->pieces + (first - 2 * face);
        if (size == 4)
            nt_cut_quad(out, first, cuts_1_3(&mesh, job->rule, first));
        else if (size == 3)
            *out = nt_piece_of(2 * first, 2 * first + 2, 2 * first + 4);
        else
            largest = nt_max_size(largest, size);
    }
    nt_atomic_max(&job->largest_polygon, largest);
}

static void cut_polygon(const nt_mesh *mesh, size_t face, polygon_room *room, nt_piece *out)
{
    size_t first = nt_face_start(mesh, face), size = nt_face_size(mesh, face);
    uint32_t *marks = room->sources;
    nt_clip_ears(&room->clipper, mesh, face, marks);
    memset(room->seen, 0, size * sizeof *room->seen);
    for (size_t i = 0; i < 3 * (size - 2); i++) {
        size_t offset = marks[i] - first;
        NT_ASSERT(offset < size);
        marks[i] = 2 * marks[i] + (room->seen[offset] ? NT_REPEAT : 0);
        room->seen[offset] = true;
    }
    for (size_t t = 0; t < size - 2; t++)
        out[t] = nt_piece_of(marks[3 * t], marks[3 * t + 1], marks[3 * t + 2]);
}

static void cut_polygon_range(void *context, nt_range range)
{
    const cut_job job = *(cut_job *)context;
    for (size_t face = range.begin; face < range.end; face++)
        if (nt_face_size(job.mesh, face) > 4)
            cut_polygon(job.mesh, face, &job.rooms[range.worker],
                        job.pieces + nt_first_triangle(job.mesh, face));
}

static nt_status cut_polygons(cut_job job, nt_arena *scratch)
{
    size_t largest = job.largest_polygon, workers = nt_worker_count(job.mesh->face_count, GRAIN);
    NT_ALLOCATE(job.rooms, workers, scratch);
    for (size_t worker = 0; worker < workers; worker++) {
        NT_TRY(nt_allocate_ear_clipper(&job.rooms[worker].clipper, largest, scratch));
        NT_ALLOCATE(job.rooms[worker].sources, 3 * (largest - 2), scratch);
        NT_ALLOCATE(job.rooms[worker].seen, largest, scratch);
    }
    nt_run_workers(cut_polygon_range, &job, job.mesh->face_count, GRAIN, workers);
    return NT_OK;
}

nt_status nt_cut_faces(const nt_mesh *mesh, nt_quad_rule rule, nt_cut *out, nt_arena *scratch)
{
    nt_assert_mesh(mesh);
    *out = (nt_cut){.triangle_count = nt_first_triangle(mesh, mesh->face_count)};
    if (mesh->face_starts == NULL)
        return NT_OK;

    NT_ALLOCATE(out->pieces, out->triangle_count, scratch);
    cut_job job = {mesh, rule, out->pieces, 0, NULL};
    nt_parallel_for(cut_small_faces, &job, mesh->face_count, 2 * GRAIN);
    out->has_polygons = job.largest_polygon > 0;
    return out->has_polygons ? cut_polygons(job, scratch) : NT_OK;
}

static void expand_faces(void *context, nt_range range)
{
    const expand_job job = *(expand_job *)context;
    for (size_t face = range.begin; face < range.end; face++) {
        size_t end = nt_first_triangle(job.mesh, face + 1);
        for (uint32_t t = (uint32_t)nt_first_triangle(job.mesh, face); t < end; t++) {
            for (uint32_t corner = 3 * t; corner < 3 * t + 3; corner++)
                job.sources[corner] = nt_source(&job.cut, corner);
            if (job.faces)
                job.faces[t] = (uint32_t)face;
        }
    }
}

nt_status nt_triangulate(const nt_mesh *mesh, nt_quad_rule rule, uint32_t *sources, uint32_t *faces,
                         nt_arena *scratch)
{
    expand_job job = {.mesh = mesh, .sources = sources, .faces = faces};
    NT_TRY(nt_cut_faces(mesh, rule, &job.cut, scratch));
    nt_parallel_for(expand_faces, &job, mesh->face_count, 4 * GRAIN);
    nt_free(scratch, job.cut.pieces);
    return NT_OK;
}
