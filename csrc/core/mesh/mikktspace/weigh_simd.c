/* Rules 2 and 5, as far as one triangle can take them alone: each corner's terms of its sums. The
 * loops are short so that the processor overlaps their square roots and divisions. */
#include "math/transpose.h"
#include "mesh/mikktspace/plan.h"
#include "mesh/mikktspace/state.h"

typedef struct triangle_block {
    nt_lanes positions[3][3], normals[3][3], uvs[3][2]; /* by corner, then by axis */
    nt_lanes s[3], t[3], s_magnitude, t_magnitude;
    uint32_t kinds[NT_BLOCK], tags[NT_BLOCK];
    uint32_t marks[3][NT_BLOCK], sources[3 * NT_BLOCK]; /* if the mesh is cut */
} triangle_block;

/* One corner of each triangle. */
typedef struct corner_block {
    nt_lanes s[3]; /* in the plane of the normal, but not yet of unit length */
    nt_lanes weight;
    nt_lanes terms[4];
} corner_block;

enum { BLOCK_CORNERS = 3 * NT_BLOCK };

static void load_marks(triangle_block *restrict block, const nt_piece *pieces, size_t count)
{
    if (count < NT_BLOCK)
        memset(block->marks, 0, sizeof block->marks);
    for (size_t lane = 0; lane < count; lane++)
        for (uint32_t k = 0; k < 3; k++)
            block->marks[k][lane] = nt_mark(pieces[lane], k);
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        for (size_t k = 0; k < 3; k++)
            block->sources[3 * lane + k] = block->marks[k][lane] / 2;
}

/* The attribute's row for each corner of a block. Lanes past the last triangle get any row. */
static const uint32_t *rows_of(const nt_attribute *attribute, const triangle_block *block,
                               bool is_cut, size_t first, size_t count, uint32_t *restrict room)
{
    if (is_cut) {
        nt_look_up(room, attribute->indices, block->sources, BLOCK_CORNERS);
        return room;
    }
    return nt_padded(attribute->indices + 3 * first, 3 * count, room, BLOCK_CORNERS);
}

static void load_triangles(triangle_block *restrict block, const nt_mesh *mesh, const nt_cut *cut,
                           size_t first, size_t count)
{
    NT_ALIGNED uint32_t room[BLOCK_CORNERS];
    if (cut->pieces)
        load_marks(block, cut->pieces + first, count);
    const uint32_t *rows = rows_of(&mesh->positions, block, cut->pieces, first, count, room);
    bool slack = nt_have_slack(rows, BLOCK_CORNERS, mesh->positions.count);
    for (size_t k = 0; k < 3; k++)
        nt_slack_rows_to_lanes(block->positions[k], 3, mesh->positions.values, rows + k, 3, slack);
    if (!nt_is_indexed_like(&mesh->normals, &mesh->positions)) {
        rows = rows_of(&mesh->normals, block, cut->pieces, first, count, room);
        slack = nt_have_slack(rows, BLOCK_CORNERS, mesh->normals.count);
    }
    for (size_t k = 0; k < 3; k++)
        nt_slack_rows_to_lanes(block->normals[k], 3, mesh->normals.values, rows + k, 3, slack);
    if (!nt_is_indexed_like(&mesh->uvs, &mesh->normals)) {
        rows = rows_of(&mesh->uvs, block, cut->pieces, first, count, room);
        slack = nt_have_slack(rows, BLOCK_CORNERS, mesh->uvs.count);
    }
    for (size_t k = 0; k < 3; k++)
        nt_slack_rows_to_lanes(block->uvs[k], 2, mesh->uvs.values, rows + k, 3, slack);
}

/* Every fifth corner is at each place of a triangle or quad in turn, and in each cache line. */
NT_INLINE void prefetch_values(const nt_attribute *attribute, size_t width, size_t begin,
                               size_t end)
{
    for (size_t source = begin; source < end; source += 5)
        NT_PREFETCH(attribute->values + width * attribute->indices[source]);
}

/* Asks for a third of what the next block will load, so that it arrives during the arithmetic. */
static void prefetch_triangles(const nt_mesh *mesh, const nt_cut *cut, size_t first, size_t k)
{
    size_t next = first + NT_BLOCK;
    if (next + NT_BLOCK >= cut->triangle_count)
        return;
    size_t begin = nt_source(cut, (uint32_t)(3 * next));
    size_t end = nt_source(cut, (uint32_t)(3 * (next + NT_BLOCK)));
    size_t third = end > begin ? nt_min_size(NT_BLOCK, (end - begin) / 3) : 0;
    begin += k * third, end = begin + third;
    if (cut->pieces)
        nt_read_ahead(cut->pieces + first + k * NT_BLOCK / 3, NT_BLOCK / 3 * sizeof(nt_piece));
    nt_read_ahead(mesh->positions.indices + begin, third * sizeof(uint32_t));
    if (mesh->normals.indices != mesh->positions.indices)
        nt_read_ahead(mesh->normals.indices + begin, third * sizeof(uint32_t));
    prefetch_values(&mesh->positions, 3, begin, end);
    prefetch_values(&mesh->normals, 3, begin, end);
    prefetch_values(&mesh->uvs, 2, begin, end);
}

/* Asks for a third of where the terms of the block at `first` will go. */
static void prefetch_records(const nt_mikk *mikk, size_t first, int k)
{
    if (first + NT_BLOCK > mikk->cut.triangle_count)
        return;
    uint32_t corner = 3 * (uint32_t)first;
    const record *row = mikk->records[TANGENT] + source_of(mikk, corner) + (size_t)k * NT_BLOCK;
    if (mikk->cut.pieces && k == 2)
        row = mikk->repeats + repeat_of(&mikk->cut, corner);
    nt_prefetch_all(row, NT_BLOCK * sizeof *row);
}

NT_INLINE nt_uv uv_of(nt_lanes *uvs, size_t lane, float v_sign)
{
    return (nt_uv){uvs[0][lane], v_sign * uvs[1][lane]};
}

static void classify_triangles(triangle_block *restrict block, bool v_down)
{
    float v_sign = v_down ? -1.0f : 1.0f;
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_vec3 p0 = nt_get_lane(block->positions[0], lane),
                p1 = nt_get_lane(block->positions[1], lane),
                p2 = nt_get_lane(block->positions[2], lane);
        triangle_basis basis =
            basis_of(p0, p1, p2, uv_of(block->uvs[0], lane, v_sign),
                     uv_of(block->uvs[1], lane, v_sign), uv_of(block->uvs[2], lane, v_sign));
        nt_set_lane(block->s, lane, basis.s);
        nt_set_lane(block->t, lane, basis.t);
        block->s_magnitude[lane] = basis.s_magnitude;
        block->t_magnitude[lane] = basis.t_magnitude;
        bool collapsed = (int)nt_equal(p0, p1) | nt_equal(p1, p2) | nt_equal(p2, p0);
        block->kinds[lane] =
            nt_bits_if(basis.uv_area > 0, KIND_POSITIVE) | nt_bits_if(collapsed, KIND_COLLAPSED);
    }
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        float s_magnitude = block->s_magnitude[lane], t_magnitude = block->t_magnitude[lane];
        bool positive = block->kinds[lane] & KIND_POSITIVE;
        bool sound = (int)is_live(s_magnitude) & is_live(t_magnitude);
        bool tame = s_magnitude + t_magnitude <= FLT_MAX;
        block->kinds[lane] |= nt_bits_if(!sound, KIND_LOOSE);
        block->tags[lane] = TAG_FLOAT | nt_bits_if(positive, TAG_POSITIVE) |
                            nt_bits_if(!positive, TAG_NEGATIVE) | nt_bits_if(!sound, TAG_LOOSE) |
                            nt_bits_if(!tame, TAG_WILD);
    }
}

NT_INLINE void project(nt_lanes *restrict out, nt_lanes *restrict a, nt_lanes *restrict normals)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        nt_set_lane(out, lane, nt_reject(nt_get_lane(a, lane), nt_get_lane(normals, lane)));
}

NT_INLINE void project_edges(nt_lanes *restrict out, triangle_block *restrict block, int from,
                             int to)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_vec3 edge = nt_sub(nt_get_lane(block->positions[to], lane),
                              nt_get_lane(block->positions[from], lane));
        nt_set_lane(out, lane, nt_reject(edge, nt_get_lane(block->normals[from], lane)));
    }
}

/* What `unit` multiplies each vector by. Only one whose square is zero can fail to be live. */
NT_INLINE void find_unit_factors(float *restrict factors, nt_lanes *restrict a)
{
    uint32_t any_zero = 0;
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        float square = nt_dot(nt_get_lane(a, lane), nt_get_lane(a, lane));
        factors[lane] = 1 / sqrtf(square);
        any_zero |= 0u - (square == 0);
    }
    if (any_zero)
        for (size_t lane = 0; lane < NT_BLOCK; lane++)
            factors[lane] = unit_factor(nt_get_lane(a, lane));
}

/* The angle at corner k in the plane of its normal, by area also times the two edges' lengths. */
static void find_weights(float *restrict weights, triangle_block *restrict block, int k,
                         bool by_area)
{
    NT_ALIGNED nt_lanes back[3], ahead[3], back_factors, ahead_factors;
    project_edges(back, block, k, (k + 2) % 3);
    project_edges(ahead, block, k, (k + 1) % 3);
    find_unit_factors(back_factors, back);
    find_unit_factors(ahead_factors, ahead);
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        weights[lane] = nt_max(nt_dot(nt_scale(back_factors[lane], nt_get_lane(back, lane)),
                                      nt_scale(ahead_factors[lane], nt_get_lane(ahead, lane))),
                               -1);
    for (size_t lane = 0; lane < NT_BLOCK; lane++) /* apart, each half of the clamp is one step */
        weights[lane] = nt_min(weights[lane], 1);
    nt_acos_lanes(weights);
    if (by_area)
        for (size_t lane = 0; lane < NT_BLOCK; lane++)
            weights[lane] *=
                nt_length(nt_get_lane(back, lane)) * nt_length(nt_get_lane(ahead, lane));
}

/* A loose triangle adds nothing, even where its angle or direction is NaN. */
NT_INLINE void set_term(corner_block *corners, const triangle_block *block, size_t lane,
                        nt_vec3 value)
{
    bool sound = !(block->tags[lane] & TAG_LOOSE);
    nt_set_lane(corners->terms, lane, kept_if(sound, nt_scale(corners->weight[lane], value)));
}

static void weigh_tangents(corner_block *restrict corners, triangle_block *restrict block, int k,
                           bool by_area)
{
    NT_ALIGNED nt_lanes factors;
    project(corners->s, block->s, block->normals[k]);
    find_unit_factors(factors, corners->s);
    find_weights(corners->weight, block, k, by_area);
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        set_term(corners, block, lane, nt_scale(factors[lane], nt_get_lane(corners->s, lane)));
}

NT_INLINE uint32_t ways_along(float component, uint32_t bit)
{
    return nt_bits_if(component > CLEAR_COMPONENT, bit) |
           nt_bits_if(component < -CLEAR_COMPONENT, bit << 1);
}

NT_INLINE uint32_t ways_of(nt_vec3 direction, uint32_t bit)
{
    return ways_along(direction.x, bit) | ways_along(direction.y, bit << 2) |
           ways_along(direction.z, bit << 4);
}

static void tag_terms(corner_block *restrict corners, triangle_block *restrict block, int k)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_vec3 normal = nt_get_lane(block->normals[k], lane);
        nt_vec3 s = nt_get_lane(corners->s, lane);
        nt_vec3 t = nt_reject(nt_get_lane(block->t, lane), normal);
        uint32_t ways = ways_of(s, TAG_FIRST_WAY) | ways_of(t, TAG_FIRST_WAY << 6);
        corners->terms[3][lane] =
            nt_bits_float(block->tags[lane] | (ways ^ (TAG_S_WAYS | TAG_T_WAYS)) |
                          nt_bits_if(nt_dot(normal, normal) > 2, TAG_WILD));
    }
}

static void weigh_bitangents(corner_block *restrict corners, triangle_block *restrict block, int k)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        set_term(corners, block, lane,
                 flat(nt_get_lane(block->t, lane), nt_get_lane(block->normals[k], lane)));
}

static void weigh_magnitudes(corner_block *restrict corners, triangle_block *restrict block)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        set_term(corners, block, lane,
                 (nt_vec3){block->s_magnitude[lane], block->t_magnitude[lane], 1});
}

static void transpose_terms(record *restrict terms, corner_block *restrict corners, int k)
{
    nt_lanes_to_rows((float *)(terms + k), 3, corners->terms);
}

/* Of corner k of each triangle. */
static void store_terms(const nt_mikk *mikk, int channel, corner_block *restrict corners,
                        const triangle_block *block, size_t first, size_t count, uint32_t k)
{
    const tangent_homes homes = homes_of(mikk);
    bool is_cut = channel == TANGENT && mikk->cut.pieces;
    if (!is_cut && count == NT_BLOCK) {
        nt_lanes_to_rows((float *)(mikk->records[channel] + 3 * first + k), 3, corners->terms);
        return;
    }
    void *places[NT_BLOCK];
    record unused;
    uint32_t corner = 3 * (uint32_t)first + k;
    if (is_cut)
        for (uint32_t lane = 0; lane < (uint32_t)count; lane++)
            places[lane] = tangent_record(homes, corner + 3 * lane, block->marks[k][lane]);
    else
        for (size_t lane = 0; lane < count; lane++)
            places[lane] = mikk->records[channel] + corner + 3 * lane;
    for (size_t lane = count; lane < NT_BLOCK; lane++)
        places[lane] = &unused;
    nt_write_rows(places, NULL, 0, corners->terms);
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
    uint32_t seen = 0;

    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        load_triangles(&block, mikk->mesh, &mikk->cut, first, count);
        classify_triangles(&block, mikk->mesh->v_down);
        for (int k = 0; k < 3; k++) {
            prefetch_records(mikk, first + NT_BLOCK, k);
            weigh_tangents(&corners, &block, k, mikk->options.by_area);
            prefetch_triangles(mikk->mesh, &mikk->cut, first, k);
            tag_terms(&corners, &block, k);
            store_terms(mikk, TANGENT, &corners, &block, first, count, k);
            if (mikk->channels == 1)
                continue;
            weigh_bitangents(&corners, &block, k);
            store_terms(mikk, BITANGENT, &corners, &block, first, count, k);
            weigh_magnitudes(&corners, &block);
            store_terms(mikk, MAGNITUDES, &corners, &block, first, count, k);
        }
        seen |= store_kinds(mikk->kinds + first, &block, count);
    }
    if (seen & KIND_COLLAPSED)
        nt_atomic_store(&mikk->found.collapsed, true);
}

static void add_terms(record *restrict sums, const uint32_t *slots, const record *restrict terms,
                      size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float sum[4], term[4];
        memcpy(sum, &sums[slots[i]], sizeof sum);
        memcpy(term, &terms[i], sizeof term);
        for (size_t k = 0; k < 4; k++)
            sum[k] += term[k];
        memcpy(&sums[slots[i]], sum, sizeof sum);
    }
}

void NT_KERNEL(nt_sum_corners)(void *context, nt_range range)
{
    const nt_pose_job *job = context;
    const nt_plan *plan = job->plan;
    NT_ALIGNED triangle_block block;
    NT_ALIGNED corner_block corners;
    NT_ALIGNED record terms[3 * NT_BLOCK];
    memset(corners.terms[3], 0, sizeof corners.terms[3]); /* the fans are known, so no tags */

    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        load_triangles(&block, &job->mesh, &plan->cut, first, count);
        classify_triangles(&block, job->mesh.v_down);
        for (int k = 0; k < 3; k++) {
            prefetch_triangles(&job->mesh, &plan->cut, first, k);
            weigh_tangents(&corners, &block, k, plan->options.by_area);
            transpose_terms(terms, &corners, k);
        }
        add_terms(job->sums, plan->slots + 3 * first, terms, 3 * count);
    }
}
