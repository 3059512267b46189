/* Triangles are walked as spans, so time grows with spans plus fragments, however deep they pile.
 */
#include "atlas/raster.h"

#include <math.h>

#include "runtime/parallel.h"

enum { TEXELS_PER_TASK = 8192 };

typedef struct interval {
    size_t begin, end;
} interval;

typedef struct raster_job {
    nt_band band;
    uint32_t *depths;
    size_t *slots;   /* where each texel's next fragment goes */
    uint32_t *room;  /* how many more each texel takes */
    uint32_t *skips; /* from a full texel, how far it is at least to one with room */
    nt_fragments out;
} raster_job;

typedef void span_visitor(const raster_job *job, size_t triangle, size_t row, interval columns);

static size_t first_centre_from(double edge, interval within)
{
    if (edge <= (double)within.begin)
        return within.begin;
    return edge >= (double)within.end ? within.end : (size_t)ceil(edge);
}

static interval centres_between(double low, double high, interval within)
{
    return (interval){first_centre_from(low, within), first_centre_from(high, within)};
}

static double crossing(nt_point upper, nt_point lower, double y)
{
    return upper.x + (y - upper.y) * (lower.x - upper.x) / (lower.y - upper.y);
}

static void put_upper_first(nt_point *a, nt_point *b)
{
    if (b->y < a->y) {
        nt_point held = *a;
        *a = *b, *b = held;
    }
}

NT_INLINE void visit_spans(const raster_job *job, nt_range range, span_visitor *visit)
{
    const nt_band *band = &job->band;
    interval strip = {band->first_row + range.begin, band->first_row + range.end};
    for (size_t i = 0; i < band->triangle_count; i++) {
        const nt_point *corners = band->corners + 3 * i;
        nt_point top = corners[0], middle = corners[1], bottom = corners[2];
        put_upper_first(&top, &middle);
        put_upper_first(&middle, &bottom);
        put_upper_first(&top, &middle);
        interval rows = centres_between(top.y, bottom.y, strip);
        if (rows.begin == rows.end || nt_doubled_area(corners[0], corners[1], corners[2]) == 0)
            continue;
        for (size_t row = rows.begin; row < rows.end; row++) {
            double y = (double)row, a = crossing(top, bottom, y);
            double b = y < middle.y ? crossing(top, middle, y) : crossing(middle, bottom, y);
            interval columns =
                centres_between(a < b ? a : b, a < b ? b : a, (interval){0, band->width});
            if (columns.begin < columns.end)
                visit(job, i, row, columns);
        }
    }
}

static void run_rows(nt_task *task, raster_job *job)
{
    const uint32_t *triangles = job->band.triangles;
    NT_ASSERT_EACH(i, job->band.triangle_count, i == 0 || triangles[i - 1] < triangles[i]);
    nt_parallel_for(task, job, job->band.rows, TEXELS_PER_TASK / job->band.width + 1);
}

NT_INLINE void mark_ends(const raster_job *job, size_t triangle, size_t row, interval columns)
{
    uint32_t *changes = job->depths + (row - job->band.first_row) * job->band.width;
    (void)triangle;
    changes[columns.begin]++;
    if (columns.end < job->band.width)
        changes[columns.end]--;
}

static void count_rows(void *context, nt_range range)
{
    const raster_job *job = context;
    size_t width = job->band.width;
    memset(job->depths + range.begin * width, 0,
           (range.end - range.begin) * width * sizeof *job->depths);
    visit_spans(job, range, mark_ends);
    for (size_t row = range.begin; row < range.end; row++) {
        uint32_t *depths = job->depths + row * width, depth = 0;
        for (size_t x = 0; x < width; x++)
            depths[x] = depth += depths[x];
        NT_ASSERT_EACH(x, width,
                       depths[x] <= job->band.triangle_count); /* no end without a start */
    }
}

void nt_count_layers(nt_band band, uint32_t *depths)
{
    run_rows(count_rows, &(raster_job){.band = band, .depths = depths});
}

/* The first texel from `x` that has room, or the row's end. The next search gets there at once. */
NT_INLINE size_t skip_full(uint32_t *skips, size_t x, size_t width)
{
    size_t found = x;
    while (found < width && skips[found] != 0)
        found += skips[found];
    for (size_t next; x < found; x = next) {
        next = x + skips[x];
        skips[x] = (uint32_t)(found - x);
    }
    return found;
}

NT_INLINE void add_fragments(const raster_job *job, size_t triangle, size_t row, interval columns)
{
    size_t width = job->band.width, start = (row - job->band.first_row) * width;
    uint32_t *skips = job->skips + start;
    const nt_point *corner = job->band.corners + 3 * triangle;
    double scale = 1 / nt_doubled_area(corner[0], corner[1], corner[2]);
    for (size_t x = columns.begin; (x = skip_full(skips, x, width)) < columns.end; x++) {
        nt_point centre = {(double)x, (double)row};
        NT_ASSERT(job->room[start + x] > 0);
        size_t slot = job->slots[start + x]++;
        nt_write_weights(job->out.weights + 3 * slot, corner, centre, scale);
        job->out.texels[slot] = (int64_t)(row * width + x);
        job->out.triangles[slot] = job->band.triangles[triangle];
        skips[x] = --job->room[start + x] == 0;
    }
}

static void list_rows(void *context, nt_range range)
{
    visit_spans(context, range, add_fragments);
}

nt_status nt_list_fragments(nt_band band, const uint32_t *counts, nt_fragments out,
                            nt_arena *scratch)
{
    raster_job job = {.band = band, .out = out};
    size_t texels = band.rows * band.width;
    NT_ALLOCATE(job.slots, texels, scratch);
    NT_ALLOCATE(job.room, texels, scratch);
    NT_ALLOCATE(job.skips, texels, scratch);
    for (size_t i = 0, slot = 0; i < texels; slot += counts[i++]) {
        job.slots[i] = slot;
        job.room[i] = counts[i];
        job.skips[i] = counts[i] == 0;
    }
    run_rows(list_rows, &job);
    NT_ASSERT_EACH(i, texels, job.room[i] == 0); /* so every fragment was written */
    return NT_OK;
}
