/* The one resampler, behind resizing and every kind of mip chain. It is separable: an output row
 * is a weighted sum of source rows, then filtered along its length, so scratch is a row a thread.
 */
#ifndef NT_RESAMPLE_H
#define NT_RESAMPLE_H

#include "runtime/arena.h"
#include "runtime/isa.h"
#include "texture/texture.h"

typedef enum nt_resample_filter { NT_FILTER_AREA, NT_FILTER_TENT } nt_resample_filter;

typedef struct nt_resample_options {
    int size[3];
    nt_resample_filter filter;
    nt_wrapping wrapping;
    /* The source is float32 normals, xy or xyz. Each is made a unit vector as it is read, and the
     * result has three channels: their mean, which is not renormalised. */
    bool normals;
} nt_resample_options;

/* out[size[2] * size[1] * size[0] * the result's channels] */
nt_status nt_resample(const nt_texture *source, const nt_resample_options *options, float *out,
                      nt_arena *scratch);

/* Makes means[3 * count] unit length, in place. Where the normals cancelled, the result is +Z. */
void nt_renormalise_means(float *means, size_t count);

/* Turns roughness[count] from a mean of alpha squared into perceptual roughness, widened by the
 * spread of the normals behind means[3 * count] (Toksvig, "Mipmapping Normal Maps"). */
void nt_add_lost_roughness(const float *means, float *roughness, size_t count);

typedef struct nt_tap {
    double weight;
    int index; /* or NT_ON_BORDER */
} nt_tap;

/* Output texel i sums taps[first[i]] up to taps[first[i + 1]]. None has weight 0, so a NaN reaches
 * only the texels that it is part of. */
typedef struct nt_axis_filter {
    nt_tap *taps;
    int *first; /* [output texels + 1] */
} nt_axis_filter;

typedef struct nt_resample_job {
    const nt_texture *source;
    const nt_resample_options *options;
    nt_axis_filter axes[3];
    size_t channels;  /* of the result */
    double *sums;     /* for each worker, a border texel and then a source row */
    size_t sums_step; /* between workers */
    float *out;
} nt_resample_job;

typedef struct nt_means_job {
    const float *means;
    float *out;
} nt_means_job;

NT_DECLARE_KERNEL(nt_resample_rows);
NT_DECLARE_KERNEL(nt_renormalise_mean_range);
NT_DECLARE_KERNEL(nt_add_lost_roughness_range);

#endif
