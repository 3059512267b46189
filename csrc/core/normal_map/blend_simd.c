/* Barre-Brisebois and Hill, "Blending in Detail" (2012), and the blends that it compares. */
#include "normal_map/blend.h"
#include "normal_map/hemisphere.h"

/* Turns `detail` by the shortest rotation from +Z to `base`: a half turn about Z, then one about
 * t = base + Z. The paper divides by t.z, which for a unit base is dot(t, t) / 2; multiplying
 * through by that saves the division. Below the horizon t is scaled by 1 - z, so that 1 + z does
 * not cancel. At -Z there is no shortest rotation, and the half turn about X stands in. */
NT_INLINE nt_vec3 reorient(nt_vec3 base, nt_vec3 detail)
{
    float lean = base.x * base.x + base.y * base.y, rise = 1 + fabsf(base.z);
    nt_vec3 t = nt_select(base.z < 0, (nt_vec3){base.x * rise, base.y * rise, lean},
                          (nt_vec3){base.x, base.y, rise});
    t = nt_select(nt_dot(t, t) < 1e-20f, (nt_vec3){0, 1, 0}, t);
    nt_vec3 u = {-detail.x, -detail.y, detail.z};
    return nt_sub(nt_scale(2 * nt_dot(t, u), t), nt_scale(nt_dot(t, t), u));
}

/* The paper's own form, which needs no root. It holds for what decoded maps contain: unit vectors,
 * with the base well away from -Z. Marks the other lanes, and says whether there are any. */
NT_INLINE bool reorient_ordinary(nt_lanes *restrict out, uint32_t *restrict unusual,
                                 nt_lanes *restrict bases, nt_lanes *restrict details)
{
    uint32_t any = 0;
    for (size_t i = 0; i < NT_BLOCK; i++) {
        nt_vec3 base = nt_get_lane(bases, i), detail = nt_get_lane(details, i);
        float rise = 1 + base.z;
        float along = detail.z - (base.x * detail.x + base.y * detail.y) / rise;
        nt_vec3 r = {along * base.x + detail.x, along * base.y + detail.y, along * rise - detail.z};
        float square = nt_dot(r, r);
        nt_set_lane(out, i, nt_scale(1.5f - 0.5f * square, r)); /* one Newton step to unit length */
        bool ordinary =
            (fabsf(nt_dot(base, base) - 1) < 1e-6f) & (fabsf(square - 1) < 1e-4f) & (rise > 0.25f);
        any |= unusual[i] = !ordinary;
    }
    return any;
}

NT_INLINE nt_vec3 combine(nt_blend_method method, nt_vec3 a, nt_vec3 b)
{
    if (method == NT_BLEND_RNM)
        return reorient(a, b);
    if (method == NT_BLEND_WHITEOUT)
        return (nt_vec3){a.x + b.x, a.y + b.y, a.z * b.z};
    if (method == NT_BLEND_UDN)
        return (nt_vec3){a.x + b.x, a.y + b.y, a.z};
    return (nt_vec3){a.x * b.z + b.x * a.z, a.y * b.z + b.y * a.z, a.z * b.z};
}

NT_INLINE void combine_lanes(nt_blend_method method, nt_lanes *restrict bases,
                             nt_lanes *restrict details)
{
    for (size_t i = 0; i < NT_BLOCK; i++)
        nt_set_lane(details, i, combine(method, nt_get_lane(bases, i), nt_get_lane(details, i)));
}

static void normalize(nt_lanes *restrict lanes)
{
    nt_normalize_lanes(lanes, NULL);
}

/* Leaves `bases` at unit length, and the full blend in `details`. */
static void combine_any(nt_blend_method method, nt_lanes *restrict bases,
                        nt_lanes *restrict details)
{
    normalize(bases);
    normalize(details);
    if (method == NT_BLEND_LERP)
        return;
    if (method == NT_BLEND_RNM)
        combine_lanes(NT_BLEND_RNM, bases, details);
    else if (method == NT_BLEND_WHITEOUT)
        combine_lanes(NT_BLEND_WHITEOUT, bases, details);
    else if (method == NT_BLEND_UDN)
        combine_lanes(NT_BLEND_UDN, bases, details);
    else
        combine_lanes(NT_BLEND_SLOPE, bases, details);
    nt_normalize_lanes(details, bases);
}

/* Only unusual lanes take the general result, so that no texel depends on its neighbours. */
static void reorient_unusual(nt_lanes *restrict out, const uint32_t *restrict unusual,
                             nt_lanes *restrict bases, nt_lanes *restrict details)
{
    nt_lanes unit_bases[3];
    memcpy(unit_bases, bases, sizeof unit_bases);
    combine_any(NT_BLEND_RNM, unit_bases, details);
    for (int k = 0; k < 3; k++)
        for (size_t i = 0; i < NT_BLOCK; i++) {
            float base = unit_bases[k][i], general = details[k][i];
            bases[k][i] = unusual[i] ? base : bases[k][i];
            out[k][i] = unusual[i] ? general : out[k][i];
        }
}

static void fade(nt_lanes *restrict bases, nt_lanes *restrict blends, const float *weights)
{
    for (int k = 0; k < 3; k++)
        for (size_t i = 0; i < NT_BLOCK; i++)
            blends[k][i] = (1 - weights[i]) * bases[k][i] + weights[i] * blends[k][i];
    nt_normalize_lanes(blends, bases);
}

void NT_KERNEL(nt_blend_normals)(void *context, nt_range range)
{
    const nt_blend_normals_job *job = context;
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        nt_lanes bases[3], details[3], weights[1], reoriented[3], *blends = details;
        uint32_t unusual[NT_BLOCK];
        nt_load_block(bases, 3, job->bases, first, count);
        nt_load_block(details, 3, job->details, first, count);

        if (job->method == NT_BLEND_RNM) {
            blends = reoriented;
            if (reorient_ordinary(blends, unusual, bases, details))
                reorient_unusual(blends, unusual, bases, details);
        } else {
            combine_any(job->method, bases, details);
        }
        if (job->weights.data) {
            nt_load_block(weights, 1, job->weights, first, count);
            fade(bases, blends, weights[0]);
        }
        nt_store_block(job->out, 3, blends, first, count);
    }
}

void NT_KERNEL(nt_scale_strength)(void *context, nt_range range)
{
    const nt_scale_strength_job *job = context;
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        nt_lanes m[3], scales[1];
        nt_load_block(m, 3, job->normals, first, count);
        nt_load_block(scales, 1, job->scales, first, count);
        normalize(m);
        for (size_t i = 0; i < NT_BLOCK; i++)
            m[0][i] *= scales[0][i], m[1][i] *= scales[0][i];
        if (job->method == NT_STRENGTH_SLOPE) {
            normalize(m);
        } else {
            nt_shrink_huge(m[0], m[1]);
            for (size_t i = 0; i < NT_BLOCK; i++)
                nt_set_lane(m, i, nt_lift(m[0][i], m[1][i], 1));
        }
        nt_store_block(job->out, 3, m, first, count);
    }
}
