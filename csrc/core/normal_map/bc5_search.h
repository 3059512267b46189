/* The search for one channel's endpoints, in many BC5 blocks at once: a lane is a block.
 *
 * Values are in endpoint steps above the range's minimum, so they run from 0 to `top`: 255, or 254
 * when signed. The error is bumpy in the endpoints, with a dip wherever the palette lines up with
 * the texels, so a grid finds what least squares would walk past. */
#ifndef NT_BC5_SEARCH_H
#define NT_BC5_SEARCH_H

#include "normal_map/bc5_texels.h"

enum { LANES = 32 };

typedef float per_block[LANES];
typedef per_block per_texel[TEXELS];

/* From `low` to `high` in 7 steps; or in 5, and then the range's two ends come free. */
typedef struct palette {
    per_block low, high, steps;
} palette;

/* Giving a texel the value v costs the angle sqrt(weight * (v - target)^2 + rest). */
typedef struct channel_fit {
    per_texel target, weight, rest;
    per_texel to_end; /* the distance from the target to 0 or to top, whichever is nearer */
    per_block truncated_share; /* how much a decoder that cuts entries to 8 bits counts */
    float top;
} channel_fit;

typedef struct choice {
    palette palette;
    per_block cost;
} choice;

/* A GPU keeps an entry's fraction, which is in sevenths or fifths, and most software drops it. */
NT_INLINE float distance_to(float entry, float target, float truncated_share)
{
    float exact = fabsf(target - entry), truncated = fabsf(target - nearest_whole(entry - 0.45f));
    return exact + truncated_share * (truncated - exact);
}

/* Makes `tried` a legal palette, and takes it in each lane where it costs less. */
static inline void consider(const channel_fit *restrict fit, palette *restrict tried,
                            choice *restrict best)
{
    per_block step, per_step, end_barrier, cost;
    for (int lane = 0; lane < LANES; lane++) {
        float low = nt_clamp(tried->low[lane], 0, fit->top - 1);
        float high = nt_clamp(tried->high[lane], low + 1, fit->top);
        tried->low[lane] = low, tried->high[lane] = high;
        step[lane] = (high - low) / tried->steps[lane];
        per_step[lane] = tried->steps[lane] / (high - low);
        end_barrier[lane] = tried->steps[lane] == 7 ? 1e6f : 0;
        cost[lane] = 0;
    }
    for (int texel = 0; texel < TEXELS; texel++)
        for (int lane = 0; lane < LANES; lane++) {
            float along = fit->target[texel][lane] - tried->low[lane];
            float level =
                nearest_whole(nt_min(nt_max(0, along * per_step[lane]), tried->steps[lane]));
            float miss = nt_min(distance_to(level * step[lane], along, fit->truncated_share[lane]),
                                fit->to_end[texel][lane] + end_barrier[lane]);
            cost[lane] += sqrtf(fit->weight[texel][lane] * miss * miss + fit->rest[texel][lane]);
        }
    for (int lane = 0; lane < LANES; lane++) {
        bool better = cost[lane] < best->cost[lane];
        palette *kept = &best->palette;
        kept->low[lane] = better ? tried->low[lane] : kept->low[lane];
        kept->high[lane] = better ? tried->high[lane] : kept->high[lane];
        kept->steps[lane] = better ? tried->steps[lane] : kept->steps[lane];
        best->cost[lane] = nt_min(best->cost[lane], cost[lane]);
    }
}

/* Moves each end of `start` up to `outward` strides out and `inward` strides in. A stride is
 * `fraction` of the span, and at least 1. */
static inline void search_grid(const channel_fit *fit, palette start, float fraction, int outward,
                               int inward, choice *best)
{
    per_block stride;
    for (int lane = 0; lane < LANES; lane++)
        stride[lane] = nt_max((start.high[lane] - start.low[lane]) * fraction, 1);

    palette tried = start;
    for (int i = -outward; i <= inward; i++)
        for (int j = -outward; j <= inward; j++) {
            for (int lane = 0; lane < LANES; lane++) {
                tried.low[lane] = start.low[lane] + nearest_whole((float)i * stride[lane]);
                tried.high[lane] = start.high[lane] - nearest_whole((float)j * stride[lane]);
            }
            consider(fit, &tried, best);
        }
}

/* The palette that spans the targets, leaving out those within `margin` of the range's ends. */
static inline palette enclose(const channel_fit *fit, float steps, const per_block margin)
{
    palette span;
    for (int lane = 0; lane < LANES; lane++)
        span.low[lane] = fit->top, span.high[lane] = 0, span.steps[lane] = steps;
    for (int texel = 0; texel < TEXELS; texel++)
        for (int lane = 0; lane < LANES; lane++) {
            float target = nearest_whole(fit->target[texel][lane]);
            bool counts = fit->to_end[texel][lane] >= margin[lane];
            span.low[lane] = nt_min(span.low[lane], counts ? target : fit->top);
            span.high[lane] = nt_max(span.high[lane], counts ? target : 0);
        }
    return span;
}

static inline choice unpriced(palette start)
{
    choice none = {.palette = start};
    for (int lane = 0; lane < LANES; lane++)
        none.cost[lane] = INFINITY;
    return none;
}

static inline palette search_widely(const channel_fit *fit)
{
    per_block margin = {0};
    palette all = enclose(fit, 7, margin);
    for (int lane = 0; lane < LANES; lane++)
        margin[lane] = (all.high[lane] - all.low[lane]) / 12;

    choice best = unpriced(all);
    search_grid(fit, all, 1.0f / 24, 3, 4, &best);
    search_grid(fit, enclose(fit, 5, margin), 1.0f / 20, 2, 2, &best);
    search_grid(fit, best.palette, 1.0f / 56, 1, 1, &best);
    return best.palette;
}

static inline palette search_nearby(const channel_fit *fit, palette start)
{
    choice best = unpriced(start);
    search_grid(fit, start, 1.0f / 64, 1, 1, &best);
    search_grid(fit, best.palette, 0, 1, 1, &best);
    return best.palette;
}

#endif
