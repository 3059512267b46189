/* Rules 2 and 5, as far as one triangle can take them alone: each corner's terms of its sums. The
 * loops are short so that the processor overlaps their square roots and divisions. */
#include "mesh/mikktspace/plan.h"
#include "mesh/mikktspace/state.h"
#include "mesh/mikktspace/triangle_block.h"

/* One corner of each triangle. */
typedef struct corner_block {
    nt_lanes s[3]; /* in the plane of the normal, but not yet of unit length */
    nt_lanes weight;
    nt_lanes terms[4];
} corner_block;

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
                          nt_bits_if(nt_dot(normal, normal) > 2, TAG_WILD) |
                          nt_bits_if(fabsf(nt_dot(s, normal)) > SMALL_LEAN, TAG_LEANING));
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

/* Of corner k of each triangle. */
static void store_terms(const nt_mikk *mikk, int channel, corner_block *restrict corners,
                        const triangle_block *block, uint32_t k)
{
    const tangent_homes homes = homes_of(mikk);
    bool is_cut = channel == TANGENT && mikk->cut.pieces;
    size_t count = block->count;
    uint32_t corner = 3 * (uint32_t)block->first + k;
    if (is_of_quads(block)) { /* the records of a run of quads lie evenly */
        record *start = record_of(mikk, channel, corner);
        nt_lanes_to_rows((float *)start, (size_t)(record_of(mikk, channel, corner + 6) - start),
                         corners->terms);
        return;
    }
    if (!is_cut && count == NT_BLOCK) {
        nt_lanes_to_rows((float *)(mikk->records[channel] + corner), 3, corners->terms);
        return;
    }
    void *places[NT_BLOCK];
    record unused;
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

NT_INLINE uint32_t store_kinds(uint8_t *restrict kinds, const triangle_block *block, size_t step)
{
    uint32_t seen = 0;
    for (size_t lane = 0, count = block->count; lane < count; lane++) {
        kinds[lane * step] = (uint8_t)block->kinds[lane];
        seen |= block->kinds[lane];
    }
    return seen;
}

/* Meanwhile it asks for the block that starts at triangle `next`. */
static void weigh_block(nt_mikk *mikk, triangle_block *restrict block, size_t next)
{
    NT_ALIGNED corner_block corners;
    classify_triangles(block, mikk->mesh->v_down);
    for (int k = 0; k < 3; k++) {
        prefetch_records(mikk, next, k);
        weigh_tangents(&corners, block, k, mikk->options.by_area);
        prefetch_triangles(mikk->mesh, &mikk->cut, next, k);
        tag_terms(&corners, block, k);
        store_terms(mikk, TANGENT, &corners, block, k);
        if (mikk->channels == 1)
            continue;
        weigh_bitangents(&corners, block, k);
        store_terms(mikk, BITANGENT, &corners, block, k);
        weigh_magnitudes(&corners, block);
        store_terms(mikk, MAGNITUDES, &corners, block, k);
    }
    uint8_t *kinds = mikk->kinds + block->first;
    uint32_t seen =
        is_of_quads(block) ? store_kinds(kinds, block, 2) : store_kinds(kinds, block, 1);
    if (seen & KIND_COLLAPSED)
        nt_atomic_max(&mikk->found.collapsed, true);
}

void NT_KERNEL(nt_weigh_corners)(void *context, nt_range range)
{
    nt_mikk *mikk = context;
    triangle_block blocks[2];
    for (size_t first = range.begin, count; first < range.end; first += count) {
        count = load_blocks(blocks, mikk->mesh, &mikk->cut, first, range.end);
        for (size_t i = 0; i * NT_BLOCK < count; i++)
            weigh_block(mikk, &blocks[i], first + count + i * NT_BLOCK);
    }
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

/* Corner k of lane i goes to terms[3 * i * block->step + k]. */
static void weigh_posed_block(record *restrict terms, const nt_pose_job *job,
                              triangle_block *restrict block, size_t next)
{
    NT_ALIGNED corner_block corners;
    memset(corners.terms[3], 0, sizeof corners.terms[3]); /* the fans are known, so no tags */
    classify_triangles(block, job->mesh.v_down);
    for (int k = 0; k < 3; k++) {
        prefetch_triangles(&job->mesh, &job->plan->cut, next, k);
        weigh_tangents(&corners, block, k, job->plan->options.by_area);
        nt_lanes_to_rows((float *)(terms + k), 3 * block->step, corners.terms);
    }
}

void NT_KERNEL(nt_sum_corners)(void *context, nt_range range)
{
    const nt_pose_job *job = context;
    triangle_block blocks[2];
    NT_ALIGNED record terms[2 * BLOCK_CORNERS];
    for (size_t first = range.begin, count; first < range.end; first += count) {
        count = load_blocks(blocks, &job->mesh, &job->plan->cut, first, range.end);
        for (size_t i = 0; i * NT_BLOCK < count; i++)
            weigh_posed_block(terms + 3 * i, job, &blocks[i], first + count + i * NT_BLOCK);
        add_terms(job->sums, job->plan->slots + 3 * first, terms, 3 * count);
    }
}
