#include "hashes.h"
#include "normal_map/angle.h"
#include "normal_map/bc5_encode.h"
#include "normal_map/blend.h"
#include "normal_map/block_decode.h"
#include "normal_map/frame_codes.h"
#include "normal_map/shading.h"
#include "normal_map/texels.h"
#include "normal_map/unit_codes.h"

static void texels(void)
{
    float *normals = upward_vectors(ROWS), *decoded = NEW(float, 3 * ROWS);
    char *stored = NEW(char, 4 * 8 * ROWS);
    for (int variant = 0; variant < 7 * 3 * 4; variant++) {
        nt_texel_type type = variant % 7;
        bool is_signed = type < NT_TEXEL_F16 ? type % 2 : variant & 1;
        nt_texel_format format = {type, variant / 7 % 3, is_signed, variant & 2};
        nt_encode_options options = {type < NT_TEXEL_F16 && variant >= 42, variant / 21 % 2, 0.6f,
                                     0.8f};
        size_t count = rows_for(variant),
               size = nt_texel_type_size(type) * nt_layout_width(format.layout);
        hash_number(nt_encode_texels(PACKED(normals, 3), format, options, stored, count));
        hash_bytes(stored, count * size);
        nt_decode_texels(PACKED(stored, size), format, decoded, count);
        hash_floats(decoded, 3 * count);
    }
}

static void blends(void)
{
    float *values = awkward_floats(7 * ROWS, -1, 1), *out = NEW(float, 3 * ROWS);
    nt_rows bases = PACKED(values, 3), details = PACKED(values + 3 * ROWS, 3);
    nt_rows weights[] = {{NULL, 0}, PACKED(values + 6 * ROWS, 1)};
    for (int variant = 0; variant < 10; variant++) {
        nt_blend_normals_job job = {bases, details, weights[variant / 5], variant % 5, out};
        nt_blend_normals(job, rows_for(variant));
        hash_floats(out, 3 * rows_for(variant));
    }
    for (int method = 0; method < 2; method++) {
        nt_scale_strength((nt_scale_strength_job){bases, weights[1], method, out},
                          rows_for(method));
        hash_floats(out, 3 * rows_for(method));
    }
}

static nt_places random_places(void)
{
    enum { TRIANGLES = 100 };
    int32_t *triangles = NEW(int32_t, ROWS);
    for (size_t i = 0; i < ROWS; i++)
        triangles[i] = (int32_t)random_below(TRIANGLES + 1) - 1;
    float *frames = awkward_floats(3 * NT_FRAME_CHANNELS * TRIANGLES, -1, 1);
    float *weights = random_floats(3 * ROWS, 0, 1);
    return (nt_places){frames, TRIANGLES, PACKED(triangles, 1), PACKED(weights, 3)};
}

static void shading(void)
{
    float *values = awkward_floats(13 * ROWS, -1, 1), *out = NEW(float, 3 * ROWS);
    nt_places places = random_places();
    nt_interpolate_places(places, 3, out, ROWS);
    hash_floats(out, 3 * ROWS);
    for (int variant = 0; variant < 20; variant++) {
        nt_shading_job job = {.vectors = PACKED(values, 3),
                              .normals = PACKED(values + 3 * ROWS, 3),
                              .tangents = PACKED(values + 6 * ROWS, 4),
                              .signs = PACKED(values + 6 * ROWS + 3, 4),
                              .bitangents = PACKED(values + 10 * ROWS, 3),
                              .basis = variant % 5,
                              .to_tangent = variant & 1,
                              .out = out};
        if (variant >= 10)
            job.places = places;
        nt_change_space(job, rows_for(variant));
        hash_floats(out, 3 * rows_for(variant));
    }
}

static void unit_codes(void)
{
    static const double tilts[] = {180, 90, 180, 90, 180, 100};
    float *directions = upward_vectors(ROWS), *decoded = NEW(float, 3 * ROWS);
    float *degrees = NEW(float, ROWS);
    uint16_t *codes = NEW(uint16_t, 3 * ROWS);
    for (size_t i = 0; i < ROWS; i += 2)
        directions[3 * i + 2] *= -1;
    for (int variant = 0; variant < 48; variant++) {
        int kind = variant % 6, options = variant / 6;
        nt_code_format format = {kind, options & 1 ? 13 : 7, options & 2, options & 4, tilts[kind]};
        nt_rows given = tilts[kind] < 180 ? PACKED(directions + 3, 6) : PACKED(directions, 3);
        size_t count = rows_for(variant);
        hash_number(nt_encode_units(given, count, format, codes));
        hash_bytes(codes, 3 * count * sizeof *codes);
        hash_number(nt_decode_units(codes, count, format, decoded));
        hash_floats(decoded, 3 * count);
        nt_angle_job job = {.a = given, .b = PACKED(decoded, 3), .degrees = degrees};
        hash_number(nt_angular_error(job, count));
        hash_floats(degrees, count);
    }
}

static void frame_codes(void)
{
    float *normals = random_floats(3 * ROWS, -1, 1), *tangents = random_floats(4 * ROWS, -1, 1);
    float *decoded = NEW(float, 7 * ROWS);
    uint32_t *codes = NEW(uint32_t, 2 * ROWS);
    for (int variant = 0; variant < 7; variant++) {
        nt_frame_format format = {variant % 4, variant < 4 ? 10 : 16};
        size_t count = rows_for(variant);
        hash_number(
            nt_encode_frames(PACKED(normals, 3), PACKED(tangents, 4), count, format, codes));
        hash_bytes(codes, 2 * count * sizeof *codes);
        hash_number(nt_decode_frames(codes, count, format, decoded, decoded + 3 * count));
        hash_floats(decoded, 7 * count);
    }
}

static void blocks(void)
{
    enum { SIDE = 110, BYTES = 28 * 28 * 16, WIDE = 330 };
    float *normals = upward_vectors(SIDE * SIDE), *texels = NEW(float, 4 * WIDE * WIDE);
    for (size_t i = 0; i < SIDE * SIDE; i++) /* from rough to nearly flat */
        normals[3 * i + 2] += (float)(i / SIDE);
    uint8_t *encoded = NEW(uint8_t, BYTES), *noise = random_bytes(2 * WIDE * WIDE);
    for (int variant = 0; variant < 4; variant++) {
        bool is_signed = variant & 1, fast = variant & 2;
        hash_number(nt_encode_bc5(
            (nt_bc5_job){normals, SIDE, SIDE, is_signed, is_signed, encoded, fast, 0}));
        hash_bytes(encoded, BYTES);
    }
    for (int format = 0; format < 3; format++) {
        nt_decode_blocks(noise, format, WIDE, WIDE, texels);
        hash_floats(texels, 4 * WIDE * WIDE);
    }
}

const subject normal_map_subjects[] = {
    {"texels", texels},
    {"blends", blends},
    {"shading", shading},
    {"unit-codes", unit_codes},
    {"frame-codes", frame_codes},
    {"blocks", blocks},
    {NULL, NULL},
};
