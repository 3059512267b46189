/* Rules 2 and 5, as far as one triangle can take them alone: each corner's terms of its sums. */
#include "mesh/mikktspace/state.h"

enum { POSITION = 0, NORMAL = 3, UV = 6, ATTRIBUTES = 8 };

typedef float corner_rows[NT_BLOCK][ATTRIBUTES];

typedef struct triangle_block {
    nt_lanes corners[3][ATTRIBUTES];
    nt_lanes s[3], t[3], s_magnitude, t_magnitude;
    uint32_t kinds[NT_BLOCK], tags[NT_BLOCK];
} triangle_block;

/* One corner of each triangle. */
typedef struct corner_block {
    nt_lanes s[3], t[3], angle;
} corner_block;

/* One wide move where there is a row behind to read into. The next attribute overwrites the extra.
 */
NT_INLINE void copy_xyz(float *to, const nt_attribute *attribute, size_t row)
{
    if (row + 1 < attribute->count)
        memcpy(to, attribute->values + 3 * row, 4 * sizeof *to);
    else
        memcpy(to, attribute->values + 3 * row, 3 * sizeof *to);
}

NT_INLINE void copy_corners(corner_rows *restrict rows, const nt_mesh *mesh,
                            const uint32_t *sources, size_t first, size_t count)
{
    for (size_t lane = 0, corner = 3 * first; lane < count; lane++)
        for (size_t k = 0; k < 3; k++, corner++) {
            size_t source = sources ? sources[corner] : corner;
            size_t position = mesh->positions.indices[source],
                   normal = mesh->normals.indices[source];
            const float *uv = mesh->uvs.values + 2 * (size_t)mesh->uvs.indices[source];
            copy_xyz(&rows[k][lane][POSITION], &mesh->positions, position);
            copy_xyz(&rows[k][lane][NORMAL], &mesh->normals, normal);
            memcpy(&rows[k][lane][UV], uv, 2 * sizeof *uv);
        }
}

static void load_triangles(triangle_block *restrict block, const nt_mikk *mikk, size_t first,
                           size_t count)
{
    nt_mesh mesh = *mikk->mesh;
    NT_ALIGNED corner_rows rows[3];
    if (count < NT_BLOCK)
        memset(rows, 0, sizeof rows);
    if (mikk->sources == NULL && nt_has_one_index(&mesh)) {
        mesh.normals.indices = mesh.uvs.indices = mesh.positions.indices; /* tells the compiler */
        mesh.normals.count = mesh.positions.count;
        copy_corners(rows, &mesh, NULL, first, count);
    } else {
        copy_corners(rows, &mesh, mikk->sources, first, count);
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
        bool sound = (int)is_live(basis.s_magnitude) & is_live(basis.t_magnitude);
        bool tame = basis.s_magnitude + basis.t_magnitude <= FLT_MAX;
        bool collapsed = (int)nt_equal(p0, p1) | nt_equal(p1, p2) | nt_equal(p2, p0);
        block->kinds[lane] = nt_bits_if(positive, KIND_POSITIVE) | nt_bits_if(!sound, KIND_LOOSE) |
                             nt_bits_if(collapsed, KIND_COLLAPSED);
        block->tags[lane] = TAG_FLOAT | nt_bits_if(positive, TAG_POSITIVE) |
                            nt_bits_if(!positive, TAG_NEGATIVE) | nt_bits_if(!sound, TAG_LOOSE) |
                            nt_bits_if(!tame, TAG_WILD);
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
    return nt_bits_if(component > 0.5f, bit) | nt_bits_if(component < -0.5f, bit << 1);
}

NT_INLINE uint32_t direction_tag(nt_vec3 direction, uint32_t bit)
{
    bool is_unit = fabsf(nt_dot(direction, direction) - 1) < 1e-3f;
    return axis_tag(direction.x, bit) | axis_tag(direction.y, bit << 2) |
           axis_tag(direction.z, bit << 4) | nt_bits_if(!is_unit, TAG_WILD);
}

/* A loose triangle adds nothing, even where its angle or direction is NaN. */
NT_INLINE void set_term(nt_lanes *terms, size_t lane, uint32_t tag, float angle, nt_vec3 value)
{
    nt_set_lane(terms, lane, kept_if(!(tag & TAG_LOOSE), nt_scale(angle, value)));
    terms[3][lane] = nt_bits_float(tag);
}

static void weigh_tangents(float *restrict out, corner_block *restrict corners,
                           const triangle_block *restrict block)
{
    NT_ALIGNED nt_lanes terms[4];
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_vec3 s = nt_get_lane(corners->s, lane), t = nt_get_lane(corners->t, lane);
        float angle = corners->angle[lane];
        uint32_t tag = block->tags[lane] | direction_tag(s, TAG_FIRST_AXIS) |
                       direction_tag(t, TAG_FIRST_AXIS << 6) | nt_bits_if(angle != angle, TAG_WILD);
        set_term(terms, lane, tag, angle, s);
    }
    nt_store_block(out, 4, terms, 0, NT_BLOCK);
}

static void weigh_the_rest(float *restrict bitangents, float *restrict magnitudes,
                           corner_block *restrict corners, const triangle_block *restrict block)
{
    NT_ALIGNED nt_lanes directions[4], stretches[4];
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_vec3 stretch = {block->s_magnitude[lane], block->t_magnitude[lane], 1};
        float angle = corners->angle[lane];
        set_term(directions, lane, block->tags[lane], angle, nt_get_lane(corners->t, lane));
        set_term(stretches, lane, block->tags[lane], angle, stretch);
    }
    nt_store_block(bitangents, 4, directions, 0, NT_BLOCK);
    nt_store_block(magnitudes, 4, stretches, 0, NT_BLOCK);
}

static void store_terms(record *restrict records, float (*restrict terms)[4 * NT_BLOCK],
                        size_t count)
{
    for (size_t lane = 0; lane < count; lane++)
        for (size_t k = 0; k < 3; k++)
            memcpy(&records[3 * lane + k], &terms[k][4 * lane], sizeof *records);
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
    NT_ALIGNED float terms[ALL_CHANNELS][3][4 * NT_BLOCK];
    uint32_t seen = 0;

    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        load_triangles(&block, mikk, first, count);
        classify_triangles(&block, mikk->mesh->v_down ? -1.0f : 1.0f);
        for (int k = 0; k < 3; k++) {
            for (size_t i = (size_t)k * count; i < (size_t)(k + 1) * count; i += 4)
                NT_PREFETCH(mikk->records[TANGENT] + 3 * first + i); /* arrives during the sums */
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
