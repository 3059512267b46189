/* An error in x or y also moves the z that is rebuilt from them, the more so the steeper the
 * normal, and errors of opposite sign can cancel there. For decoded (x + dx, y + dy, z + dz) in the
 * disc,
 *
 *     angle^2 ~ dx^2 + dy^2 + dz^2      dz = -(gx * dx + gy * dy)      gx = (2x + dx) / (2z + dz)
 *
 * With one channel's error held, that is a parabola in the other's, so the channels take turns to
 * search for endpoints. Each texel then takes the truly closest of the 64 pairs of palette entries.
 */
#include "normal_map/bc5_encode.h"
#include "normal_map/bc5_search.h"
#include "normal_map/directions.h"
#include "runtime/atomic.h"

/* Unit vectors for the texels of LANES blocks. */
typedef struct tiles {
    per_texel at[3];
} tiles;

typedef struct solution {
    palette palettes[2];
    per_texel pair; /* 8 * red's entry + green's, entries counting up from `low` */
    tiles decoded;
    per_block cost;
} solution;

NT_INLINE nt_vec3 get_texel(const tiles *from, int texel, int lane)
{
    return (nt_vec3){from->at[0][texel][lane], from->at[1][texel][lane], from->at[2][texel][lane]};
}

NT_INLINE void set_texel(tiles *to, int texel, int lane, nt_vec3 n)
{
    to->at[0][texel][lane] = n.x, to->at[1][texel][lane] = n.y, to->at[2][texel][lane] = n.z;
}

/* Returns the first texel that two channels cannot hold, or NT_NOWHERE. */
static size_t load_tiles(const nt_bc5_job *job, size_t first, size_t count, tiles *restrict normals)
{
    size_t where[LANES][TEXELS];
    for (int lane = 0; lane < LANES; lane++) {
        locate(job, first + nt_min_size((size_t)lane, count - 1), where[lane]);
        for (int texel = 0; texel < TEXELS; texel++)
            set_texel(normals, texel, lane, nt_load(job->normals + 3 * where[lane][texel]));
    }

    float green = job->green_down ? -1.0f : 1.0f;
    int refused = 0;
    for (int texel = 0; texel < TEXELS; texel++)
        for (int lane = 0; lane < LANES; lane++) {
            nt_vec3 n = held_or_below(get_texel(normals, texel, lane));
            n.y *= green;
            set_texel(normals, texel, lane, n);
            refused += n.z >= -NT_DOMAIN_SLACK ? 0 : 1;
        }

    size_t first_bad = NT_NOWHERE;
    for (int texel = 0; texel < TEXELS && refused; texel++)
        for (int lane = 0; lane < LANES; lane++)
            if (!(normals->at[2][texel][lane] >= -NT_DOMAIN_SLACK))
                first_bad = nt_min_size(first_bad, where[lane][texel]);
    return first_bad;
}

/* Channel `c`'s parabolas, while the other channel stays as it is in `decoded`. */
static void pose_fit(const tiles *restrict normals, const tiles *restrict decoded, int c,
                     const per_block noise, channel_fit *restrict fit)
{
    /* The slope is infinite at the horizon; this holds it to that of a tilt of 84 degrees. */
    const float least_z_sum = 0.2f;
    float top = fit->top, half = top / 2;
    for (int texel = 0; texel < TEXELS; texel++)
        for (int lane = 0; lane < LANES; lane++) {
            float own = normals->at[c][texel][lane], other = normals->at[1 - c][texel][lane];
            float z_sum = normals->at[2][texel][lane] + decoded->at[2][texel][lane];
            float per_z = 1 / nt_max(z_sum, least_z_sum);
            float g_own = (own + decoded->at[c][texel][lane]) * per_z;
            float g_other = (other + decoded->at[1 - c][texel][lane]) * per_z;
            float held = (decoded->at[1 - c][texel][lane] - other) * half;

            float weight = 1 + g_own * g_own, per_weight = 1 / weight;
            float target = (own + 1) * half - g_own * g_other * held * per_weight;
            fit->target[texel][lane] = target;
            fit->weight[texel][lane] = weight;
            fit->rest[texel][lane] =
                (held * held + noise[lane]) * (1 + g_other * g_other * per_weight);
            fit->to_end[texel][lane] = nt_min(fabsf(target), fabsf(top - target));
        }
}

/* The squared error to expect of a channel that has no palette yet: a third of a step. */
static void expect_noise(const per_texel values, float top, float *restrict noise)
{
    for (int lane = 0; lane < LANES; lane++) {
        float low = 1, high = -1;
        for (int texel = 0; texel < TEXELS; texel++)
            low = nt_min(low, values[texel][lane]), high = nt_max(high, values[texel][lane]);
        float error = (high - low) * (top / 2) / (7 * 3);
        noise[lane] = error * error;
    }
}

/* A palette's eight values, from -1 to 1. With five steps, entries 6 and 7 are the range's ends. */
static void list_entries(const palette *restrict p, float top, per_block *restrict entries)
{
    for (int entry = 0; entry < 8; entry++)
        for (int lane = 0; lane < LANES; lane++) {
            float k = (float)entry, steps = p->steps[lane];
            float between = (p->low[lane] * (steps - k) + p->high[lane] * k) / (steps * top);
            entries[entry][lane] = 2 * (k > steps ? k - 6 : between) - 1;
        }
}

NT_INLINE nt_vec3 rebuild_z(float x, float y)
{
    float square = x * x + y * y, scale = 1 / sqrtf(nt_max(square, 1));
    return (nt_vec3){x * scale, y * scale, sqrtf(nt_max(1 - square, 0))};
}

/* Gives each texel the pair of entries that decodes closest to it, and each block its cost. */
static void assign_texels(const tiles *restrict normals, float top, solution *restrict s)
{
    per_block entries[2][8], decoded[64][3];
    for (int c = 0; c < 2; c++)
        list_entries(&s->palettes[c], top, entries[c]);
    for (int pair = 0; pair < 64; pair++)
        for (int lane = 0; lane < LANES; lane++) {
            nt_vec3 n = rebuild_z(entries[0][pair / 8][lane], entries[1][pair % 8][lane]);
            decoded[pair][0][lane] = n.x, decoded[pair][1][lane] = n.y,
            decoded[pair][2][lane] = n.z;
        }

    memset(s->cost, 0, sizeof s->cost);
    for (int texel = 0; texel < TEXELS; texel++) {
        /* Positive floats sort as their bits do, so a pair can ride in its error's last six. */
        int32_t least[LANES];
        for (int lane = 0; lane < LANES; lane++)
            least[lane] = INT32_MAX;
        for (int pair = 0; pair < 64; pair++)
            for (int lane = 0; lane < LANES; lane++) {
                nt_vec3 n = {decoded[pair][0][lane], decoded[pair][1][lane],
                             decoded[pair][2][lane]};
                nt_vec3 chord = nt_sub(n, get_texel(normals, texel, lane));
                int32_t tagged = ((int32_t)nt_float_bits(nt_dot(chord, chord)) & ~63) | pair;
                least[lane] = tagged < least[lane] ? tagged : least[lane];
            }
        for (int lane = 0; lane < LANES; lane++)
            s->cost[lane] += sqrtf(nt_bits_float((uint32_t)least[lane] & ~63u));
        for (int lane = 0; lane < LANES; lane++) {
            int pair = least[lane] & 63;
            s->pair[texel][lane] = (float)pair;
            for (int k = 0; k < 3; k++)
                s->decoded.at[k][texel][lane] = decoded[pair][k][lane];
        }
    }
}

/* Rounds channel `c` of `decoded` to the nearest value between the palette's endpoints. */
static void round_channel(const channel_fit *restrict fit, const palette *restrict p,
                          per_block *restrict decoded)
{
    for (int texel = 0; texel < TEXELS; texel++)
        for (int lane = 0; lane < LANES; lane++) {
            float target = fit->target[texel][lane], low = p->low[lane], steps = p->steps[lane];
            float step = (p->high[lane] - low) / steps;
            float value = low + step * nearest_whole(nt_clamp((target - low) / step, 0, steps));
            bool at_end = (steps == 5) & (fit->to_end[texel][lane] < fabsf(value - target));
            float end = 2 * target < fit->top ? -1.0f : 1.0f;
            decoded[texel][lane] = at_end ? end : value * (2 / fit->top) - 1;
        }
}

/* Just inside the disc, z shoots up; anywhere outside, it is 0. So a normal at the horizon, such as
 * a black background, aims further out than rounding can bring it back, and z stops mattering. */
static void aim_past_horizon(const tiles *restrict normals, tiles *restrict aims)
{
    const float horizon_z = 0.03f, outward = 1 + 0.75f / 127, no_slope = 1e3f;
    for (int texel = 0; texel < TEXELS; texel++)
        for (int lane = 0; lane < LANES; lane++) {
            nt_vec3 n = get_texel(normals, texel, lane);
            nt_vec3 beyond = {n.x * outward, n.y * outward, no_slope};
            set_texel(aims, texel, lane, nt_select(n.z < horizon_z, beyond, n));
        }
}

/* Values that lie close to whole codes came from 8 bits. Their fractions are rounding noise, so a
 * little accuracy there is well spent on decoders that truncate. Signed ones do not agree how. */
static void weigh_truncation(const tiles *restrict normals, bool is_signed, float *restrict share)
{
    const float near_whole = 0.17f; /* the mean distance; finer values give 0.25 +- 0.03 */
    per_block distance = {0};
    for (int c = 0; c < 2; c++)
        for (int texel = 0; texel < TEXELS; texel++)
            for (int lane = 0; lane < LANES; lane++) {
                float value = (normals->at[c][texel][lane] + 1) * 127.5f;
                distance[lane] += fabsf(value - nearest_whole(value));
            }
    float wanted = is_signed ? 0 : 0.3f;
    for (int lane = 0; lane < LANES; lane++)
        share[lane] = distance[lane] < 2 * TEXELS * near_whole ? wanted : 0;
}

static void solve_roughly(const tiles *normals, const tiles *aims, channel_fit *fit, solution *s)
{
    per_block noise;
    expect_noise(normals->at[1], fit->top, noise);
    s->decoded = *aims;
    for (int c = 0; c < 2; c++) {
        pose_fit(aims, &s->decoded, c, noise, fit);
        s->palettes[c] = search_widely(fit);
        round_channel(fit, &s->palettes[c], s->decoded.at[c]);
        memset(noise, 0, sizeof noise);
    }
    assign_texels(normals, fit->top, s);
}

static void refine(const tiles *normals, const tiles *aims, channel_fit *fit, solution *s)
{
    const per_block no_noise = {0};
    for (int c = 0; c < 2; c++) {
        pose_fit(aims, &s->decoded, c, no_noise, fit);
        s->palettes[c] = search_nearby(fit, s->palettes[c]);
        round_channel(fit, &s->palettes[c], s->decoded.at[c]);
    }
    assign_texels(normals, fit->top, s);
}

static void store_channel(const solution *s, int c, size_t lane, bool is_signed, uint8_t *bytes)
{
    /* From our entries to the format's codes. Seven steps are marked by storing `high` first. */
    static const uint8_t code_of[2][8] = {{0, 2, 3, 4, 5, 1, 6, 7}, {1, 7, 6, 5, 4, 3, 2, 0}};
    const palette *p = &s->palettes[c];
    int seven = p->steps[lane] == 7, minimum = is_signed ? -127 : 0;
    bytes[seven] = (uint8_t)((int)p->low[lane] + minimum);
    bytes[!seven] = (uint8_t)((int)p->high[lane] + minimum);

    uint64_t codes = 0;
    for (int texel = 0; texel < TEXELS; texel++) {
        int entry = (int)s->pair[texel][lane] >> (c == 0 ? 3 : 0) & 7;
        codes |= (uint64_t)code_of[seven][entry] << 3 * texel;
    }
    for (int i = 0; i < 6; i++)
        bytes[2 + i] = (uint8_t)(codes >> 8 * i);
}

void NT_KERNEL(nt_encode_bc5_blocks)(void *context, nt_range range)
{
    nt_bc5_job *job = context;
    tiles normals, aims;
    channel_fit fit;
    fit.top = job->is_signed ? 254 : 255;
    for (size_t first = range.begin; first < range.end; first += LANES) {
        size_t count = nt_min_size(LANES, range.end - first);
        size_t bad = load_tiles(job, first, count, &normals);
        if (bad != NT_NOWHERE) {
            nt_atomic_min(&job->first_bad, bad);
            continue;
        }

        aim_past_horizon(&normals, &aims);
        weigh_truncation(&normals, job->is_signed, fit.truncated_share);
        solution rough;
        solve_roughly(&normals, &aims, &fit, &rough);
        solution refined = rough;
        refine(&normals, &aims, &fit, &refined);
        for (size_t lane = 0; lane < count; lane++) {
            const solution *best = refined.cost[lane] < rough.cost[lane] ? &refined : &rough;
            uint8_t *block = job->blocks + 16 * (first + lane);
            store_channel(best, 0, lane, job->is_signed, block);
            store_channel(best, 1, lane, job->is_signed, block + 8);
        }
    }
}
