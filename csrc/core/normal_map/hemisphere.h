/* Tangent-space normals: +Z is the unperturbed surface. */
#ifndef NT_HEMISPHERE_H
#define NT_HEMISPHERE_H

#include "math/vec3.h"

#define NT_FLAT ((nt_vec3){0, 0, 1})

/* The unit normal above (x, y) in a disc of `radius`; past the rim, the nearest on the horizon.
 * For 8-bit codes left in their own units, the difference under the root is exact. */
NT_INLINE nt_vec3 nt_lift(float x, float y, float radius)
{
    float shrink = x * x + y * y > 3e38f ? 0x1p-65f : 1.0f;
    x *= shrink, y *= shrink;
    float square = x * x + y * y, rest = radius * radius - square;
    bool outside = (rest < 0) | (shrink < 1);
    float root = sqrtf(outside ? square : rest);
    return nt_scale(1 / (outside ? root : radius), (nt_vec3){x, y, outside ? 0 : root});
}

#endif
