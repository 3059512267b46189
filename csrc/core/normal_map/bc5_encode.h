/* A BC5 encoder that minimises the summed angle between each normal and its decoded self. */
#ifndef NT_BC5_ENCODE_H
#define NT_BC5_ENCODE_H

#include "runtime/isa.h"

typedef struct nt_bc5_job {
    const float *normals; /* [height * width * 3], of any length */
    size_t width, height;
    bool is_signed, green_down;
    uint8_t *blocks; /* [ceil(height / 4) * ceil(width / 4) * 16] */
    bool fast;       /* fit the endpoints instead of searching for them */
    size_t first_bad;
} nt_bc5_job;

/* Returns the first texel that is zero, not finite or below the horizon, or NT_NOWHERE. */
size_t nt_encode_bc5(nt_bc5_job job);

NT_DECLARE_KERNEL(nt_encode_bc5_blocks);
NT_DECLARE_KERNEL(nt_encode_bc5_blocks_fast);

#endif
