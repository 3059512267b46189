/* What the phases of nt_mikktspace share. Here a "corner" is a corner of a triangle, three to each,
 * and a "source" is the corner of the mesh that it came from. */
#ifndef NT_MIKKTSPACE_STATE_H
#define NT_MIKKTSPACE_STATE_H

#include "mesh/mikktspace/mikktspace.h"
#include "mesh/mikktspace/rules.h"
#include "mesh/triangulate.h"
#include "mesh/weld.h"
#include "runtime/atomic.h"

/* A corner's record holds its term of a sum until its vertex is averaged, and then the result. Most
 * calls want only the tangent channel, which lives in the output array itself. */
enum { TANGENT, BITANGENT, MAGNITUDES, ALL_CHANNELS };

typedef struct record {
    nt_vec3 value;
    float tag; /* in the tangent channel: first TAG_ bits, then the sign */
} record;

/* A direction has a bit for each of the six ways along the axes, set unless it clearly points that
 * way. If a bit stays clear in all of a fan's tags together, then all its directions lie on one
 * side of a plane, so no two are opposite and 180 degrees cannot part them. */
enum {
    TAG_POSITIVE = 1 << 0,
    TAG_NEGATIVE = 1 << 1,
    TAG_FIRST_WAY = 1 << 2,
    TAG_S_WAYS = 0x3f * TAG_FIRST_WAY,
    TAG_T_WAYS = TAG_S_WAYS << 6,
    TAG_LOOSE = 1 << 14,
    TAG_WILD = 1 << 15,    /* a magnitude overflowed or the normal is long, so nothing is proved */
    TAG_LEANING = 1 << 16, /* see SMALL_LEAN */
    TAG_FLOAT = 1 << 30    /* keeps the tag from being a slow subnormal when it is added along */
};

/* Of a projected direction, which is at most 2 long. Two unit vectors whose dot product rounds to
 * -1 cancel to within 0.002, far less than two such components add up to. */
#define CLEAR_COMPONENT 0.03125f

/* A projected direction leans if its dot product with the normal is larger, as it can be when the
 * normal is not quite of unit length. A fan has one normal and no negative weight. So if none of
 * its directions leans and all share a clear component, their normalised sum leans by at most
 * SMALL_LEAN / CLEAR_COMPONENT, which nt_is_usable allows. */
#define SMALL_LEAN 0.00025f

NT_INLINE bool may_part(uint32_t tags)
{
    return (int)((tags & TAG_S_WAYS) == TAG_S_WAYS) | ((tags & TAG_T_WAYS) == TAG_T_WAYS) |
           ((tags & TAG_WILD) != 0);
}

enum { KIND_POSITIVE = 1, KIND_LOOSE = 2, KIND_COLLAPSED = 4, KIND_ADOPTED = 8 };

/* What a vertex still needs after the pass over simple fans. */
enum { VERTEX_DONE, VERTEX_TANGLED, VERTEX_LOOSE };

/* A larger fan is never parted, which bounds the only quadratic step. */
enum { MAX_PARTED_FAN = 4096 };

typedef struct nt_mikk {
    const nt_mesh *mesh;
    nt_mikk_options options;
    nt_cut cut;
    int channels;
    record *records[ALL_CHANNELS]; /* tangents are [sources]; the others, if in use, [corners] */
    record *repeats;      /* tangents of corners marked NT_REPEAT: [triangles], with polygons
                             [corners] */
    uint8_t *kinds;       /* [triangles] */
    nt_vertices vertices; /* of the sources */
    uint8_t *pending;     /* [vertices.count] */
    uint32_t *fans;       /* NULL, or [corners] for a plan: see note_fans */

    /* A vertex's corners in rising order, which is the order of every sum, as a chain that ends in
     * NT_NONE. Collapsed triangles are left out. */
    uint32_t *first_corners; /* [vertices.count] */
    uint32_t *later_corners; /* [corners], and NT_NONE at [-1], so that a walk may run on */

    struct {
        size_t collapsed, loose; /* whether any triangle is; whether any vertex is VERTEX_LOOSE */
        size_t pending_valence;  /* the largest, or 0 if every vertex is done */
        size_t unusable;         /* whether a tangent may need repair */
        size_t needs_all_channels;
    } found; /* written by workers, atomically */
} nt_mikk;

NT_INLINE uint32_t source_of(const nt_mikk *mikk, size_t corner)
{
    return nt_source(&mikk->cut, (uint32_t)corner);
}

NT_INLINE uint32_t vertex_of(const nt_mikk *mikk, size_t corner)
{
    return mikk->vertices.of_corner[source_of(mikk, corner)];
}

NT_INLINE size_t valence_of(const nt_mikk *mikk, size_t vertex)
{
    size_t count = 0;
    for (uint32_t c = mikk->first_corners[vertex]; c != NT_NONE; c = mikk->later_corners[c])
        count++;
    return count;
}

NT_INLINE uint32_t repeat_of(const nt_cut *cut, uint32_t corner)
{
    return nt_bits_if(cut->has_polygons, corner) | nt_bits_if(!cut->has_polygons, corner / 3);
}

/* Where the tangents of a cut mesh are, as a copy that a vector loop can keep in registers. */
typedef struct tangent_homes {
    nt_cut cut;
    record *own, *repeats;
} tangent_homes;

NT_INLINE tangent_homes homes_of(const nt_mikk *mikk)
{
    return (tangent_homes){mikk->cut, mikk->records[TANGENT], mikk->repeats};
}

NT_INLINE record *tangent_record(tangent_homes homes, uint32_t corner, uint32_t mark)
{
    uint32_t repeat = repeat_of(&homes.cut, corner);
    return (mark & NT_REPEAT ? homes.repeats : homes.own) + (mark & NT_REPEAT ? repeat : mark / 2);
}

NT_INLINE record *record_of(const nt_mikk *mikk, int channel, uint32_t corner)
{
    if (channel != TANGENT || mikk->cut.pieces == NULL)
        return &mikk->records[channel][corner];
    return tangent_record(homes_of(mikk), corner, nt_mark_of(&mikk->cut, corner));
}

/* By bisection, since only the general routine asks. */
NT_INLINE uint32_t face_of(const nt_mikk *mikk, uint32_t corner)
{
    if (mikk->cut.pieces == NULL)
        return corner / 3;
    size_t face = 0;
    for (size_t span = mikk->mesh->face_count; span > 1; span -= span / 2)
        face += nt_first_triangle(mikk->mesh, face + span / 2) <= corner / 3 ? span / 2 : 0;
    return (uint32_t)face;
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

NT_INLINE void copy_frame(const nt_mikk *mikk, uint32_t to, uint32_t from)
{
    for (int channel = 0; channel < mikk->channels; channel++)
        *record_of(mikk, channel, to) = *record_of(mikk, channel, from);
}

/* Rule 7: the frame of a corner that no fan reached. */
NT_INLINE void set_default_frame(const nt_mikk *mikk, uint32_t corner)
{
    static const record defaults[] = {{{1, 0, 0}, -1}, {{0, 1, 0}, 0}, {{1, 1, 0}, 0}};
    for (int channel = 0; channel < mikk->channels; channel++)
        *record_of(mikk, channel, corner) = defaults[channel];
}

/* The rest of nt_mikktspace, on a mesh that is welded, and mended if need be. The caller sets
 * `mesh`, `options`, `vertices` and perhaps `fans`, and may read the rest afterwards. */
nt_status nt_run_phases(nt_mikk *mikk, const nt_frames *out, nt_arena *scratch);

/* The phases, in order. */
void nt_chain_corners(const nt_mikk *mikk, bool skip_collapsed);
NT_DECLARE_KERNEL(nt_weigh_corners);
void nt_unify_quad_signs(nt_mikk *mikk);
NT_DECLARE_KERNEL(nt_average_simple_fans);
nt_status nt_adopt_loose_triangles(nt_mikk *mikk, nt_arena *scratch);
nt_status nt_average_tangled_fans(nt_mikk *mikk, nt_arena *scratch);
void nt_fill_collapsed_triangles(nt_mikk *mikk);
void nt_write_face_frames(nt_mikk *mikk, const nt_frames *out);

#endif
