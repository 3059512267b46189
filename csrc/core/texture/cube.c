#include "texture/cube.h"

#include "texture/footprint.h"

/* The inverse of nt_choose_face. */
static nt_vec3 direction_of(nt_on_face p)
{
    float sign = p.face & 1 ? -1.0f : 1.0f;
    if (p.face < 2)
        return (nt_vec3){sign * p.major, -p.t, -sign * p.s};
    if (p.face < 4)
        return (nt_vec3){p.s, sign * p.major, sign * p.t};
    return (nt_vec3){sign * p.s, -p.t, sign * p.major};
}

/* The index of texel (i, j), which may be one step off its face; NT_NOWHERE past a corner.
 * On a cube from -n to n, centres are whole numbers. A centre that overhangs an edge is at n + 1,
 * so with the face drawn in to n - 1, it chooses the next face and is a centre there. */
static size_t find_texel(int n, int face, int i, int j)
{
    int overhangs = (i < 0 || i >= n) + (j < 0 || j >= n);
    if (overhangs == 2)
        return NT_NOWHERE;
    if (overhangs == 1) {
        nt_on_face p = {face, (float)(2 * i + 1 - n), (float)(2 * j + 1 - n), (float)(n - 1)};
        p = nt_choose_face(direction_of(p));
        face = p.face, i = ((int)p.s + n - 1) / 2, j = ((int)p.t + n - 1) / 2;
    }
    NT_ASSERT(face >= 0 && face < 6 && i >= 0 && i < n && j >= 0 && j < n);
    return ((size_t)face * (size_t)n + (size_t)j) * (size_t)n + (size_t)i;
}

void nt_read_across_faces(const nt_texture *cube, int face, float s, float t, float *out)
{
    int n = cube->size[0];
    float x = s * (float)n - 0.5f, y = t * (float)n - 0.5f;
    int i = nt_floor_int(x), j = nt_floor_int(y);
    x -= (float)i, y -= (float)j;
    size_t texels[4];
    for (int k = 0; k < 4; k++)
        texels[k] = find_texel(n, face, i + k % 2, j + k / 2);

    for (size_t c = 0; c < cube->channels; c++) {
        float v[4] = {0};
        for (int k = 0; k < 4; k++)
            if (texels[k] != NT_NOWHERE)
                v[k] = nt_stored_value(cube->texels, cube->storage, texels[k] * cube->channels + c);
        for (int k = 0; k < 4; k++)
            if (texels[k] == NT_NOWHERE) /* three faces meet here, and each gives a third */
                v[k] = (float)(((double)v[k ^ 1] + v[k ^ 2] + v[k ^ 3]) / 3);
        out[c] = nt_mix_bilinear(v[0], v[1], v[2], v[3], x, y);
    }
}
