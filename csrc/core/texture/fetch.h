/* Reads and mixes the texels of a block's footprints. Both paths give the same bytes. */
#ifndef NT_FETCH_H
#define NT_FETCH_H

#include "texture/footprint.h"

typedef struct nt_footprints {
    nt_images images;
    nt_span spans[3];
    nt_int_lanes corners[8]; /* texel indices; bit k of the corner picks the side along axis k */
    int mixed_axes;          /* 0 for a nearest read */
    bool on_border;          /* whether any corner is */
} nt_footprints;

NT_INLINE void nt_gather_channel(float *restrict values, const nt_footprints *at, int corner,
                                 nt_storage storage, size_t channels, size_t channel, float border)
{
    for (int lane = 0; lane < NT_BLOCK; lane++) {
        int32_t texel = at->corners[corner][lane];
        values[lane] = texel < 0 ? border
                                 : nt_stored_value(at->images.texels[lane], storage,
                                                   (size_t)texel * channels + channel);
    }
}

/* Any footprint, a channel at a time. */
NT_INLINE void nt_fetch_any(const nt_footprints *at, nt_storage storage, size_t channels,
                            const float *border, float *restrict out, size_t count)
{
    for (size_t c = 0; c < channels; c++) {
        nt_lanes values[8];
        for (int corner = 0; corner < 1 << at->mixed_axes; corner++)
            nt_gather_channel(values[corner], at, corner, storage, channels, c, border[c]);
        for (int axis = 0; axis < at->mixed_axes; axis++)
            for (int corner = 0; corner < 1 << at->mixed_axes; corner += 2 << axis) {
                float *restrict low = values[corner], *restrict high = values[corner + (1 << axis)];
                for (int lane = 0; lane < NT_BLOCK; lane++)
                    low[lane] =
                        nt_mix_texels(low[lane], high[lane], at->spans[axis].fraction[lane]);
            }
        for (size_t lane = 0; lane < count; lane++)
            out[lane * channels + c] = values[0][lane];
    }
}

NT_INLINE void nt_copy_values(float *restrict to, const void *texels, nt_storage storage,
                              size_t first, size_t count)
{
    if (storage == NT_STORED_F32)
        memcpy(to, (const float *)texels + first, count * sizeof *to);
    else
        for (size_t i = 0; i < count; i++)
            to[i] = nt_stored_value(texels, storage, first + i);
}

/* Mixes the four corners of a block, whose texels have interleaved channels. */
NT_INLINE void nt_mix_corners(float (*restrict v)[4 * NT_BLOCK], const float *restrict across,
                              const float *restrict down, size_t channels, float *restrict out)
{
    float x[4 * NT_BLOCK], y[4 * NT_BLOCK];
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        for (size_t c = 0; c < channels; c++)
            x[lane * channels + c] = across[lane], y[lane * channels + c] = down[lane];
    for (size_t i = 0; i < channels * NT_BLOCK; i++)
        out[i] = nt_mix_bilinear(v[0][i], v[1][i], v[2][i], v[3][i], x[i], y[i]);
}

/* A whole block of bilinear reads clear of the border; `channels` is a constant up to 4. */
NT_INLINE void nt_fetch_bilinear(const nt_footprints *restrict at, nt_storage storage,
                                 size_t channels, float *restrict out)
{
    float v[4][4 * NT_BLOCK];
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        for (int k = 0; k < 4; k++)
            nt_copy_values(v[k] + lane * channels, at->images.texels[lane], storage,
                           (uint32_t)at->corners[k][lane] * channels, channels);
    nt_mix_corners(v, at->spans[0].fraction, at->spans[1].fraction, channels, out);
}

NT_INLINE void nt_fetch_as(const nt_footprints *at, nt_storage storage, size_t channels,
                           const float *border, float *out, size_t count)
{
    if (at->mixed_axes != 2 || at->on_border || count < NT_BLOCK || channels > 4)
        nt_fetch_any(at, storage, channels, border, out, count);
    else if (channels == 1)
        nt_fetch_bilinear(at, storage, 1, out);
    else if (channels == 2)
        nt_fetch_bilinear(at, storage, 2, out);
    else if (channels == 3)
        nt_fetch_bilinear(at, storage, 3, out);
    else
        nt_fetch_bilinear(at, storage, 4, out);
}

NT_INLINE void nt_fetch(const nt_footprints *at, const nt_texture *like, const float *border,
                        float *out, size_t count)
{
    if (like->storage == NT_STORED_F32)
        nt_fetch_as(at, NT_STORED_F32, like->channels, border, out, count);
    else if (like->storage == NT_STORED_U8)
        nt_fetch_as(at, NT_STORED_U8, like->channels, border, out, count);
    else
        nt_fetch_as(at, NT_STORED_U16, like->channels, border, out, count);
}

#endif
