/* Combining tangent-space normals, and making them stronger or weaker. */
#ifndef NT_BLEND_H
#define NT_BLEND_H

#include "math/block.h"
#include "runtime/isa.h"

typedef enum nt_blend_method {
    NT_BLEND_RNM,
    NT_BLEND_WHITEOUT,
    NT_BLEND_UDN,
    NT_BLEND_SLOPE,
    NT_BLEND_LERP,
} nt_blend_method;

typedef enum nt_strength_method { NT_STRENGTH_SLOPE, NT_STRENGTH_XY } nt_strength_method;

/* A weight fades from the base to the full blend; `weights` without data means 1. */
typedef struct nt_blend_normals_job {
    nt_rows bases, details, weights; /* 3, 3 and 1 wide */
    nt_blend_method method;
    float *out; /* [3 * count] */
} nt_blend_normals_job;

typedef struct nt_scale_strength_job {
    nt_rows normals, scales; /* 3 and 1 wide */
    nt_strength_method method;
    float *out; /* [3 * count] */
} nt_scale_strength_job;

void nt_blend_normals(nt_blend_normals_job job, size_t count);
void nt_scale_strength(nt_scale_strength_job job, size_t count);

NT_DECLARE_KERNEL(nt_blend_normals);
NT_DECLARE_KERNEL(nt_scale_strength);

#endif
