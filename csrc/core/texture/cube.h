/* OpenGL's cube maps: faces +x, -x, +y, -y, +z, -z, each with t = 0 at its first row. */
#ifndef NT_CUBE_H
#define NT_CUBE_H

#include "math/vec3.h"
#include "texture/texture.h"

/* A direction as its face sees it: `major` is the distance to the face's plane. */
typedef struct nt_on_face {
    int32_t face;
    float s, t, major;
} nt_on_face;

NT_INLINE nt_on_face nt_choose_face(nt_vec3 d)
{
    float x = fabsf(d.x), y = fabsf(d.y), z = fabsf(d.z);
    bool on_z = (z >= x) & (z >= y), on_y = !on_z & (y >= x);
    float major = on_z ? d.z : on_y ? d.y : d.x, sign = major < 0 ? -1.0f : 1.0f;
    float s = on_z ? sign * d.x : on_y ? d.x : -sign * d.z, t = on_y ? sign * d.z : -d.y;
    return (nt_on_face){(on_z ? 4 : on_y ? 2 : 0) + (major < 0), s, t, fabsf(major)};
}

/* One linear sample whose four texels may lie on up to three faces. `s` and `t` are in [0, 1].
 * Writes out[channels]. */
void nt_read_across_faces(const nt_texture *cube, int face, float s, float t, float *out);

#endif
