/* Central differences of a height image, as slopes or as the normals of a raised plane. */
#ifndef NT_HEIGHT_H
#define NT_HEIGHT_H

#include "runtime/isa.h"

typedef struct nt_height_job {
    const void *texels; /* [height * width * texel_bytes] */
    size_t texel_bytes; /* 1 and 2 are unsigned integers, 4 is float */
    size_t width, height;
    /* The slopes of a surface that rises by 1 a texel to the right, and towards row 0. */
    float gain[2];
    bool tiles[2]; /* if not, the outermost texels take one-sided differences */
    bool normals;  /* write unit(-x, -y, 1) and not the slopes (x, y) */
    float *out;    /* [height * width * 2], or * 3 for normals */
} nt_height_job;

void nt_differentiate_heights(nt_height_job *job);

NT_DECLARE_KERNEL(nt_height_rows);

#endif
