#include "normal_map/block_decode.h"

#include "runtime/parallel.h"

enum { GRAIN = 1 << 10 };

typedef struct decode_job {
    const uint8_t *blocks;
    nt_block_format format;
    size_t width, height;
    float *texels;
} decode_job;

/* The part of one channel of the image that a block covers. */
typedef struct tile {
    float *corner;
    size_t columns, rows, texel_step, row_step;
} tile;

NT_INLINE uint64_t little_endian(const uint8_t *bytes, int count)
{
    uint64_t value = 0;
    for (int i = 0; i < count; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

NT_INLINE void paint(tile to, int channel, const float *palette, uint64_t codes, size_t code_bits)
{
    for (size_t y = 0; y < to.rows; y++)
        for (size_t x = 0; x < to.columns; x++) {
            uint64_t code = codes >> code_bits * (4 * y + x) & ((1u << code_bits) - 1);
            (to.corner + channel)[y * to.row_step + x * to.texel_step] = palette[code];
        }
}

/* The endpoints, then the values between them: whole numbers until the one division. */
NT_INLINE void interpolate(float *palette, int e0, int e1, int steps, int top)
{
    palette[0] = (float)e0 / (float)top;
    palette[1] = (float)e1 / (float)top;
    for (int k = 1; k < steps; k++)
        palette[k + 1] = (float)((steps - k) * e0 + k * e1) / (float)(steps * top);
}

NT_INLINE void decode_bc4(const uint8_t *block, bool is_signed, tile to, int channel)
{
    int sign = is_signed ? 0x80 : 0, top = is_signed ? 127 : 255;
    int e0 = (block[0] ^ sign) - sign, e1 = (block[1] ^ sign) - sign;
    float palette[8] = {[6] = is_signed ? -1.0f : 0.0f, [7] = 1};
    /* -128 counts as -127, but only after the comparison. */
    interpolate(palette, e0 + (e0 == -128), e1 + (e1 == -128), e0 > e1 ? 7 : 5, top);
    paint(to, channel, palette, little_endian(block + 2, 6), 3);
}

/* BC3's colour half: two 5:6:5 endpoints, and always two colours between them. */
static void decode_colour(const uint8_t *block, tile to)
{
    static const int shifts[3] = {11, 5, 0}, tops[3] = {31, 63, 31};
    int c0 = (int)little_endian(block, 2), c1 = (int)little_endian(block + 2, 2);
    for (int k = 0; k < 3; k++) {
        float palette[4];
        interpolate(palette, c0 >> shifts[k] & tops[k], c1 >> shifts[k] & tops[k], 3, tops[k]);
        paint(to, k, palette, little_endian(block + 4, 4), 2);
    }
}

static void decode_range(void *context, nt_range range)
{
    const decode_job *job = context;
    size_t across = (job->width + 3) / 4, channels = job->format == NT_BC3 ? 4 : 2;
    for (size_t at = range.begin; at < range.end; at++) {
        const uint8_t *block = job->blocks + 16 * at;
        size_t x = at % across * 4, y = at / across * 4;
        tile to = {job->texels + (y * job->width + x) * channels, nt_min_size(4, job->width - x),
                   nt_min_size(4, job->height - y), channels, job->width * channels};
        if (job->format == NT_BC3) {
            decode_bc4(block, false, to, 3);
            decode_colour(block + 8, to);
        } else {
            decode_bc4(block, job->format == NT_BC5_SIGNED, to, 0);
            decode_bc4(block + 8, job->format == NT_BC5_SIGNED, to, 1);
        }
    }
}

void nt_decode_blocks(const uint8_t *blocks, nt_block_format format, size_t width, size_t height,
                      float *texels)
{
    decode_job job = {blocks, format, width, height, texels};
    nt_parallel_for(decode_range, &job, (width + 3) / 4 * ((height + 3) / 4), GRAIN);
}
