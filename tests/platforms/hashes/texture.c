#include "hashes.h"
#include "texture/barycentric.h"
#include "texture/layers.h"
#include "texture/polygon.h"
#include "texture/resample.h"
#include "texture/sample.h"

enum { SIDE = 450, TEXELS = SIDE * SIDE };

static const float border[] = {0.1f, 0.2f, 0.3f, 0.4f};

static nt_wrapping wrapping(nt_wrap mode)
{
    return (nt_wrapping){{mode, mode, mode}, border};
}

static nt_texture random_texture(nt_storage storage, int width, int height, int depth,
                                 size_t channels)
{
    size_t count = (size_t)(width * height * depth) * channels;
    const void *texels =
        storage == NT_STORED_F32 ? (void *)random_floats(count, -1, 1) : random_bytes(2 * count);
    return (nt_texture){texels, storage, {width, height, depth}, channels};
}

static nt_sampler random_sampler(nt_lookup lookup)
{
    nt_sampler sampler = {.level_count = 4, .lookup = lookup};
    uint32_t options = random_below(3 * 4 * 5 * 8);
    nt_storage storage = options % 3;
    for (int level = 0, side = 13; level < sampler.level_count; level++, side /= 2) {
        int depth = lookup == NT_LOOKUP_CUBE ? 6 : lookup == NT_LOOKUP_3D ? side : 1;
        int height = lookup == NT_LOOKUP_1D ? 1 : side;
        sampler.levels[level] = random_texture(storage, side, height, depth, 1 + options / 3 % 4);
    }
    sampler.wrapping = wrapping(lookup > NT_LOOKUP_3D ? NT_WRAP_EDGE : options / 12 % 5);
    options /= 60;
    sampler.linear = options & 1, sampler.between_levels = options & 2;
    sampler.v_up = options & 4 && lookup == NT_LOOKUP_2D;
    return sampler;
}

static void sampling(void)
{
    float *coordinates = awkward_floats(3 * ROWS, -1, 2), *levels = random_floats(ROWS, -1, 4);
    float *derivatives = random_floats(6 * FEW_ROWS, -0.3f, 0.3f), *out = NEW(float, 4 * ROWS);
    for (int variant = 0; variant < 150; variant++) {
        nt_sampler sampler = random_sampler(NT_LOOKUP_1D + (variant + 1) % 5);
        nt_sample_points points = {.coordinates = PACKED(coordinates, 3),
                                   .count = rows_for(variant)};
        if (variant % 3 == 0)
            points.level = PACKED(levels, 1);
        else if (variant % 3 == 1 && sampler.lookup <= NT_LOOKUP_3D)
            points.ddx = PACKED(derivatives, 6), points.ddy = PACKED(derivatives + 3, 6);
        require(nt_sample(&sampler, &points, out, &scratch));
        hash_floats(out, points.count * sampler.levels[0].channels);
    }
}

static void resampling(void)
{
    float *out = NEW(float, 3 * TEXELS), *roughness = random_floats(TEXELS, 0, 1);
    for (int variant = 29; variant >= 0; variant--) {
        int side = variant ? 20 + variant : SIDE, depth = variant % 7 == 1 ? 3 : 1;
        nt_texture source = random_texture(variant % 3, side / 2 + 19, side / 2 + 14, depth, 3);
        nt_resample_options options = {
            {side, side, depth}, variant % 2, wrapping(variant % 5), variant % 3 == 0};
        require(nt_resample(&source, &options, out, &scratch));
        hash_floats(out, (size_t)(3 * side * side * depth));
    }
    nt_add_lost_roughness(out, roughness, TEXELS);
    nt_renormalise_means(out, TEXELS);
    hash_floats(roughness, TEXELS), hash_floats(out, 3 * TEXELS);
}

static void layers_and_weights(void)
{
    float *in = random_floats(12 * ROWS, -1, 1), *out = NEW(float, 3 * ROWS);
    nt_rows a = PACKED(in, 3), b = PACKED(in + 3 * ROWS, 9), weights = PACKED(in + 1, 1);
    for (int variant = 0; variant < 20; variant++) {
        nt_layers_job job = {a, b, weights, variant & 1, variant & 2, variant % 5, 3, out};
        nt_combine_layers(&job, rows_for(variant));
        hash_floats(out, 3 * rows_for(variant));
    }
    for (int width = 2; width <= 3; width++) {
        hash_number(nt_barycentric(a, b, width, out, ROWS));
        hash_floats(out, 3 * ROWS);
    }
    for (int width = 2; width <= 3; width++) {
        hash_number(nt_polygon_weights(a, PACKED(in, 12), width, 4, out, ROWS / 2));
        hash_floats(out, 4 * (ROWS / 2));
    }
    nt_interpolate(b, a, 3, 3, out, ROWS);
    hash_floats(out, 3 * ROWS);
}

const subject texture_subjects[] = {
    {"sampling", sampling},
    {"resampling", resampling},
    {"layers-and-weights", layers_and_weights},
    {NULL, NULL},
};
