/* Inverting 4 x 4 affine matrices, and carrying vectors through them. */
#ifndef NT_TRANSFORM_H
#define NT_TRANSFORM_H

#include "math/grid.h"
#include "runtime/isa.h"

/* Fills in inverses[16 * count] of matrices[16 * count], and the signs[count] of their
 * determinants. Gives the first matrix that is singular or nearly so, or NT_NOWHERE. */
size_t nt_invert_matrices(const double *matrices, size_t count, double *inverses, double *signs);

typedef enum nt_quantity { NT_POINT, NT_DIRECTION, NT_NORMAL, NT_TANGENT } nt_quantity;

typedef struct nt_transform_job {
    nt_grid vectors;  /* three components; four for tangents */
    nt_grid matrices; /* 16 float64; for normals, the inverses */
    nt_grid signs;    /* one float64 */
    size_t columns;
    nt_quantity quantity;
    bool doubles; /* the vectors are float64, not float32 */
    float *out;   /* [3 * count], or [4 * count] for tangents */
    size_t first_nonfinite;
} nt_transform_job;

/* Works in float64 and rounds once. Gives the first result that is not finite, or NT_NOWHERE. */
size_t nt_transform(nt_transform_job job, size_t count);

NT_DECLARE_KERNEL(nt_transform_vectors);

#endif
