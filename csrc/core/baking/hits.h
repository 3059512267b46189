/* What rays met, and a mesh's values there. */
#ifndef NT_HITS_H
#define NT_HITS_H

#include "runtime/base.h"

/* As Embree leaves them. For a miss the triangle is negative, and the rest undefined. */
typedef struct nt_raw_hits {
    const int32_t *triangles; /* [count] */
    const float *u, *v;       /* [count] */
    const float *faces;       /* [3 * count]: the triangle's normal, of any length */
    const float *directions;  /* [3 * count]: the ray's */
} nt_raw_hits;

/* Writes weights[3 * count] and back[count]. A miss gets the weights (1, 0, 0), and an infinite
 * value in distances[count]. */
void nt_finish_hits(nt_raw_hits hits, float *weights, float *distances, uint8_t *back,
                    size_t count);

typedef struct nt_indexed_job {
    const float *values; /* [rows * channels] */
    size_t channels;
    const uint32_t *indices;  /* [3 * triangles]: rows of `values` */
    const int32_t *triangles; /* [count]: a negative one gives zeros */
    const float *weights;     /* [3 * count] */
    float *out;               /* [count * channels] */
} nt_indexed_job;

void nt_interpolate_indexed(nt_indexed_job job, size_t count);

#endif
