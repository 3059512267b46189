/* The common case of a bilinear read, made fast: one image, and a block whose footprints all lie
 * inside it. A footprint is then one offset, and nothing needs wrapping. Waiting for texels is most
 * of what is left, so each block prefetches for the next. The bytes are those of fetch.h. */
#ifndef NT_INTERIOR_H
#define NT_INTERIOR_H

#include "texture/fetch.h"
#include "texture/sample.h"

typedef struct nt_interior {
    nt_int_lanes texel; /* the first in memory of the four */
    nt_lanes fraction[2];
    bool inside; /* whether every lane is; the others point at texels that exist */
} nt_interior;

NT_INLINE bool nt_has_interior(const nt_sampler *sampler)
{
    const nt_texture *image = sampler->levels;
    return sampler->lookup == NT_LOOKUP_2D && sampler->linear && image->channels <= 4 &&
           image->size[0] > 2 && image->size[1] > 1;
}

NT_INLINE void nt_fold_lanes(float *u, nt_wrap mode)
{
    for (int lane = 0; lane < NT_BLOCK; lane++) /* NaN stays, and so falls outside */
        u[lane] = nt_fold_coordinate(u[lane], mode) + nt_zero_unless(u[lane] != u[lane], u[lane]);
}

/* For the whole block of `coordinates` that starts at `first`. */
static void nt_find_interior(nt_interior *restrict at, const nt_sampler *sampler,
                             nt_rows coordinates, size_t first)
{
    nt_lanes uv[2];
    nt_load_block(uv, 2, coordinates, first, NT_BLOCK);
    for (int k = 0; k < 2; k++)
        if (sampler->wrapping.mode[k] == NT_WRAP_REPEAT)
            nt_fold_lanes(uv[k], NT_WRAP_REPEAT);
        else if (sampler->wrapping.mode[k] == NT_WRAP_MIRROR)
            nt_fold_lanes(uv[k], NT_WRAP_MIRROR);

    int32_t width = sampler->levels[0].size[0], height = sampler->levels[0].size[1];
    int32_t row_0 = sampler->v_up ? (height - 2) * width : 0, down = sampler->v_up ? -width : width;
    /* The last column is left out, so that three channels can be read as four. */
    float x_limit = (float)(width - 2), y_limit = (float)(height - 1);
    int32_t all_inside = 1;
    for (int lane = 0; lane < NT_BLOCK; lane++) {
        float x = uv[0][lane] * (float)width - 0.5f, y = uv[1][lane] * (float)height - 0.5f;
        int32_t inside = (x >= 0) & (x < x_limit) & (y >= 0) & (y < y_limit);
        x = nt_zero_unless(inside, x), y = nt_zero_unless(inside, y);
        int32_t i = (int32_t)x, j = (int32_t)y;
        at->texel[lane] = row_0 + j * down + i;
        at->fraction[0][lane] = x - (float)i;
        at->fraction[1][lane] = y - (float)j;
        all_inside &= inside;
    }
    at->inside = all_inside;
}

NT_INLINE void nt_read_interior_as(const nt_interior *restrict at, const nt_interior *restrict next,
                                   const void *const rows[2], nt_storage storage, size_t channels,
                                   float *restrict out)
{
    float v[4][4 * NT_BLOCK];
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        for (int row = 0; row < 2; row++) {
            NT_PREFETCH(nt_stored_at(rows[row], storage, (uint32_t)next->texel[lane] * channels));
            size_t left = (uint32_t)at->texel[lane] * channels, count = channels + (channels == 3);
            if (channels <= 2) {
                nt_copy_values(v[row] + 2 * channels * lane, rows[row], storage, left, 2 * count);
            } else {
                nt_copy_values(v[2 * row] + channels * lane, rows[row], storage, left, count);
                nt_copy_values(v[2 * row + 1] + channels * lane, rows[row], storage,
                               left + channels, count);
            }
        }
    if (channels > 2) {
        nt_mix_corners(v, at->fraction[0], at->fraction[1], channels, out);
        return;
    }
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        for (size_t c = 0; c < channels; c++) {
            size_t left = 2 * channels * lane + c, right = left + channels;
            out[lane * channels + c] =
                nt_mix_bilinear(v[0][left], v[0][right], v[1][left], v[1][right],
                                at->fraction[0][lane], at->fraction[1][lane]);
        }
}

NT_INLINE void nt_read_interior_stored(const nt_interior *at, const nt_interior *next,
                                       const nt_sampler *sampler, nt_storage storage, float *out)
{
    const nt_texture *image = sampler->levels;
    const void *row_1 =
        nt_stored_at(image->texels, storage, (size_t)image->size[0] * image->channels);
    const void *rows[2] = {image->texels, row_1};
    if (sampler->v_up)
        rows[0] = row_1, rows[1] = image->texels;
    if (image->channels == 1)
        nt_read_interior_as(at, next, rows, storage, 1, out);
    else if (image->channels == 2)
        nt_read_interior_as(at, next, rows, storage, 2, out);
    else if (image->channels == 3)
        nt_read_interior_as(at, next, rows, storage, 3, out);
    else
        nt_read_interior_as(at, next, rows, storage, 4, out);
}

static void nt_read_interior(const nt_interior *at, const nt_interior *next,
                             const nt_sampler *sampler, float *out)
{
    if (sampler->levels[0].storage == NT_STORED_F32)
        nt_read_interior_stored(at, next, sampler, NT_STORED_F32, out);
    else if (sampler->levels[0].storage == NT_STORED_U8)
        nt_read_interior_stored(at, next, sampler, NT_STORED_U8, out);
    else
        nt_read_interior_stored(at, next, sampler, NT_STORED_U16, out);
}

#endif
