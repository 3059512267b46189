#include "texture/resample.h"

enum { GRAIN = 1 << 16, DOUBLES_PER_CACHE_LINE = NT_CACHE_LINE / sizeof(double) };

static int wrap_index(int index, int size, nt_wrap mode)
{
    if (index >= 0 && index < size)
        return index;
    int in_pair = (index % (2 * size) + 2 * size) % (2 * size);
    switch (mode) {
    case NT_WRAP_REPEAT:
        return in_pair % size;
    case NT_WRAP_MIRROR:
        return in_pair < size ? in_pair : 2 * size - 1 - in_pair;
    case NT_WRAP_EDGE:
        return index < 0 ? 0 : size - 1;
    default: /* GL_CLAMP is the same, since every centre lies inside the texture */
        return NT_ON_BORDER;
    }
}

/* A filter as a function of the distance between two centres: it falls to 0 at `reach`, and is
 * cut off at `plateau`. Lengths are in units that make a source texel 2 * `to` long and an output
 * texel 2 * `from`, so all of them are whole and every weight is exact. */
typedef struct trapezoid {
    int64_t reach, plateau;
} trapezoid;

static trapezoid filter_shape(nt_resample_filter filter, int64_t from, int64_t to)
{
    if (filter == NT_FILTER_AREA && to < from)
        return (trapezoid){from + to, 2 * to}; /* the overlap of the two texels */
    int64_t wider = 2 * (from > to ? from : to);
    return (trapezoid){wider, wider};
}

/* Writes the taps of the output texel centred at `centre`, and returns how many there are. */
static int list_taps(nt_tap *taps, trapezoid shape, int64_t centre, int from, int64_t to,
                     nt_wrap mode)
{
    int count = 0;
    double total = 0;
    for (int64_t i = (centre - shape.reach) / (2 * to) - 1;; i++) {
        int64_t offset = (2 * i + 1) * to - centre;
        if (offset >= shape.reach)
            break;
        int64_t height = shape.reach - (offset < 0 ? -offset : offset);
        if (height > 0) {
            double weight = (double)(height < shape.plateau ? height : shape.plateau);
            taps[count++] = (nt_tap){weight, wrap_index((int)i, from, mode)};
            total += weight;
        }
    }
    for (int k = 0; k < count; k++)
        taps[k].weight /= total;
    return count;
}

static nt_status plan_axis(nt_axis_filter *axis, int from, int to, nt_resample_filter filter,
                           nt_wrap mode, nt_arena *scratch)
{
    trapezoid shape = filter_shape(filter, from, to);
    NT_ALLOCATE(axis->taps, (size_t)(shape.reach + to), scratch); /* reach / to + 1 a texel */
    NT_ALLOCATE(axis->first, (size_t)to + 1, scratch);
    int count = axis->first[0] = 0;
    for (int i = 0; i < to; i++) {
        count += list_taps(axis->taps + count, shape, (2 * (int64_t)i + 1) * from, from, to, mode);
        axis->first[i + 1] = count;
        NT_ASSERT(count > axis->first[i] && count <= shape.reach + to);
    }
    NT_ASSERT_EACH(k, (size_t)count,
                   axis->taps[k].weight > 0 && axis->taps[k].index >= NT_ON_BORDER &&
                       axis->taps[k].index < from);
    return NT_OK;
}

nt_status nt_resample(const nt_texture *source, const nt_resample_options *options, float *out,
                      nt_arena *scratch)
{
    NT_ASSERT(!options->normals || (source->storage == NT_STORED_F32 &&
                                    (source->channels == 2 || source->channels == 3)));
    nt_resample_job job = {.source = source, .options = options, .out = out};
    job.channels = options->normals ? 3 : source->channels;
    size_t work_per_row = job.channels;
    for (int k = 0; k < 3; k++) {
        int from = source->size[k], to = options->size[k];
        NT_TRY(
            plan_axis(&job.axes[k], from, to, options->filter, options->wrapping.mode[k], scratch));
        work_per_row *= (size_t)job.axes[k].first[k == 0 ? to : 1];
    }

    size_t rows = (size_t)options->size[1] * (size_t)options->size[2];
    size_t grain = nt_max_size(1, GRAIN / work_per_row), workers = nt_worker_count(rows, grain);
    size_t row_length = ((size_t)source->size[0] + 1) * job.channels;
    job.sums_step = row_length + DOUBLES_PER_CACHE_LINE;
    NT_ALLOCATE(job.sums, workers * job.sums_step, scratch);
    nt_run_workers(NT_DISPATCH(nt_resample_rows), &job, rows, grain, workers);
    return NT_OK;
}

void nt_renormalise_means(float *means, size_t count)
{
    nt_means_job job = {means, means};
    nt_parallel_for(NT_DISPATCH(nt_renormalise_mean_range), &job, count, GRAIN);
}

void nt_add_lost_roughness(const float *means, float *roughness, size_t count)
{
    nt_means_job job = {means, roughness};
    nt_parallel_for(NT_DISPATCH(nt_add_lost_roughness_range), &job, count, GRAIN);
}
