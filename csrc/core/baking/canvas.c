#include "baking/canvas.h"

#include "baking/vectors.h"
#include "runtime/parallel.h"

enum { GRAIN = 16384 };

typedef struct sample_job {
    nt_map_sums map;
    const int64_t *texels;
    const float *values;
} sample_job;

typedef struct average_job {
    nt_map_sums map;
    const uint16_t *counts;
    const float *background;
} average_job;

NT_INLINE void lay_channels(const sample_job *job, nt_range range, size_t channels, bool adds)
{
    for (size_t i = range.begin; i < range.end; i++) {
        NT_ASSERT((size_t)job->texels[i] < job->map.texel_count);
        float *texel = job->map.texels + channels * (size_t)job->texels[i], direction[3];
        const float *value = job->values + channels * i;
        if (channels == 3 && job->map.unit) {
            nt_store(direction, nt_unit_or_up(nt_load(value)));
            value = direction;
        }
        for (size_t k = 0; k < channels; k++)
            texel[k] = (adds ? texel[k] : 0) + value[k];
    }
}

/* The usual widths are constants, so that their loops unroll. */
NT_INLINE void lay_samples(const sample_job *job, nt_range range, bool adds)
{
    if (job->map.channels == 1)
        lay_channels(job, range, 1, adds);
    else if (job->map.channels == 3)
        lay_channels(job, range, 3, adds);
    else if (job->map.channels == 4)
        lay_channels(job, range, 4, adds);
    else
        lay_channels(job, range, job->map.channels, adds);
}

void nt_add_samples(nt_map_sums map, const int64_t *texels, const float *values, size_t count)
{
    lay_samples(&(sample_job){map, texels, values}, (nt_range){0, count, 0}, true);
}

static void put_range(void *context, nt_range range)
{
    lay_samples(context, range, false);
}

void nt_put_samples(nt_map_sums map, const int64_t *texels, const float *values, size_t count)
{
    nt_parallel_for(put_range, &(sample_job){map, texels, values}, count, GRAIN);
}

void nt_count_samples(uint16_t *counts, const int64_t *texels, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        NT_ASSERT(counts[texels[i]] < UINT16_MAX);
        counts[texels[i]]++;
    }
}

static void average_range(void *context, nt_range range)
{
    const average_job *job = context;
    size_t channels = job->map.channels;
    for (size_t i = range.begin; i < range.end; i++) {
        uint16_t count = job->counts[i];
        if (count == 1)
            continue;
        float *texel = job->map.texels + channels * i;
        if (count > 1 && job->map.unit)
            nt_store(texel, nt_unit_or_up(nt_load(texel)));
        else
            for (size_t k = 0; k < channels; k++)
                texel[k] = count == 0 ? job->background[k] : texel[k] / count;
    }
}

void nt_average_samples(nt_map_sums map, const uint16_t *counts, const float *background)
{
    NT_ASSERT(!map.unit || map.channels == 3);
    average_job job = {map, counts, background};
    nt_parallel_for(average_range, &job, map.texel_count, 2 * GRAIN);
}
