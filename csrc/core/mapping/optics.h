/* Where a ray goes after it meets a surface. */
#ifndef NT_OPTICS_H
#define NT_OPTICS_H

#include "math/block.h"
#include "runtime/isa.h"

typedef struct nt_optics_job {
    nt_rows view, normals; /* 3 wide */
    nt_rows ior;           /* 1 wide: inside over outside; without data, the surface is a mirror */
    float *directions;     /* [3 * count] */
    uint8_t *reflected;    /* [count], with `ior`: which rays could not pass */
} nt_optics_job;

void nt_bend_rays(nt_optics_job *job, size_t count);

NT_DECLARE_KERNEL(nt_bend_ray_range);

#endif
