/* A counting sort. Each worker takes one stretch of the corners and has counters of its own, so the
 * lists come out in order without any atomics. */
#include "mesh/corner_lists.h"

enum { GRAIN = 1 << 15, MAX_STRETCHES = 8, BATCH = 256 };

typedef struct sort_job {
    nt_vertices vertices;
    size_t stretch;
    uint32_t *cursors[MAX_STRETCHES];
    uint32_t *corners;
} sort_job;

static void count_corners(void *context, nt_range range)
{
    const sort_job *job = context;
    uint32_t *counts = job->cursors[range.begin / job->stretch];
    memset(counts, 0, job->vertices.count * sizeof *counts);
    for (size_t corner = range.begin; corner < range.end; corner++)
        counts[job->vertices.of_corner[corner]]++;
}

/* Places are found in one loop and filled in another, so that no store waits for its address. */
static void place_corners(void *context, nt_range range)
{
    const sort_job job = *(sort_job *)context;
    uint32_t *cursors = job.cursors[range.begin / job.stretch], places[BATCH];
    for (size_t first = range.begin; first < range.end; first += BATCH) {
        size_t count = nt_min_size(BATCH, range.end - first);
        for (size_t i = 0; i < count; i++) {
            places[i] = cursors[job.vertices.of_corner[first + i]]++;
            NT_PREFETCH(job.corners + places[i] + 16);
        }
        for (size_t i = 0; i < count; i++)
            job.corners[places[i]] = (uint32_t)(first + i);
    }
}

NT_INLINE uint32_t counts_to_offsets(const sort_job *job, size_t stretches)
{
    uint32_t total = 0;
    for (size_t vertex = 0; vertex < job->vertices.count; vertex++)
        for (size_t s = 0; s < stretches; s++) {
            uint32_t count = job->cursors[s][vertex];
            job->cursors[s][vertex] = total;
            total += count;
        }
    return total;
}

/* As many as there are workers, while the counters take no more room than the lists. */
static size_t count_stretches(size_t vertex_count, size_t corner_count)
{
    size_t affordable = nt_min_size(MAX_STRETCHES, corner_count / nt_max_size(vertex_count, 1));
    return nt_max_size(1, nt_min_size(affordable, nt_worker_count(corner_count, GRAIN)));
}

static bool is_own_and_rising(const sort_job *job, const nt_corner_lists *lists, size_t vertex)
{
    const uint32_t *corners = nt_corners_of(lists, vertex);
    for (size_t i = 0; i < nt_valence(lists, vertex); i++)
        if (job->vertices.of_corner[corners[i]] != vertex ||
            (i > 0 && corners[i - 1] >= corners[i]))
            return false;
    return true;
}

nt_status nt_list_corners(nt_vertices vertices, size_t corner_count, nt_corner_lists *out,
                          nt_arena *scratch)
{
    NT_ASSERT_EACH(corner, corner_count, vertices.of_corner[corner] < vertices.count);
    sort_job job = {.vertices = vertices};
    job.stretch = corner_count / count_stretches(vertices.count, corner_count) + 1;
    size_t stretches = nt_max_size(1, (corner_count + job.stretch - 1) / job.stretch);
    NT_ALLOCATE(out->starts, vertices.count + 1, scratch);
    NT_ALLOCATE(out->corners, corner_count, scratch);
    for (size_t s = 0; s + 1 < stretches; s++)
        NT_ALLOCATE(job.cursors[s], vertices.count, scratch);

    /* The last stretch's cursor stops where the next vertex starts. */
    out->starts[0] = 0;
    job.cursors[stretches - 1] = out->starts + 1;
    job.corners = out->corners;

    nt_run_workers(count_corners, &job, corner_count, job.stretch, stretches);
    uint32_t total = stretches == 1   ? counts_to_offsets(&job, 1)
                     : stretches == 2 ? counts_to_offsets(&job, 2)
                                      : counts_to_offsets(&job, stretches);
    nt_run_workers(place_corners, &job, corner_count, job.stretch, stretches);
    NT_ASSERT(out->starts[vertices.count] == total && total == corner_count);
    NT_ASSERT_EACH(vertex, vertices.count, is_own_and_rising(&job, out, vertex));

    for (size_t s = 0; s + 1 < stretches; s++)
        nt_free(scratch, job.cursors[s]);
    return NT_OK;
}
