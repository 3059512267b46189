/* Rules 2 and 5, as far as one triangle can take them alone: each corner's terms of its sums. */
#include "mesh/mikktspace/state.h"

enum { POSITION = 0, NORMAL = 3, UV = 6, ATTRIBUTES = 8 };

typedef struct triangle_block {
    nt_lanes corners[3][ATTRIBUTES];
    nt_lanes s[3], t[3], s_magnitude, t_magnitude;
    uint32_t kinds[NT_BLOCK], tags[NT_BLOCK];
} triangle_block;

/* One corner of each triangle. */
typedef struct corner_block {
    nt_lanes s[3], t[3], angle;
} corner_block;

NT_INLINE void copy_row(float *to, const nt_attribute *attribute, size_t width, size_t source)
{
    memcpy(to, attribute->values + width * attribute->indices[source], width * sizeof *to);
}

static void load_triangles(triangle_block *restrict block, const nt_mikk *mikk, size_t first,
                           size_t count)
{
    const nt_mesh mesh = *mikk->mesh;
    const uint32_t *sources = mikk->sources;
    float rows[3][NT_BLOCK][ATTRIBUTES];
    if (count < NT_BLOCK)
        memset(rows, 0, sizeof rows);
    for (size_t lane = 0; lane < count; lane++)
        for (size_t k = 0; k < 3; k++) {
            size_t corner = 3 * (first + lane) + k, source = sources ? sources[corner] : corner;
            copy_row(&rows[k][lane][POSITION], &mesh.positions, 3, source);
            copy_row(&rows[k][lane][NORMAL], &mesh.normals, 3, source);
            copy_row(&rows[k][lane][UV], &mesh.uvs, 2, source);
        }
    for (int k = 0; k < 3; k++)
        nt_load_block(block->corners[k], ATTRIBUTES,
                      (nt_rows){(const char *)rows[k], sizeof rows[k][0]}, 0, NT_BLOCK);
}

NT_INLINE nt_uv uv_of(nt_lanes *corner, size_t lane, float v_sign)
{
    return (nt_uv){corner[UV][lane], v_sign * corner[UV + 1][lane]};
}

static void classify_triangles(triangle_block *restrict block, float v_sign)
{
    nt_lanes *a = block->corners[0], *b = block->corners[1], *c = block->corners[2];
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_vec3 p0 = nt_get_lane(a, lane), p1 = nt_get_lane(b, lane), p2 = nt_get_lane(c, lane);
        triangle_basis basis = basis_of(p0, p1, p2, uv_of(a, lane, v_sign), uv_of(b, lane, v_sign),
                                        uv_of(c, lane, v_sign));
        nt_set_lane(block->s, lane, basis.s);
        nt_set_lane(block->t, lane, basis.t);
        block->s_magnitude[lane] = basis.s_magnitude;
        block->t_magnitude[lane] = basis.t_magnitude;

        bool positive = basis.uv_area > 0;
        bool sound = is_live(basis.s_magnitude) & is_live(basis.t_magnitude);
        bool tame = basis.s_magnitude + basis.t_magnitude <= FLT_MAX;
        bool collapsed = nt_equal(p0, p1) | nt_equal(p1, p2) | nt_equal(p2, p0);
        block->kinds[lane] = (positive ? KIND_POSITIVE : 0) | (sound ? 0 : KIND_LOOSE) |
                             (collapsed ? KIND_COLLAPSED : 0);
        block->tags[lane] = TAG_FLOAT | (positive ? TAG_POSITIVE : TAG_NEGATIVE) |
                            (sound ? 0 : TAG_LOOSE) | (tame ? 0 : TAG_WILD);
    }
}

static void measure_corners(corner_block *restrict out, triangle_block *restrict block, int k)
{
    nt_lanes *here = block->corners[k];
    nt_lanes *next = block->corners[(k + 1) % 3], *previous = block->corners[(k + 2) % 3];
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        out->angle[lane] = corner_cosine(nt_get_lane(previous, lane), nt_get_lane(here, lane),
                                         nt_get_lane(next, lane), nt_get_lane(here + NORMAL, lane));
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_vec3 normal = nt_get_lane(here + NORMAL, lane);
        nt_set_lane(out->s, lane, flat(nt_get_lane(block->s, lane), normal));
        nt_set_lane(out->t, lane, flat(nt_get_lane(block->t, lane), normal));
    }
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        out->angle[lane] = nt_acos(out->angle[lane]);
}

NT_INLINE uint32_t axis_tag(float component, uint32_t bit)
{
    return (component > 0.5f ? bit : 0) | (component < -0.5f ? bit << 1 : 0);
}

NT_INLINE uint32_t direction_tag(nt_vec3 direction, uint32_t bit)
{
    bool is_unit = fabsf(nt_dot(direction, direction) - 1) < 1e-3f;
    return axis_tag(direction.x, bit) | axis_tag(direction.y, bit << 2) |
           axis_tag(direction.z, bit << 4) | (is_unit ? 0 : TAG_WILD);
}

/* A loose triangle adds nothing, even where its angle or direction is NaN. */
NT_INLINE void store_term(float *term, uint32_t tag, float angle, nt_vec3 value)
{
    nt_store(term, nt_select(tag & TAG_LOOSE, (nt_vec3){0, 0, 0}, nt_scale(angle, value)));
    term[3] = nt_bits_float(tag);
}

static void weigh_tangents(float (*restrict terms)[4], corner_block *restrict corners,
                           const triangle_block *restrict block)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_vec3 s = nt_get_lane(corners->s, lane), t = nt_get_lane(corners->t, lane);
        float angle = corners->angle[lane];
        uint32_t tag = block->tags[lane] | direction_tag(s, TAG_FIRST_AXIS) |
                       direction_tag(t, TAG_FIRST_AXIS << 6) | (angle == angle ? 0 : TAG_WILD);
        store_term(terms[lane], tag, angle, s);
    }
}

static void weigh_the_rest(float (*restrict bitangents)[4], float (*restrict magnitudes)[4],
                           corner_block *restrict corners, const triangle_block *restrict block)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_vec3 stretch = {block->s_magnitude[lane], block->t_magnitude[lane], 1};
        float angle = corners->angle[lane];
        store_term(bitangents[lane], block->tags[lane], angle, nt_get_lane(corners->t, lane));
        store_term(magnitudes[lane], block->tags[lane], angle, stretch);
    }
}

static void store_terms(record *restrict records, float (*restrict terms)[NT_BLOCK][4],
                        size_t count)
{
    for (size_t lane = 0; lane < count; lane++)
        for (size_t k = 0; k < 3; k++)
            memcpy(&records[3 * lane + k], terms[k][lane], sizeof *records);
}

static uint32_t store_kinds(uint8_t *restrict kinds, const triangle_block *block, size_t count)
{
    uint32_t seen = 0;
    for (size_t lane = 0; lane < count; lane++) {
        kinds[lane] = (uint8_t)block->kinds[lane];
        seen |= block->kinds[lane];
    }
    return seen;
}

void NT_KERNEL(nt_weigh_corners)(void *context, nt_range range)
{
    nt_mikk *mikk = context;
    NT_ALIGNED triangle_block block;
    NT_ALIGNED corner_block corners;
    NT_ALIGNED float terms[ALL_CHANNELS][3][NT_BLOCK][4];
    uint32_t seen = 0;

    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        load_triangles(&block, mikk, first, count);
        classify_triangles(&block, mikk->mesh->v_down ? -1.0f : 1.0f);
        for (int k = 0; k < 3; k++) {
            measure_corners(&corners, &block, k);
            weigh_tangents(terms[TANGENT][k], &corners, &block);
            if (mikk->channels == ALL_CHANNELS)
                weigh_the_rest(terms[BITANGENT][k], terms[MAGNITUDES][k], &corners, &block);
        }
        for (int channel = 0; channel < mikk->channels; channel++)
            store_terms(mikk->records[channel] + 3 * first, terms[channel], count);
        seen |= store_kinds(mikk->kinds + first, &block, count);
    }
    if (seen & KIND_COLLAPSED)
        nt_atomic_store(&mikk->found.collapsed, true);
}
