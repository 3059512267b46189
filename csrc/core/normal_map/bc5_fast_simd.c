/* The quick BC5 encoder. Each channel is fitted alone, with a palette of seven steps. It tries a
 * few pairs of endpoints where the full encoder searches a grid. A lane is a block, and values are
 * in endpoint steps above the range's minimum, from 0 to `top`. */
#include "math/transpose.h"
#include "normal_map/bc5_texels.h"
#include "normal_map/directions.h"
#include "runtime/atomic.h"

enum { ROW_FLOATS = 4 * 3 }; /* in one row of one block */

typedef struct endpoints {
    nt_lanes low, high;
} endpoints;

typedef struct channel {
    nt_lanes target[TEXELS];
    nt_lanes weight[TEXELS]; /* the squared angle that a unit of error costs, with z rebuilt */
} channel;

/* Fills xyz[3 * texel + component] from NT_BLOCK blocks side by side, `pitch` floats a row. */
static void transpose_blocks(const float *corner, size_t pitch, nt_lanes *restrict xyz)
{
    uint32_t quads[NT_BLOCK];
    for (uint32_t lane = 0; lane < NT_BLOCK; lane++)
        quads[lane] = lane * (ROW_FLOATS / 4);
    for (size_t row = 0; row < 4; row++)
        for (size_t at = 0; at < ROW_FLOATS; at += 4)
            nt_rows_to_lanes(xyz + row * ROW_FLOATS + at, 4, corner + row * pitch + at, quads, 1);
}

static void load_blocks(const nt_bc5_job *job, size_t first, size_t count, nt_lanes *restrict xyz)
{
    size_t across = (job->width + 3) / 4, x = first % across * 4, y = first / across * 4;
    if (x + 4 * NT_BLOCK <= job->width && y + 4 <= job->height) {
        transpose_blocks(job->normals + 3 * (y * job->width + x), 3 * job->width, xyz);
        return;
    }
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        size_t where[TEXELS];
        locate(job, first + nt_min_size(lane, count - 1), where);
        for (int texel = 0; texel < TEXELS; texel++)
            nt_set_lane(xyz + 3 * texel, lane, nt_load(job->normals + 3 * where[texel]));
    }
}

/* Returns whether every texel is above the horizon, and of a length that needs no care. */
static bool pose_channels(nt_lanes *restrict xyz, float top, float green, channel *restrict both)
{
    /* The slope of z is infinite at the horizon; this holds it to that of a tilt of 84 degrees. */
    const float least_z_squared = 0.01f;
    float half = top / 2, green_half = green * half;
    int ordinary = 1;
    for (int texel = 0; texel < TEXELS; texel++)
        for (size_t lane = 0; lane < NT_BLOCK; lane++) {
            nt_vec3 v = nt_get_lane(xyz + 3 * texel, lane);
            float square = nt_dot(v, v), length = sqrtf(square);
            ordinary &= (v.z >= 0) & (square > 1e-20f) & (square < 1e20f);
            float z_squared = nt_max(least_z_squared * square, v.z * v.z);
            float per_both = 1 / (length * z_squared);
            float per_length = per_both * z_squared, per_z_squared = per_both * length;
            both[0].target[texel][lane] = v.x * per_length * half + half;
            both[1].target[texel][lane] = v.y * per_length * green_half + half;
            both[0].weight[texel][lane] = 1 + v.x * v.x * per_z_squared;
            both[1].weight[texel][lane] = 1 + v.y * v.y * per_z_squared;
        }
    return ordinary;
}

/* Normalises the texels of extreme length, and returns whether two channels can hold them all. */
static bool normalise(nt_lanes *xyz)
{
    int held = 1;
    for (int texel = 0; texel < TEXELS; texel++)
        for (size_t lane = 0; lane < NT_BLOCK; lane++) {
            nt_vec3 v = nt_get_lane(xyz + 3 * texel, lane), n = held_or_below(v);
            float square = nt_dot(v, v);
            held &= n.z >= -NT_DOMAIN_SLACK;
            nt_set_lane(xyz + 3 * texel, lane,
                        nt_select((square > 1e-20f) & (square < 1e20f), v, n));
        }
    return held;
}

static size_t first_refused(const nt_bc5_job *job, size_t first, size_t count)
{
    size_t found = NT_NOWHERE, where[TEXELS];
    for (size_t block = first; block < first + count; block++) {
        locate(job, block, where);
        for (int texel = 0; texel < TEXELS; texel++)
            if (!(held_or_below(nt_load(job->normals + 3 * where[texel])).z >= -NT_DOMAIN_SLACK))
                found = nt_min_size(found, where[texel]);
    }
    return found;
}

NT_INLINE void set_endpoints(endpoints *e, size_t lane, float low, float high, float top)
{
    e->low[lane] = nt_min(nt_max(0, nearest_whole(low)), top - 1);
    e->high[lane] = nt_min(nt_max(e->low[lane] + 1, nearest_whole(high)), top);
}

/* How many steps above `low` the target is, once it is brought between the endpoints. */
NT_INLINE float steps_to(float target, float low, float high, float per_step)
{
    return (nt_clamp(target, low, high) - low) * per_step;
}

static void find_extremes(const channel *restrict c, endpoints *restrict range)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        float low = c->target[0][lane], high = low;
        for (int texel = 1; texel < TEXELS; texel++)
            low = nt_min(low, c->target[texel][lane]), high = nt_max(high, c->target[texel][lane]);
        range->low[lane] = low, range->high[lane] = high;
    }
}

/* The least-squares line through the targets, against the levels that `range` gives them. A block
 * of one value has no line, and takes the two codes around that value. */
static void fit_line(const channel *restrict c, const endpoints *restrict range, float top,
                     endpoints *restrict fitted)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        float low = range->low[lane], per_step = 7 / nt_max(range->high[lane] - low, 1e-3f);
        float w = 0, wk = 0, wkk = 0, wt = 0, wkt = 0;
        for (int texel = 0; texel < TEXELS; texel++) {
            float t = c->target[texel][lane] - low, k = nearest_whole(t * per_step);
            float weight = c->weight[texel][lane], weighted = weight * k;
            w += weight, wk += weighted, wkk += weighted * k;
            wt += weight * t, wkt += weighted * t;
        }
        float step = (w * wkt - wk * wt) / nt_max(w * wkk - wk * wk, 1);
        float start = low + (wt - step * wk) / w, outward = nt_max(0.49f - step, 0);
        set_endpoints(fitted, lane, start - outward, start + 7 * step + outward, top);
    }
}

static void price(const channel *restrict c, const endpoints *restrict e, float *restrict cost)
{
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        float low = e->low[lane], high = e->high[lane], sum = 0;
        float step = (high - low) * (1.0f / 7), per_step = 7 / (high - low);
        for (int texel = 0; texel < TEXELS; texel++) {
            float target = c->target[texel][lane];
            float miss =
                (target - low) - step * nearest_whole(steps_to(target, low, high, per_step));
            sum += c->weight[texel][lane] * miss * miss;
        }
        cost[lane] = sum;
    }
}

/* The extremes compete with the fitted line. Where they are closer than seven codes, they are moved
 * that far apart, since such a palette holds values that came from 8 bits exactly. */
static void choose_endpoints(const channel *restrict c, float top, endpoints *restrict best)
{
    endpoints range, plain;
    nt_lanes fitted_cost, plain_cost;
    find_extremes(c, &range);
    fit_line(c, &range, top, best);
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        set_endpoints(&plain, lane, range.low[lane],
                      nt_max(range.high[lane], nearest_whole(range.low[lane]) + 7), top);
    price(c, best, fitted_cost);
    price(c, &plain, plain_cost);
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        bool better = plain_cost[lane] < fitted_cost[lane];
        best->low[lane] = nt_pick(better, plain.low[lane], best->low[lane]);
        best->high[lane] = nt_pick(better, plain.high[lane], best->high[lane]);
    }
}

/* The 3-bit codes of eight texels. Levels 0 to 7 have the codes 1, 7, 6, 5, 4, 3, 2, 0. */
NT_INLINE uint32_t pack_codes(const nt_lanes *targets, size_t lane, float low, float high)
{
    float per_step = 7 / (high - low);
    uint32_t levels = 0;
    for (int texel = 0; texel < 8; texel++)
        levels |= (uint32_t)(int32_t)(steps_to(targets[texel][lane], low, high, per_step) + 0.5f)
                  << 3 * texel;
    /* All eight at once: negate each modulo 8, and then exchange 0 and 1. */
    const uint32_t ones = 011111111;
    uint32_t negated = ((~levels & 3 * ones) + ones) ^ (~levels & 4 * ones);
    return negated ^ (~(negated >> 1 | negated >> 2) & ones);
}

/* Writes 8 bytes of each of `count` blocks. Seven steps are marked by storing `high` first. */
static void store_channel(const channel *restrict c, const endpoints *restrict e, int minimum,
                          size_t count, uint8_t *restrict bytes)
{
    uint32_t words[NT_BLOCK][2];
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        float low = e->low[lane], high = e->high[lane];
        uint32_t upper = pack_codes(c->target, lane, low, high);
        uint32_t lower = pack_codes(c->target + 8, lane, low, high);
        uint32_t e0 = (uint32_t)((int)high + minimum) & 255;
        uint32_t e1 = (uint32_t)((int)low + minimum) & 255;
        words[lane][0] = e0 | e1 << 8 | upper << 16;
        words[lane][1] = upper >> 16 | lower << 8;
    }
    for (size_t lane = 0; lane < count; lane++) /* every supported platform is little-endian */
        memcpy(bytes + 16 * lane, words[lane], sizeof *words);
}

void NT_KERNEL(nt_encode_bc5_blocks_fast)(void *context, nt_range range)
{
    nt_bc5_job *job = context;
    float top = job->is_signed ? 254 : 255, green = job->green_down ? -1.0f : 1.0f;
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        NT_ALIGNED nt_lanes xyz[3 * TEXELS];
        NT_ALIGNED channel both[2];
        load_blocks(job, first, count, xyz);
        if (!pose_channels(xyz, top, green, both)) {
            if (!normalise(xyz)) {
                nt_atomic_min(&job->first_bad, first_refused(job, first, count));
                continue;
            }
            pose_channels(xyz, top, green, both);
        }
        for (size_t c = 0; c < 2; c++) {
            NT_ALIGNED endpoints best;
            choose_endpoints(&both[c], top, &best);
            store_channel(&both[c], &best, job->is_signed ? -127 : 0, count,
                          job->blocks + 16 * first + 8 * c);
        }
    }
}
