/* A block goes through: coordinates, levels, footprints, texels. */
#include "math/half_turns.h"
#include "texture/cube.h"
#include "texture/fetch.h"
#include "texture/interior.h"
#include "texture/sample.h"

typedef struct sample_block {
    size_t first, count;
    int axes;
    nt_lanes coordinates[3];
    nt_int_lanes face;
    nt_int_lanes level;      /* the one being read */
    nt_lanes level_fraction; /* the weight of the next */
    nt_int_lanes undefined;  /* lanes that NaN went into */
    nt_footprints at;
} sample_block;

static void load_rows(nt_lanes *lanes, int width, nt_rows rows, const sample_block *block)
{
    if (width == 1)
        nt_load_block(lanes, 1, rows, block->first, block->count);
    else if (width == 2)
        nt_load_block(lanes, 2, rows, block->first, block->count);
    else
        nt_load_block(lanes, 3, rows, block->first, block->count);
}

NT_INLINE void mark_nan(int32_t *restrict undefined, const float *restrict values)
{
    for (int lane = 0; lane < NT_BLOCK; lane++)
        undefined[lane] |= values[lane] != values[lane];
}

/* A zero direction looks along +x, and one that is not finite, nowhere. */
static void settle_directions(sample_block *block)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_vec3 d = nt_get_lane(block->coordinates, lane);
        float longest = nt_max(nt_max(fabsf(d.x), fabsf(d.y)), fabsf(d.z));
        block->coordinates[0][lane] = longest == 0 ? 1 : d.x;
        block->undefined[lane] |= longest == INFINITY;
    }
}

static void project_on_cube(sample_block *block)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_on_face p = nt_choose_face(nt_get_lane(block->coordinates, lane));
        block->face[lane] = p.face;
        block->coordinates[0][lane] = 0.5f * (p.s / p.major) + 0.5f;
        block->coordinates[1][lane] = 0.5f * (p.t / p.major) + 0.5f;
    }
}

static void project_on_latlong(sample_block *block)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_dvec3 d = nt_widen(nt_get_lane(block->coordinates, lane));
        block->coordinates[0][lane] = (float)(0.5 * nt_atan2pi(-d.z, d.x));
        block->coordinates[1][lane] = (float)nt_atan2pi(sqrt(d.x * d.x + d.z * d.z), d.y);
    }
}

static void find_coordinates(const nt_sample_job *job, sample_block *block)
{
    nt_lookup lookup = job->sampler->lookup;
    int width = lookup <= NT_LOOKUP_3D ? block->axes : 3;
    load_rows(block->coordinates, width, job->points->coordinates, block);
    memset(block->undefined, 0, sizeof block->undefined);
    for (int k = 0; k < width; k++)
        mark_nan(block->undefined, block->coordinates[k]);
    if (lookup <= NT_LOOKUP_3D)
        return;
    settle_directions(block);
    if (lookup == NT_LOOKUP_CUBE)
        project_on_cube(block);
    else
        project_on_latlong(block);
}

/* Of x >= 1, to 1e-7, and exact at powers of two: the exponent, plus the series of 2 atanh(t) for
 * a mantissa between sqrt(1/2) and sqrt(2). */
NT_INLINE float portable_log2(float x)
{
    uint32_t bits = nt_float_bits(x), exponent = (bits - nt_float_bits(0.70710678f)) >> 23;
    float mantissa = nt_bits_float(bits - (exponent << 23));
    float t = (mantissa - 1) / (mantissa + 1), s = t * t;
    float series = t * (1 + s * (1.0f / 3 + s * (1.0f / 5 + s * (1.0f / 7))));
    return (float)(int32_t)exponent + 2.88539008f * series;
}

/* The squared length, in texels of level 0, of a pixel's step. */
static void measure_step(float *restrict square, const nt_sample_job *job, nt_rows derivative,
                         sample_block *block)
{
    nt_lanes step[3];
    load_rows(step, block->axes, derivative, block);
    memset(square, 0, sizeof(nt_lanes));
    for (int k = 0; k < block->axes; k++) {
        float size = (float)job->sampler->levels[0].size[k];
        for (int lane = 0; lane < NT_BLOCK; lane++)
            square[lane] += (size * step[k][lane]) * (size * step[k][lane]);
    }
    mark_nan(block->undefined, square);
}

static void find_levels(const nt_sample_job *job, sample_block *block)
{
    nt_lanes level, across, down;
    if (job->points->level.data) {
        load_rows(&level, 1, job->points->level, block);
        mark_nan(block->undefined, level);
    } else {
        measure_step(across, job, job->points->ddx, block);
        measure_step(down, job, job->points->ddy, block);
        for (int lane = 0; lane < NT_BLOCK; lane++)
            level[lane] =
                0.5f * portable_log2(nt_confine(nt_max(across[lane], down[lane]), 1, 0x1p64f));
    }
    float last = (float)(job->sampler->level_count - 1);
    float round_up_above = job->sampler->between_levels ? 1.0f : 0.5f;
    for (int lane = 0; lane < NT_BLOCK; lane++) {
        float confined = nt_confine(level[lane], 0, last);
        float fraction = confined - (float)(int32_t)confined;
        block->level[lane] = (int32_t)confined + (fraction > round_up_above);
        block->level_fraction[lane] = fraction;
    }
}

static void choose_images(const nt_sampler *sampler, sample_block *block)
{
    for (int lane = 0; lane < NT_BLOCK; lane++) {
        const nt_texture *level = &sampler->levels[block->level[lane]];
        size_t face = (size_t)level->size[0] * (size_t)level->size[1] * level->channels;
        block->at.images.texels[lane] =
            nt_stored_at(level->texels, level->storage, (size_t)block->face[lane] * face);
        for (int k = 0; k < 3; k++)
            block->at.images.size[k][lane] = level->size[k];
    }
}

/* Extends the first `count` corners along `axis`, doubling them if the read is linear. */
NT_INLINE void extend_corners(nt_footprints *at, int count, int axis, bool linear)
{
    const int32_t *width = at->images.size[0], *height = at->images.size[1];
    for (int side = linear; side >= 0; side--) {
        const int32_t *index = at->spans[axis].index[side];
        nt_int_lanes offset;
        for (int lane = 0; lane < NT_BLOCK; lane++)
            offset[lane] = index[lane] * width[lane] * (axis == 2 ? height[lane] : 1);
        for (int corner = 0; corner < count; corner++)
            for (int lane = 0; lane < NT_BLOCK; lane++) {
                int32_t texel = at->corners[corner][lane];
                at->corners[side * count + corner][lane] =
                    (texel | offset[lane]) < 0 ? NT_ON_BORDER : texel + offset[lane];
            }
    }
}

static void find_footprints(const nt_sampler *sampler, sample_block *block)
{
    nt_footprints *at = &block->at;
    bool linear = sampler->linear;
    int32_t signs = 0;
    for (int k = 0; k < block->axes; k++) {
        nt_span *span = &at->spans[k];
        nt_wrap mode = sampler->wrapping.mode[k];
        nt_find_span(span, block->coordinates[k], at->images.size[k], mode, linear);
        for (int side = 0; side <= linear; side++) {
            if (k == 1 && sampler->v_up)
                nt_flip_indices(span->index[side], at->images.size[k]);
            if (mode >= NT_WRAP_BORDER)
                for (int lane = 0; lane < NT_BLOCK; lane++)
                    signs |= span->index[side][lane];
        }
    }
    at->on_border = signs < 0;
    at->mixed_axes = linear ? block->axes : 0;
    memcpy(at->corners, at->spans[0].index, sizeof at->spans[0].index);
    if (block->axes > 1)
        extend_corners(at, linear ? 2 : 1, 1, linear);
    if (block->axes > 2)
        extend_corners(at, linear ? 4 : 1, 2, linear);
}

/* Reads again the few lanes whose footprints were clamped at the edge of a face. */
static void mend_cube_edges(const nt_sampler *sampler, const sample_block *block, float *out)
{
    const nt_span *spans = block->at.spans;
    for (size_t lane = 0; lane < block->count; lane++) {
        bool clamped = spans[0].index[0][lane] == spans[0].index[1][lane] ||
                       spans[1].index[0][lane] == spans[1].index[1][lane];
        const nt_texture *level = &sampler->levels[block->level[lane]];
        if (clamped && !block->undefined[lane])
            nt_read_across_faces(level, block->face[lane], block->coordinates[0][lane],
                                 block->coordinates[1][lane], out + lane * level->channels);
    }
}

static void read_level(const nt_sampler *sampler, sample_block *block, float *out)
{
    bool cube = sampler->lookup == NT_LOOKUP_CUBE;
    if (cube || sampler->level_count > 1)
        choose_images(sampler, block);
    find_footprints(sampler, block);
    nt_fetch(&block->at, sampler->levels, sampler->wrapping.border, out, block->count);
    if (cube && sampler->linear)
        mend_cube_edges(sampler, block, out);
}

static void mix_in_next_level(const nt_sampler *sampler, sample_block *block,
                              float *restrict coarser, float *restrict out)
{
    int32_t any = 0;
    for (int lane = 0; lane < NT_BLOCK; lane++) {
        int32_t between = block->level_fraction[lane] > 0;
        block->level[lane] += between;
        any |= between;
    }
    if (!any)
        return;
    read_level(sampler, block, coarser);
    size_t channels = sampler->levels[0].channels;
    for (size_t lane = 0; lane < block->count; lane++)
        for (size_t i = lane * channels; i < (lane + 1) * channels; i++)
            out[i] = nt_mix_texels(out[i], coarser[i], block->level_fraction[lane]);
}

static void write_nan(const sample_block *block, size_t channels, float *out)
{
    int32_t any = 0;
    for (int lane = 0; lane < NT_BLOCK; lane++)
        any |= block->undefined[lane];
    for (size_t lane = 0; any && lane < block->count; lane++)
        for (size_t c = 0; block->undefined[lane] && c < channels; c++)
            out[lane * channels + c] = NAN;
}

static bool chooses_levels(const nt_sample_points *points)
{
    return points->level.data || points->ddx.data;
}

static void sample_any(const nt_sample_job *job, sample_block *block, size_t first, nt_range range)
{
    const nt_sampler *sampler = job->sampler;
    size_t channels = sampler->levels[0].channels;
    float *out = job->out + first * channels;
    block->first = first, block->count = nt_min_size(NT_BLOCK, range.end - first);
    find_coordinates(job, block);
    if (chooses_levels(job->points))
        find_levels(job, block);
    read_level(sampler, block, out);
    if (job->coarser)
        mix_in_next_level(sampler, block, job->coarser + range.worker * NT_BLOCK * channels, out);
    write_nan(block, channels, out);
}

/* Does the range's whole blocks, finding each a step ahead of reading it. Returns where they end.
 */
static size_t sample_interiors(const nt_sample_job *job, sample_block *block, nt_range range)
{
    const nt_sampler *sampler = job->sampler;
    size_t blocks = (range.end - range.begin) / NT_BLOCK, first = range.begin;
    nt_interior pair[2];
    if (blocks > 0)
        nt_find_interior(&pair[0], sampler, job->points->coordinates, first);
    for (size_t k = 0; k < blocks; k++, first += NT_BLOCK) {
        nt_interior *now = &pair[k % 2], *next = k + 1 < blocks ? &pair[1 - k % 2] : now;
        if (next != now)
            nt_find_interior(next, sampler, job->points->coordinates, first + NT_BLOCK);
        if (now->inside)
            nt_read_interior(now, next, sampler, job->out + first * sampler->levels[0].channels);
        else
            sample_any(job, block, first, range);
    }
    return first;
}

void NT_KERNEL(nt_sample_range)(void *context, nt_range range)
{
    const nt_sample_job *job = context;
    nt_lookup lookup = job->sampler->lookup;
    sample_block block = {.axes = lookup <= NT_LOOKUP_3D ? (int)lookup : 2};
    choose_images(job->sampler, &block);

    size_t first = range.begin;
    if (nt_has_interior(job->sampler) && !chooses_levels(job->points))
        first = sample_interiors(job, &block, range);
    for (; first < range.end; first += NT_BLOCK)
        sample_any(job, &block, first, range);
}
