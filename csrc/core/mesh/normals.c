#include "mesh/normals.h"

#include "mesh/repair.h"
#include "mesh/ring.h"

enum { GRAIN = 2048 };

static const nt_vec3 ZERO = {0, 0, 0}, UP = {0, 0, 1};

/* A sum this much shorter than its weights is the noise left by faces back to back. */
static const double CANCELLED = 1e-5;

typedef struct smooth_job {
    nt_face_job measured;
    const nt_normal_options *options;
    nt_vertices vertices;
    nt_corner_lists lists;
    nt_ring *rings;       /* one a worker, when there can be hard edges */
    const uint32_t *rows; /* [corner_count]: where in `out` each normal goes; NULL for in order */
    float *out;
} smooth_job;

typedef struct weighted_sum {
    nt_dvec3 direction;
    double weight;
} weighted_sum;

NT_INLINE uint32_t face_of(const smooth_job *job, uint32_t corner)
{
    return job->measured.faces ? job->measured.faces[corner] : corner / 3;
}

NT_INLINE nt_vec3 face_normal(const smooth_job *job, uint32_t corner)
{
    return job->measured.normals[face_of(job, corner)];
}

NT_INLINE void add_corner(weighted_sum *sum, const smooth_job *job, uint32_t corner)
{
    /* The arc cosine of a sliver's corner rounds to 0, and it may be the vertex's only face. */
    double weight = job->measured.angles  ? nt_max(job->measured.angles[corner], 1e-6f)
                    : job->measured.areas ? job->measured.areas[face_of(job, corner)]
                                          : 1;
    sum->direction = nt_dadd(sum->direction, nt_dscale(weight, nt_widen(face_normal(job, corner))));
    sum->weight += weight;
}

NT_INLINE nt_vec3 mean_direction(weighted_sum sum)
{
    double length = nt_dlength(sum.direction);
    return length > CANCELLED * sum.weight ? nt_narrow(nt_dscale(1 / length, sum.direction)) : ZERO;
}

NT_INLINE void write_normal(const smooth_job *job, uint32_t corner, nt_vec3 normal)
{
    if (nt_equal(normal, ZERO) && nt_equal(normal = face_normal(job, corner), ZERO))
        normal = UP;
    size_t row = job->rows ? job->rows[corner] : corner;
    NT_ASSERT(nt_is_nearly_unit(normal));
    nt_store(job->out + 3 * row, normal);
}

NT_INLINE void smooth_vertex(const smooth_job *job, const uint32_t *corners, size_t count)
{
    weighted_sum sum = {{0, 0, 0}, 0};
    for (size_t i = 0; i < count; i++)
        add_corner(&sum, job, corners[i]);
    nt_vec3 normal = mean_direction(sum);
    for (size_t i = count; i-- > 0;) /* so that where faces cancel, a vertex keeps its first's */
        write_normal(job, corners[i], normal);
}

static bool is_soft(const smooth_job *job, uint32_t a, uint32_t b)
{
    const uint32_t *groups = job->options->groups;
    uint32_t first = face_of(job, a), second = face_of(job, b);
    if (groups && (groups[first] != groups[second] || groups[first] == 0))
        return false;
    return nt_dot(face_normal(job, a), face_normal(job, b)) >= job->options->crease_cosine;
}

static uint32_t adjacent_vertex(const smooth_job *job, uint32_t corner, bool forward)
{
    const uint32_t *vertices = job->vertices.of_corner;
    size_t face = face_of(job, corner), first = nt_face_start(job->measured.mesh, face);
    size_t last = nt_face_start(job->measured.mesh, face + 1) - 1;
    return vertices[forward          ? corner < last ? corner + 1 : first
                    : corner > first ? corner - 1
                                     : last];
}

/* Links the corners across soft edges. A face without area has none. */
static void link_soft_edges(const smooth_job *job, const nt_ring *ring, const uint32_t *corners,
                            size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool has_area = !nt_equal(face_normal(job, corners[i]), ZERO);
        ring->next[i] = has_area ? adjacent_vertex(job, corners[i], true) : NT_NONE;
        ring->previous[i] = has_area ? adjacent_vertex(job, corners[i], false) : NT_NONE;
    }
    nt_link_ring(ring, count);
    for (size_t i = 0; i < count; i++)
        if (ring->after[i] != NT_NONE && !is_soft(job, corners[i], corners[ring->after[i]])) {
            ring->before[ring->after[i]] = NT_NONE;
            ring->after[i] = NT_NONE;
        }
}

/* Each run of faces between hard edges is smoothed as a vertex of its own. */
static void crease_vertex(const smooth_job *job, const nt_ring *ring, const uint32_t *corners,
                          size_t count)
{
    link_soft_edges(job, ring, corners, count);
    uint32_t *run = ring->queue, *taken = ring->next;
    memset(taken, 0, count * sizeof *taken);
    for (uint32_t start = 0; start < count; start++) {
        size_t size = 0;
        for (uint32_t i = start; i != NT_NONE && !taken[i]; i = ring->after[i])
            taken[i] = true, run[size++] = corners[i];
        for (uint32_t i = ring->before[start]; i != NT_NONE && !taken[i]; i = ring->before[i])
            taken[i] = true, run[size++] = corners[i];
        smooth_vertex(job, run, size);
    }
    NT_ASSERT_EACH(i, count, taken[i]);
}

static void smooth_vertices(void *context, nt_range range)
{
    const smooth_job *job = context;
    for (size_t vertex = range.begin; vertex < range.end; vertex++) {
        const uint32_t *corners = nt_corners_of(&job->lists, vertex);
        if (job->rings)
            crease_vertex(job, &job->rings[range.worker], corners, nt_valence(&job->lists, vertex));
        else
            smooth_vertex(job, corners, nt_valence(&job->lists, vertex));
    }
}

static nt_status measure_faces(nt_face_job *job, nt_weights weights, nt_arena *scratch)
{
    const nt_mesh *mesh = job->mesh;
    NT_ALLOCATE(job->normals, mesh->face_count, scratch);
    if (weights == NT_BY_ANGLE)
        NT_ALLOCATE(job->angles, mesh->corner_count, scratch);
    if (weights == NT_BY_AREA)
        NT_ALLOCATE(job->areas, mesh->face_count, scratch);
    if (mesh->face_starts)
        NT_ALLOCATE(job->faces, mesh->corner_count, scratch);
    nt_parallel_for(NT_DISPATCH(nt_measure_faces), job, mesh->face_count, GRAIN);
    NT_ASSERT_EACH(face, mesh->face_count,
                   nt_is_nearly_unit(job->normals[face]) || nt_equal(job->normals[face], ZERO));
    return NT_OK;
}

static nt_status allocate_rings(smooth_job *job, size_t workers, nt_arena *scratch)
{
    size_t largest = 0;
    for (size_t vertex = 0; vertex < job->vertices.count; vertex++)
        largest = nt_max_size(largest, nt_valence(&job->lists, vertex));
    NT_ALLOCATE(job->rings, workers, scratch);
    for (size_t worker = 0; worker < workers; worker++)
        NT_TRY(nt_allocate_ring(&job->rings[worker], largest, scratch));
    return NT_OK;
}

static void write_face_normals(const nt_mesh *mesh, float *out)
{
    nt_face_job job = {.mesh = mesh, .normals = (nt_vec3 *)out};
    nt_parallel_for(NT_DISPATCH(nt_measure_faces), &job, mesh->face_count, GRAIN);
    for (size_t face = 0; face < mesh->face_count; face++)
        if (nt_equal(job.normals[face], ZERO))
            job.normals[face] = UP;
}

/* For the rows that no face uses. */
static void point_up(void *out, nt_range range)
{
    for (size_t row = range.begin; row < range.end; row++)
        nt_store((float *)out + 3 * row, UP);
}

nt_status nt_smooth_normals(nt_mesh *mesh, const nt_smoothing *smoothing, nt_arena *scratch)
{
    smooth_job job = {
        .measured = {.mesh = mesh}, .lists = smoothing->lists, .rows = smoothing->rows.indices};
    NT_ALLOCATE(job.out, 3 * smoothing->rows.count, scratch);
    nt_parallel_for(point_up, job.out, smoothing->rows.count, 16 * GRAIN);
    NT_TRY(measure_faces(&job.measured, NT_BY_ANGLE, scratch));
    nt_parallel_for(smooth_vertices, &job, smoothing->count, GRAIN);
    nt_free(scratch, job.measured.normals);
    nt_free(scratch, job.measured.angles);
    nt_free(scratch, job.measured.faces);
    mesh->normals = (nt_attribute){job.out, job.rows, smoothing->rows.count};
    return NT_OK;
}

nt_status nt_normals(const nt_mesh *mesh, const nt_normal_options *options, float *out,
                     nt_arena *scratch)
{
    nt_assert_mesh(mesh);
    if (options->domain == NT_PER_FACE) {
        write_face_normals(mesh, out);
        return NT_OK;
    }
    nt_mesh shape = *mesh;
    shape.normals.values = shape.uvs.values = NULL;
    smooth_job job = {.measured = {.mesh = &shape}, .options = options, .out = out};
    job.vertices = (nt_vertices){shape.positions.indices, shape.positions.count};

    if (options->domain == NT_PER_VERTEX) {
        job.rows = shape.positions.indices;
        nt_parallel_for(point_up, out, shape.positions.count, 16 * GRAIN);
    }
    if (shape.face_count == 0)
        return NT_OK;
    if (options->weld)
        NT_TRY(nt_weld(&shape, &job.vertices, scratch));
    NT_TRY(nt_list_corners(job.vertices, shape.corner_count, &job.lists, scratch));
    NT_TRY(measure_faces(&job.measured, options->weights, scratch));

    size_t workers = nt_worker_count(job.vertices.count, GRAIN);
    if (options->groups || options->crease_cosine > -1)
        NT_TRY(allocate_rings(&job, workers, scratch));
    nt_run_workers(smooth_vertices, &job, job.vertices.count, GRAIN, workers);
    return NT_OK;
}
