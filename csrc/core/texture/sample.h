/* Texture reads, as the OpenGL specification's "Texture Minification" and "Cube Map Texture
 * Selection" define them. */
#ifndef NT_SAMPLE_H
#define NT_SAMPLE_H

#include "math/block.h"
#include "runtime/arena.h"
#include "runtime/isa.h"
#include "texture/texture.h"

enum { NT_MAX_LEVELS = 16 }; /* from 32,768 texels down to 1 */

typedef enum nt_lookup {
    NT_LOOKUP_1D = 1,
    NT_LOOKUP_2D,
    NT_LOOKUP_3D,
    NT_LOOKUP_CUBE, /* by direction; the six faces are the texture's depth */
    NT_LOOKUP_LATLONG,
} nt_lookup;

typedef struct nt_sampler {
    nt_texture levels[NT_MAX_LEVELS]; /* alike in storage and channels */
    int level_count;
    nt_lookup lookup;
    nt_wrapping wrapping;
    bool linear, between_levels;
    bool v_up; /* v = 0 is the last row */
} nt_sampler;

/* `level` is 1 wide, and the others have a component for each axis of the lookup, or 3 for a
 * direction. With `level`, or with both derivatives, the read is from the mip chain. */
typedef struct nt_sample_points {
    nt_rows coordinates, level, ddx, ddy;
    size_t count;
} nt_sample_points;

/* out[count * channels] */
nt_status nt_sample(const nt_sampler *sampler, const nt_sample_points *points, float *out,
                    nt_arena *scratch);

typedef struct nt_sample_job {
    const nt_sampler *sampler;
    const nt_sample_points *points;
    float *coarser; /* for each worker, a block of samples from the second level */
    float *out;
} nt_sample_job;

NT_DECLARE_KERNEL(nt_sample_range);

#endif
