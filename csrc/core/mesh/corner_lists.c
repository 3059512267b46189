/* A counting sort. Each worker takes one stretch of the corners and has counters of its own, so the
 * lists come out in order without any atomics. */
#include "mesh/corner_lists.h"

enum { GRAIN = 1 << 15, MAX_STRETCHES = 8 };

typedef struct sort_job {
    nt_vertices vertices;
    nt_cut cut;
    const uint8_t *triangle_flags;
    uint8_t skipped;
    size_t stretch;
    uint32_t *cursors[MAX_STRETCHES];
    uint32_t *corners;
} sort_job;

NT_INLINE bool is_listed(const sort_job *job, bool filtered, size_t corner)
{
    return !filtered || !(job->triangle_flags[corner / 3] & job->skipped);
}

/* Places are found in one loop and filled in another, so that no store waits for its address. */
NT_INLINE void visit(const sort_job *job, nt_range range, bool filtered, bool placing)
{
    uint32_t *cursors = job->cursors[range.begin / job->stretch], *corners = job->corners;
    uint32_t room[NT_CUT_SPAN], places[NT_CUT_SPAN];
    for (size_t first = range.begin; first < range.end; first += NT_CUT_SPAN) {
        size_t count = nt_min_size(NT_CUT_SPAN, range.end - first);
        const uint32_t *vertices =
            nt_span_values(&job->cut, job->vertices.of_corner, first, count, room);
        for (size_t i = 0; i < count; i++) {
            places[i] = cursors[vertices[i]];
            cursors[vertices[i]] = places[i] + is_listed(job, filtered, first + i);
            if (placing)
                NT_PREFETCH(corners + places[i] + 16);
        }
        for (size_t i = 0; placing && i < count; i++)
            if (is_listed(job, filtered, first + i))
                corners[places[i]] = (uint32_t)(first + i);
    }
}

static void count_corners(void *context, nt_range range)
{
    const sort_job *job = context;
    memset(job->cursors[range.begin / job->stretch], 0, job->vertices.count * sizeof(uint32_t));
    if (job->triangle_flags)
        visit(job, range, true, false);
    else
        visit(job, range, false, false);
}

static void place_corners(void *context, nt_range range)
{
    const sort_job *job = context;
    if (job->triangle_flags)
        visit(job, range, true, true);
    else
        visit(job, range, false, true);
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
        if (job->vertices.of_corner[nt_source(&job->cut, corners[i])] != vertex ||
            (i > 0 && corners[i - 1] >= corners[i]))
            return false;
    return true;
}

static nt_status sort_corners(sort_job job, size_t corner_count, nt_corner_lists *out,
                              nt_arena *scratch)
{
    nt_vertices vertices = job.vertices;
    size_t wanted = count_stretches(vertices.count, corner_count);
    job.stretch = (corner_count / wanted / NT_CUT_SPAN + 1) * NT_CUT_SPAN;
    size_t stretches = nt_max_size(1, (corner_count + job.stretch - 1) / job.stretch);
    NT_ALLOCATE(out->starts, vertices.count + 1, scratch);
    NT_ALLOCATE(out->corners, corner_count + 1, scratch);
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
    out->corners[total] = 0;
    NT_ASSERT(out->starts[vertices.count] == total &&
              (job.triangle_flags || total == corner_count));
    NT_ASSERT_EACH(vertex, vertices.count, is_own_and_rising(&job, out, vertex));

    for (size_t s = 0; s + 1 < stretches; s++)
        nt_free(scratch, job.cursors[s]);
    return NT_OK;
}

nt_status nt_list_corners(nt_vertices vertices, size_t corner_count, nt_corner_lists *out,
                          nt_arena *scratch)
{
    NT_ASSERT_EACH(corner, corner_count, vertices.of_corner[corner] < vertices.count);
    return sort_corners((sort_job){.vertices = vertices}, corner_count, out, scratch);
}

nt_status nt_list_cut_corners(nt_vertices vertices, const nt_cut *cut, const uint8_t *flags,
                              uint8_t skipped, nt_corner_lists *out, nt_arena *scratch)
{
    sort_job job = {.vertices = vertices, .cut = *cut, .triangle_flags = flags, .skipped = skipped};
    return sort_corners(job, 3 * cut->triangle_count, out, scratch);
}
