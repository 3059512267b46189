/* The angle between two directions, as atan2(|cross|, dot) in float64: acos loses small angles. */
#ifndef NT_ANGLE_H
#define NT_ANGLE_H

#include "math/block.h"
#include "runtime/isa.h"

typedef struct nt_angle_job {
    nt_rows a, b;                  /* 3 wide */
    bool a_is_double, b_is_double; /* else float32 */
    float *degrees;                /* [count] */
    size_t first_zero;
} nt_angle_job;

/* Returns the first row in which either vector is zero, or NT_NOWHERE. */
size_t nt_angular_error(nt_angle_job job, size_t count);

NT_DECLARE_KERNEL(nt_measure_angles);

#endif
