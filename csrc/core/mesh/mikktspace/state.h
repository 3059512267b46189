/* What the phases of nt_mikktspace share. Here a "corner" is a corner of a triangle, three to each,
 * and a "source" is the corner of the mesh that it came from. */
#ifndef NT_MIKKTSPACE_STATE_H
#define NT_MIKKTSPACE_STATE_H

#include "mesh/corner_lists.h"
#include "mesh/mikktspace/rules.h"
#include "mesh/repair.h"
#include "runtime/atomic.h"

/* A corner's record holds its term of a sum until its vertex is averaged, and then the result. Most
 * calls want only the tangent channel, which for a mesh of triangles is the output array itself. */
enum { TANGENT, BITANGENT, MAGNITUDES, ALL_CHANNELS };

typedef struct record {
    nt_vec3 value;
    float tag; /* in the tangent channel: first TAG_ bits, then the sign */
} record;

/* The low bits come in pairs, "clearly positive" and "clearly negative": for the sign, and for each
 * axis of the corner's two directions. One of two opposite unit vectors is above 1/2 where the
 * other is below -1/2, so corners whose tags together fill no pair cannot be parted at 180 degrees.
 */
enum {
    TAG_POSITIVE = 1 << 0,
    TAG_NEGATIVE = 1 << 1,
    TAG_FIRST_AXIS = 1 << 2,
    TAG_PAIRS = 0x1555,
    TAG_LOOSE = 1 << 14,
    TAG_WILD = 1 << 15, /* something overflowed or vanished, so the axis bits prove nothing */
    TAG_FLOAT = 1 << 30 /* keeps the tag from being a slow subnormal when it is added along */
};

NT_INLINE bool may_part(uint32_t tags)
{
    return ((tags & tags >> 1 & TAG_PAIRS) | (tags & TAG_WILD)) != 0;
}

enum { KIND_POSITIVE = 1, KIND_LOOSE = 2, KIND_COLLAPSED = 4, KIND_ADOPTED = 8 };

/* What a vertex still needs after the pass over simple fans. */
enum { VERTEX_DONE, VERTEX_TANGLED, VERTEX_LOOSE };

/* A larger fan is never parted, which bounds the only quadratic step. */
enum { MAX_PARTED_FAN = 4096 };

typedef struct nt_mikk {
    const nt_mesh *mesh;
    float split_cosine;
    size_t triangle_count;
    uint32_t *sources, *faces; /* [corners] and [triangle_count]; NULL for a mesh of triangles */
    int channels;
    record *records[ALL_CHANNELS]; /* the first `channels` are each [corners] */
    uint8_t *kinds;                /* [triangle_count] */
    nt_vertices vertices;
    nt_corner_lists lists; /* without collapsed triangles */
    uint8_t *pending;      /* [vertices.count] */

    struct {
        size_t collapsed, loose; /* whether any triangle is; whether any vertex is VERTEX_LOOSE */
        size_t pending_valence;  /* the largest, or 0 if every vertex is done */
        size_t unusable;         /* whether a tangent may need repair */
        size_t needs_all_channels;
    } found; /* written by workers, atomically */
} nt_mikk;

NT_INLINE size_t source_of(const nt_mikk *mikk, size_t corner)
{
    return mikk->sources ? mikk->sources[corner] : corner;
}

NT_INLINE uint32_t face_of(const nt_mikk *mikk, uint32_t corner)
{
    return mikk->faces ? mikk->faces[corner / 3] : corner / 3;
}

NT_INLINE uint32_t next_corner(uint32_t corner)
{
    return corner + 1 - nt_bits_if(corner % 3 == 2, 3);
}

NT_INLINE uint32_t previous_corner(uint32_t corner)
{
    return corner - 1 + nt_bits_if(corner % 3 == 0, 3);
}

NT_INLINE triangle_basis basis_of_triangle(const nt_mikk *mikk, size_t triangle)
{
    const nt_mesh *mesh = mikk->mesh;
    size_t a = source_of(mikk, 3 * triangle), b = source_of(mikk, 3 * triangle + 1),
           c = source_of(mikk, 3 * triangle + 2);
    return basis_of(nt_position(mesh, a), nt_position(mesh, b), nt_position(mesh, c),
                    nt_corner_uv(mesh, a), nt_corner_uv(mesh, b), nt_corner_uv(mesh, c));
}

NT_INLINE nt_vec3 finish_sum(int channel, nt_vec3 sum)
{
    return channel == MAGNITUDES ? mean_magnitudes(sum) : unit(sum);
}

NT_INLINE void copy_frame(const nt_mikk *mikk, size_t to, size_t from)
{
    for (int channel = 0; channel < mikk->channels; channel++)
        mikk->records[channel][to] = mikk->records[channel][from];
}

/* Rule 7: the frame of a corner that no fan reached. */
NT_INLINE void set_default_frame(const nt_mikk *mikk, size_t corner)
{
    static const record defaults[] = {{{1, 0, 0}, -1}, {{0, 1, 0}, 0}, {{1, 1, 0}, 0}};
    for (int channel = 0; channel < mikk->channels; channel++)
        mikk->records[channel][corner] = defaults[channel];
}

/* The phases, in order. */
NT_DECLARE_KERNEL(nt_weigh_corners);
void nt_unify_quad_signs(nt_mikk *mikk);
NT_DECLARE_KERNEL(nt_average_simple_fans);
nt_status nt_adopt_loose_triangles(nt_mikk *mikk, nt_arena *scratch);
nt_status nt_average_tangled_fans(nt_mikk *mikk, nt_arena *scratch);
void nt_fill_collapsed_triangles(nt_mikk *mikk);
void nt_write_face_frames(nt_mikk *mikk, const nt_frames *out);

#endif
