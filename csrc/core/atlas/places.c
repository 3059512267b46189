#include "atlas/places.h"

#include "runtime/parallel.h"

enum { GRAIN = 1 << 14 };

typedef struct interpolation {
    nt_places places;
    size_t channels;
    float *out;
} interpolation;

NT_INLINE void interpolate_channels(interpolation job, size_t channels, nt_range range)
{
    for (size_t i = range.begin; i < range.end; i++)
        nt_values_at(&job.places, i, channels, job.out + i * channels);
}

/* The usual widths are constants, so that their loops unroll. */
static void interpolate_range(void *context, nt_range range)
{
    const interpolation *job = context;
    if (job->channels == 2)
        interpolate_channels(*job, 2, range);
    else if (job->channels == 3)
        interpolate_channels(*job, 3, range);
    else
        interpolate_channels(*job, job->channels, range);
}

void nt_interpolate_places(nt_places places, size_t channels, float *out, size_t count)
{
    interpolation job = {places, channels, out};
    nt_parallel_for(interpolate_range, &job, count, GRAIN);
}
