/* Sums are float64, so that a constant stays exactly constant under any number of taps. */
#include "math/block.h"
#include "texture/resample.h"

#define FLAT ((nt_vec3){0, 0, 1})

/* How far rounding alone can take a mean of unit vectors from length 1. */
#define LENGTH_NOISE 5e-7f

NT_INLINE void add_values(double *restrict sums, const void *restrict row, nt_storage storage,
                          size_t count, double weight)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += weight * nt_stored_value(row, storage, i);
}

NT_INLINE void add_normals(double *restrict sums, const float *row, int channels, size_t count,
                           double weight)
{
    nt_rows rows = {(const char *)row, channels * (ptrdiff_t)sizeof *row};
    for (size_t first = 0; first < count; first += NT_BLOCK) {
        size_t lanes = nt_min_size(NT_BLOCK, count - first);
        nt_lanes block[3];
        float units[3 * NT_BLOCK];
        nt_load_block(block, channels, rows, first, lanes);
        for (size_t lane = 0; lane < NT_BLOCK; lane++) {
            float x = block[0][lane], y = block[1][lane];
            float z = channels == 3 ? block[2][lane] : sqrtf(nt_max(1 - x * x - y * y, 0));
            nt_store(units + 3 * lane, nt_unit_or((nt_vec3){x, y, z}, FLAT));
        }
        add_values(sums + 3 * first, units, NT_STORED_F32, 3 * lanes, weight);
    }
}

static void add_source_row(const nt_resample_job *job, double *sums, int y, int z, double weight)
{
    const nt_texture *source = job->source;
    size_t width = (size_t)source->size[0], length = width * source->channels;
    if (y == NT_ON_BORDER || z == NT_ON_BORDER) {
        for (size_t x = 0; x < width; x++)
            add_values(sums + x * job->channels, job->options->wrapping.border, NT_STORED_F32,
                       job->channels, weight);
        return;
    }
    size_t row_index = (size_t)z * (size_t)source->size[1] + (size_t)y;
    const void *row = nt_stored_at(source->texels, source->storage, row_index * length);
    if (job->options->normals && source->channels == 2)
        add_normals(sums, row, 2, width, weight);
    else if (job->options->normals)
        add_normals(sums, row, 3, width, weight);
    else if (source->storage == NT_STORED_U8)
        add_values(sums, row, NT_STORED_U8, length, weight);
    else if (source->storage == NT_STORED_U16)
        add_values(sums, row, NT_STORED_U16, length, weight);
    else
        add_values(sums, row, NT_STORED_F32, length, weight);
}

static void sum_source_rows(const nt_resample_job *job, double *sums, size_t row)
{
    const nt_axis_filter *down = &job->axes[1], *deep = &job->axes[2];
    size_t height = (size_t)job->options->size[1], y = row % height, z = row / height;
    memset(sums, 0, (size_t)job->source->size[0] * job->channels * sizeof *sums);
    for (int k = deep->first[z]; k < deep->first[z + 1]; k++)
        for (int j = down->first[y]; j < down->first[y + 1]; j++)
            add_source_row(job, sums, down->taps[j].index, deep->taps[k].index,
                           down->taps[j].weight * deep->taps[k].weight);
}

/* Filters `group` adjacent channels, a constant up to 4, along the row. */
NT_INLINE void filter_row(const nt_resample_job *job, const double *sums, float *out, int group)
{
    const nt_axis_filter *across = &job->axes[0];
    ptrdiff_t step = (ptrdiff_t)job->channels;
    for (int x = 0; x < job->options->size[0]; x++, out += step) {
        double total[4] = {0};
        for (int i = across->first[x]; i < across->first[x + 1]; i++)
            for (int c = 0; c < group; c++)
                total[c] += across->taps[i].weight * sums[across->taps[i].index * step + c];
        for (int c = 0; c < group; c++)
            out[c] = (float)total[c];
    }
}

void NT_KERNEL(nt_resample_rows)(void *context, nt_range range)
{
    const nt_resample_job *job = context;
    size_t channels = job->channels;
    double *border = job->sums + range.worker * job->sums_step;
    double *sums = border + channels; /* so that index NT_ON_BORDER needs no branch */
    for (size_t c = 0; c < channels; c++)
        border[c] = job->options->wrapping.border[c];

    for (size_t row = range.begin; row < range.end; row++) {
        float *out = job->out + row * (size_t)job->options->size[0] * channels;
        sum_source_rows(job, sums, row);
        size_t c = 0;
        for (; c + 4 <= channels; c += 4)
            filter_row(job, sums + c, out + c, 4);
        if (channels - c == 3)
            filter_row(job, sums + c, out + c, 3);
        else if (channels - c == 2)
            filter_row(job, sums + c, out + c, 2);
        else if (channels - c == 1)
            filter_row(job, sums + c, out + c, 1);
    }
}

void NT_KERNEL(nt_renormalise_mean_range)(void *context, nt_range range)
{
    float *means = ((const nt_means_job *)context)->out;
    for (size_t i = range.begin; i < range.end; i++) {
        nt_vec3 mean = nt_load(means + 3 * i);
        float length = nt_length(mean);
        nt_store(means + 3 * i, nt_select(length < LENGTH_NOISE, FLAT, nt_scale(1 / length, mean)));
    }
}

/* Normals whose mean has length r have a variance of (1 - r) / r on each axis, and alpha squared
 * is twice a variance of slopes. */
void NT_KERNEL(nt_add_lost_roughness_range)(void *context, nt_range range)
{
    const nt_means_job *job = context;
    const float *restrict means = job->means;
    float *restrict roughness = job->out;
    for (size_t i = range.begin; i < range.end; i++) {
        float length = nt_max(nt_length(nt_load(means + 3 * i)), LENGTH_NOISE);
        float variance = 1 - length < LENGTH_NOISE ? 0 : (1 - length) / length;
        roughness[i] = sqrtf(sqrtf(nt_min(roughness[i] + 2 * variance, 1)));
    }
}
