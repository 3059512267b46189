/* Normals between tangent space and world space, in bulk. */
#ifndef NT_SHADING_H
#define NT_SHADING_H

#include "atlas/places.h"
#include "math/block.h"
#include "normal_map/basis.h"
#include "runtime/isa.h"

/* T, B, N and the sign. */
enum { NT_FRAME_CHANNELS = 10 };

/* Frames are interpolated at `places`, if that has values, and else come from the rows. `signs` and
 * `bitangents` may be without data where nt_shading_tbn does not read them. */
typedef struct nt_shading_job {
    nt_rows vectors, normals, tangents, signs, bitangents; /* 3 wide, but the signs 1 */
    nt_places places;                                      /* of NT_FRAME_CHANNELS */
    const float *matrices; /* [9 * triangles] or NULL: by rows, applied to the finished frame */
    nt_basis basis;
    bool to_tangent;
    float *out; /* [3 * count] */
} nt_shading_job;

void nt_change_space(nt_shading_job job, size_t count);

NT_DECLARE_KERNEL(nt_change_space);

#endif
