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

/* Reorienting is linear in the detail, so its length only has to stay clear of float32's ends. */
NT_INLINE nt_vec3 within_range(nt_vec3 a)
{
    float square = nt_dot(a, a);
    return nt_scale(square > 1e18f ? 0x1p-70f : square < 1e-18f ? 0x1p80f : 1.0f, a);
}

NT_INLINE nt_vec3 combine(nt_blend_method method, nt_vec3 a, nt_vec3 detail)
{
    if (method == NT_BLEND_RNM)
        return reorient(a, within_range(detail));
    nt_vec3 b = nt_unit_or(detail, NT_FLAT);
    if (method == NT_BLEND_WHITEOUT)
        return (nt_vec3){a.x + b.x, a.y + b.y, a.z * b.z};
    if (method == NT_BLEND_UDN)
        return (nt_vec3){a.x + b.x, a.y + b.y, a.z};
    if (method == NT_BLEND_SLOPE)
        return (nt_vec3){a.x * b.z + b.x * a.z, a.y * b.z + b.y * a.z, a.z * b.z};
    return b;
}

NT_INLINE void combine_lanes(nt_blend_method method, nt_lanes *restrict bases,
                             nt_lanes *restrict details)
{
    for (size_t i = 0; i < NT_BLOCK; i++) {
        nt_vec3 base = nt_get_lane(bases, i);
        nt_set_lane(details, i, nt_unit_or(combine(method, base, nt_get_lane(details, i)), base));
    }
}

/* Leaves the full blend in `details`. */
static void combine_block(nt_blend_method method, nt_lanes *restrict bases,
                          nt_lanes *restrict details)
{
    if (method == NT_BLEND_RNM)
        combine_lanes(NT_BLEND_RNM, bases, details);
    else if (method == NT_BLEND_WHITEOUT)
        combine_lanes(NT_BLEND_WHITEOUT, bases, details);
    else if (method == NT_BLEND_UDN)
        combine_lanes(NT_BLEND_UDN, bases, details);
    else if (method == NT_BLEND_SLOPE)
        combine_lanes(NT_BLEND_SLOPE, bases, details);
    else
        combine_lanes(NT_BLEND_LERP, bases, details);
}

static void fade(nt_lanes *restrict bases, nt_lanes *restrict blends, const float *weights)
{
    for (size_t i = 0; i < NT_BLOCK; i++) {
        nt_vec3 base = nt_get_lane(bases, i), blend = nt_get_lane(blends, i);
        nt_vec3 mixed = nt_add(nt_scale(1 - weights[i], base), nt_scale(weights[i], blend));
        nt_set_lane(blends, i, nt_unit_or(mixed, base));
    }
}

static void load_directions(nt_lanes *restrict lanes, nt_rows rows, size_t first, size_t count)
{
    nt_load_block(lanes, 3, rows, first, count);
    for (size_t i = 0; i < NT_BLOCK; i++)
        nt_set_lane(lanes, i, nt_unit_or(nt_get_lane(lanes, i), NT_FLAT));
}

void NT_KERNEL(nt_blend_normals)(void *context, nt_range range)
{
    const nt_blend_normals_job *job = context;
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        nt_lanes bases[3], details[3], weights[1];
        load_directions(bases, job->bases, first, count);
        nt_load_block(details, 3, job->details, first, count);
        combine_block(job->method, bases, details);
        if (job->weights.data) {
            nt_load_block(weights, 1, job->weights, first, count);
            fade(bases, details, weights[0]);
        }
        nt_store_block(job->out, 3, details, first, count);
    }
}

void NT_KERNEL(nt_scale_strength)(void *context, nt_range range)
{
    const nt_scale_strength_job *job = context;
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        nt_lanes m[3], scales[1];
        load_directions(m, job->normals, first, count);
        nt_load_block(scales, 1, job->scales, first, count);
        for (size_t i = 0; i < NT_BLOCK; i++)
            m[0][i] *= scales[0][i], m[1][i] *= scales[0][i];
        if (job->method == NT_STRENGTH_SLOPE)
            for (size_t i = 0; i < NT_BLOCK; i++)
                nt_set_lane(m, i, nt_unit_or(nt_get_lane(m, i), NT_FLAT));
        else
            for (size_t i = 0; i < NT_BLOCK; i++)
                nt_set_lane(m, i, nt_lift(m[0][i], m[1][i], 1));
        nt_store_block(job->out, 3, m, first, count);
    }
}
