/* Nearest texels come from the two-pass distance transform of Meijster, Roerdink and Hesselink, "A
 * General Algorithm for Computing Distance Transforms in Linear Time" (2000). */
#include "atlas/pad.h"

#include "math/vec3.h"
#include "runtime/parallel.h"

enum { TEXELS_PER_TASK = 16384, COLUMNS_PER_TASK = 256, OUT_OF_REACH = INT16_MIN };

/* The covered texel in `column` is the nearest for the texels of a row from `first` on. */
typedef struct claim {
    int32_t column, first;
} claim;

typedef struct pad_job {
    nt_atlas atlas, half;
    int64_t reach;
    bool unit;
    uint8_t *half_covered;
    int16_t *rises; /* rows to the nearest covered texel of the same column */
    claim *claims;  /* a row of them for each worker */
} pad_job;

static size_t row_grain(nt_atlas atlas)
{
    return TEXELS_PER_TASK / atlas.width + 1;
}

NT_INLINE float *texel(const nt_atlas *atlas, size_t x, size_t y)
{
    return atlas->texels + (y * atlas->width + x) * atlas->channels;
}

NT_INLINE void copy_texel(float *to, const float *from, size_t channels)
{
    if (channels == 3)
        nt_store(to, nt_load(from));
    else if (channels == 1)
        *to = *from;
    else
        memcpy(to, from, channels * sizeof *to);
}

/* With a constant `count` and `channels`, it has no loop. */
NT_INLINE void average(float *restrict mean, const float *const *texels, size_t count,
                       size_t channels, bool unit)
{
    float share = 1 / (float)count;
    for (size_t k = 0; k < channels; k++) {
        float sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += share * texels[i][k];
        mean[k] = sum;
    }
    if (channels == 3 && unit) {
        float length = nt_length(nt_load(mean));
        nt_store(mean, length > 1e-6f ? nt_scale(1 / length, nt_load(mean)) : nt_load(texels[0]));
    }
}

/* Each texel of the half-size image is the mean of the covered ones among its four. */
NT_INLINE void halve_row(pad_job job, size_t y, size_t channels)
{
    size_t width = job.atlas.width, rows = nt_min_size(2, job.atlas.height - 2 * y);
    for (size_t x = 0; x < job.half.width; x++) {
        const uint8_t *covered = job.atlas.covered + 2 * (y * width + x);
        const float *first = job.atlas.texels + 2 * (y * width + x) * channels;
        const float *below = first + (rows - 1) * width * channels;
        float *mean = texel(&job.half, x, y);
        size_t columns = nt_min_size(2, width - 2 * x), count = 0;
        if (rows + columns == 4 && covered[0] & covered[1] & covered[width] & covered[width + 1]) {
            const float *all[] = {first, first + channels, below, below + channels};
            average(mean, all, count = 4, channels, job.unit);
        } else {
            const float *found[4];
            for (size_t j = 0; j < rows; j++)
                for (size_t i = 0; i < columns; i++)
                    if (covered[j * width + i])
                        found[count++] = first + (j * width + i) * channels;
            if (count > 0)
                average(mean, found, count, channels, job.unit);
        }
        job.half_covered[y * job.half.width + x] = count > 0;
    }
}

static void halve_rows(void *context, nt_range range)
{
    const pad_job job = *(pad_job *)context;
    for (size_t y = range.begin; y < range.end; y++)
        if (job.atlas.channels == 3)
            halve_row(job, y, 3);
        else if (job.atlas.channels == 1)
            halve_row(job, y, 1);
        else
            halve_row(job, y, job.atlas.channels);
}

static void measure_columns(void *context, nt_range range)
{
    const pad_job *job = context;
    size_t width = job->atlas.width, height = job->atlas.height;
    int reach = (int)job->reach;
    for (size_t y = 0; y < height; y++) {
        const uint8_t *covered = job->atlas.covered + y * width;
        int16_t *rises = job->rises + y * width;
        for (size_t x = range.begin; x < range.end; x++) {
            int above = (y > 0 ? (rises - width)[x] : OUT_OF_REACH) - 1;
            rises[x] = (int16_t)(covered[x] ? 0 : above < -reach ? OUT_OF_REACH : above);
        }
    }
    for (size_t y = height - 1; y-- > 0;) {
        int16_t *rises = job->rises + y * width;
        for (size_t x = range.begin; x < range.end; x++) {
            int below = rises[x + width] + 1;
            bool nearer = (below > 0) & (below <= reach) & (below < -rises[x]);
            rises[x] = nearer ? (int16_t)below : rises[x];
        }
    }
}

NT_INLINE int64_t squared_distance(const int16_t *rises, int64_t column, int64_t x)
{
    return (x - column) * (x - column) + (int64_t)rises[column] * rises[column];
}

/* Shares a row out among the columns; a tie goes to the left. Returns the number of claims. */
static size_t claim_row(const int16_t *rises, int32_t width, claim *claims)
{
    size_t count = 0;
    for (int32_t column = 0; column < width; column++) {
        if (rises[column] == OUT_OF_REACH)
            continue;
        if (column > 0 && column < width - 1 &&
            (rises[column - 1] | rises[column] | rises[column + 1]) == 0)
            continue; /* between covered texels, it is the nearest to none but itself */
        while (count > 0 &&
               squared_distance(rises, column, claims[count - 1].first) <
                   squared_distance(rises, claims[count - 1].column, claims[count - 1].first))
            count--;
        int64_t first = 0;
        if (count > 0) {
            int32_t rival = claims[count - 1].column;
            int64_t lead = squared_distance(rises, column, 0) - squared_distance(rises, rival, 0);
            first = lead / (2 * (column - rival)) + 1;
        }
        if (first < width)
            claims[count++] = (claim){column, (int32_t)first};
    }
    return count;
}

static void fill_rows(void *context, nt_range range)
{
    const pad_job *job = context;
    const nt_atlas *atlas = &job->atlas;
    int32_t width = (int32_t)atlas->width;
    claim *claims = job->claims + range.worker * atlas->width;
    for (size_t y = range.begin; y < range.end; y++) {
        const int16_t *rises = job->rises + y * atlas->width;
        size_t count = claim_row(rises, width, claims), taken = 0;
        NT_ASSERT_EACH(i, count, i == 0 || claims[i - 1].first < claims[i].first);
        for (int32_t x = 0; x < width; x++) {
            if (rises[x] == 0)
                continue;
            while (taken < count && claims[taken].first <= x)
                taken++;
            const float *source = texel(&job->half, (size_t)x / 2, y / 2);
            if (taken > 0) {
                int32_t column = claims[taken - 1].column;
                if (squared_distance(rises, column, x) <= job->reach * job->reach)
                    source = texel(atlas, (size_t)column, (size_t)((int64_t)y + rises[column]));
            }
            copy_texel(texel(atlas, (size_t)x, y), source, atlas->channels);
        }
    }
}

static nt_status pad_half(pad_job *job, nt_arena *scratch)
{
    nt_atlas *half = &job->half;
    *half = job->atlas;
    half->width = (half->width + 1) / 2, half->height = (half->height + 1) / 2;
    NT_ALLOCATE(half->texels, half->width * half->height * half->channels, scratch);
    NT_ALLOCATE(job->half_covered, half->width * half->height, scratch);
    half->covered = job->half_covered;
    nt_parallel_for(halve_rows, job, half->height, row_grain(job->atlas));
    return nt_pad(*half, (size_t)job->reach, job->unit, scratch);
}

nt_status nt_pad(nt_atlas atlas, size_t reach, bool unit, nt_arena *scratch)
{
    size_t count = atlas.width * atlas.height, grain = row_grain(atlas);
    NT_ASSERT(!unit || atlas.channels == 3);
    NT_ASSERT_EACH(i, count, atlas.covered[i] <= 1);
    if (memchr(atlas.covered, 0, count) == NULL || memchr(atlas.covered, 1, count) == NULL)
        return NT_OK;
    pad_job job = {.atlas = atlas, .reach = (int64_t)nt_min_size(reach, INT16_MAX), .unit = unit};
    NT_TRY(pad_half(&job, scratch));

    size_t workers = nt_worker_count(atlas.height, grain);
    NT_ALLOCATE(job.rises, count, scratch);
    NT_ALLOCATE(job.claims, workers * atlas.width, scratch);
    nt_parallel_for(measure_columns, &job, atlas.width, COLUMNS_PER_TASK);
    /* Every rise leads to a covered texel, and a covered texel's leads to itself. */
    NT_ASSERT_EACH(i, count,
                   job.rises[i] == OUT_OF_REACH ||
                       atlas.covered[i + (size_t)job.rises[i] * atlas.width]);
    NT_ASSERT_EACH(i, count, (job.rises[i] == 0) == atlas.covered[i]);
    nt_run_workers(fill_rows, &job, atlas.height, grain, workers);
    nt_free(scratch, job.rises);
    nt_free(scratch, job.half.texels);
    return NT_OK;
}
