#include "mesh/triangulate.h"

#include "mesh/ear_clip.h"

enum { GRAIN = 4096 };

/* Offsets within a span stay below this, which leaves the top bit for the mark. */
_Static_assert(2 * NT_MAX_FACE_SIZE + NT_CUT_SPAN < NT_CUT_REPEAT, "offsets fit in 15 bits");

typedef struct polygon_room {
    nt_ear_clipper clipper;
    uint32_t *sources; /* [3 * (size - 2)] */
    bool *seen;        /* [size] */
} polygon_room;

typedef struct cut_job {
    const nt_mesh *mesh;
    nt_quad_rule rule;
    nt_cut cut;
    polygon_room *rooms; /* one a worker */
} cut_job;

typedef struct expand_job {
    const nt_mesh *mesh;
    nt_cut cut;
    uint32_t *sources, *faces;
} expand_job;

NT_INLINE float uv_distance(const nt_mesh *mesh, size_t a, size_t b)
{
    nt_uv from = nt_corner_uv(mesh, a), to = nt_corner_uv(mesh, b);
    float du = to.u - from.u, dv = to.v - from.v;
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

/* The face's triangles, as offsets from its own first corner. */
static void cut_polygon(const nt_mesh *mesh, size_t face, polygon_room *room, uint16_t *out)
{
    size_t first = nt_face_start(mesh, face), size = nt_face_size(mesh, face);
    nt_clip_ears(&room->clipper, mesh, face, room->sources);
    memset(room->seen, 0, size * sizeof *room->seen);
    for (size_t i = 0; i < 3 * (size - 2); i++) {
        size_t offset = room->sources[i] - first;
        NT_ASSERT(offset < size);
        out[i] = (uint16_t)(offset | (room->seen[offset] ? NT_CUT_REPEAT : 0));
        room->seen[offset] = true;
    }
}

/* A span's base is the first corner of the face that the span starts in. */
static size_t base_before(const nt_mesh *mesh, size_t face)
{
    size_t span_start = nt_first_triangle(mesh, face) / NT_BLOCK * NT_BLOCK;
    while (nt_first_triangle(mesh, face) > span_start)
        face--;
    return nt_face_start(mesh, face);
}

/* Stores a face's triangles, given as offsets own[3 * count] from its first corner. */
NT_INLINE void place_triangles(const nt_cut *cut, size_t triangle, size_t count,
                               const uint16_t *own, size_t first, size_t *base)
{
    for (size_t end = triangle + count; triangle < end; triangle++, own += 3) {
        if (triangle % NT_BLOCK == 0)
            cut->bases[triangle / NT_BLOCK] = (uint32_t)(*base = first);
        for (size_t k = 0; k < 3; k++)
            cut->offsets[3 * triangle + k] = (uint16_t)(own[k] + first - *base);
    }
}

static void cut_faces(void *context, nt_range range)
{
    enum { R = NT_CUT_REPEAT };
    static const uint16_t whole[3] = {0, 1, 2};
    static const uint16_t halves[2][6] = {{0, 1, 2 | R, 0 | R, 2, 3}, {0, 1, 3 | R, 1 | R, 2, 3}};
    const cut_job job = *(cut_job *)context;
    const nt_mesh mesh = *job.mesh;
    size_t base = base_before(&mesh, range.begin);

    for (size_t face = range.begin; face < range.end; face++) {
        size_t first = nt_face_start(&mesh, face), size = nt_face_size(&mesh, face);
        size_t triangle = nt_first_triangle(&mesh, face);
        uint16_t *out = job.cut.offsets + 3 * triangle;
        if (size == 3) {
            place_triangles(&job.cut, triangle, 1, whole, first, &base);
        } else if (size == 4) {
            place_triangles(&job.cut, triangle, 2, halves[cuts_1_3(&mesh, job.rule, first)], first,
                            &base);
        } else {
            cut_polygon(&mesh, face, &job.rooms[range.worker], out);
            place_triangles(&job.cut, triangle, size - 2, out, first, &base);
        }
    }
}

static size_t largest_face(const nt_mesh *mesh)
{
    uint32_t largest = 3;
    for (size_t face = 0; face < mesh->face_count; face++) {
        uint32_t size = mesh->face_starts[face + 1] - mesh->face_starts[face];
        largest = size > largest ? size : largest;
    }
    return largest;
}

nt_status nt_cut_faces(const nt_mesh *mesh, nt_quad_rule rule, nt_cut *out, nt_arena *scratch)
{
    nt_assert_mesh(mesh);
    size_t triangles = nt_first_triangle(mesh, mesh->face_count);
    *out = (nt_cut){.triangle_count = triangles};
    if (mesh->face_starts == NULL)
        return NT_OK;

    size_t largest = largest_face(mesh), workers = nt_worker_count(mesh->face_count, GRAIN);
    out->has_polygons = largest > 4;
    NT_ALLOCATE(out->offsets, 3 * triangles, scratch);
    NT_ALLOCATE(out->bases, triangles / NT_BLOCK + 1, scratch);
    cut_job job = {mesh, rule, *out, NULL};
    NT_ALLOCATE(job.rooms, workers, scratch);
    for (size_t worker = 0; out->has_polygons && worker < workers; worker++) {
        NT_TRY(nt_allocate_ear_clipper(&job.rooms[worker].clipper, largest, scratch));
        NT_ALLOCATE(job.rooms[worker].sources, 3 * (largest - 2), scratch);
        NT_ALLOCATE(job.rooms[worker].seen, largest, scratch);
    }
    nt_run_workers(cut_faces, &job, mesh->face_count, GRAIN, workers);
    return NT_OK;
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
    nt_free(scratch, job.cut.offsets);
    return NT_OK;
}
