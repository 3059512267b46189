/* Between rows that lie anywhere and the lanes of a block. Compilers make poor code of these two
 * moves, so AVX2 and wider have them spelled out. */
#ifndef NT_TRANSPOSE_H
#define NT_TRANSPOSE_H

#include "math/block.h"

#ifdef __AVX2__
#include <immintrin.h>

/* Transposes the 4 x 4 floats in the low halves, and those in the high halves. */
NT_INLINE void nt_transpose_halves(__m256 *v)
{
    __m256 low01 = _mm256_unpacklo_ps(v[0], v[1]), high01 = _mm256_unpackhi_ps(v[0], v[1]);
    __m256 low23 = _mm256_unpacklo_ps(v[2], v[3]), high23 = _mm256_unpackhi_ps(v[2], v[3]);
    v[0] = _mm256_shuffle_ps(low01, low23, 0x44), v[1] = _mm256_shuffle_ps(low01, low23, 0xee);
    v[2] = _mm256_shuffle_ps(high01, high23, 0x44), v[3] = _mm256_shuffle_ps(high01, high23, 0xee);
}

/* Reads nothing past the row. */
NT_INLINE __m128 nt_load_row(const float *values, int width, size_t row)
{
    const float *at = values + (size_t)width * row;
    return width == 2 ? _mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)(const void *)at))
           : width == 3
               ? _mm_insert_ps(_mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)(const void *)at)),
                               _mm_load_ss(at + 2), 0x20)
               : _mm_loadu_ps(at);
}
#endif

/* Lane i of block[width] gets row rows[i * stride] of `values`. `width` is a constant, 2 to 4. */
NT_INLINE void nt_rows_to_lanes(nt_lanes *restrict block, int width, const float *values,
                                const uint32_t *rows, size_t stride)
{
#ifdef __AVX2__
    for (size_t lane = 0; lane < NT_BLOCK; lane += 8) {
        __m256 v[4];
        for (size_t i = 0; i < 4; i++)
            v[i] = _mm256_setr_m128(nt_load_row(values, width, rows[(lane + i) * stride]),
                                    nt_load_row(values, width, rows[(lane + i + 4) * stride]));
        nt_transpose_halves(v);
        for (int k = 0; k < width; k++)
            _mm256_storeu_ps(&block[k][lane], v[k]);
    }
#else
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        for (int k = 0; k < width; k++)
            block[k][lane] = values[(size_t)width * rows[lane * stride] + (size_t)k];
#endif
}

/* Lane i of block[4] goes to the four floats of row i * stride of `out`. */
NT_INLINE void nt_lanes_to_rows(float *restrict out, size_t stride, nt_lanes *restrict block)
{
#ifdef __AVX2__
    for (size_t lane = 0; lane < NT_BLOCK; lane += 8) {
        __m256 v[4];
        for (int k = 0; k < 4; k++)
            v[k] = _mm256_loadu_ps(&block[k][lane]);
        nt_transpose_halves(v);
        for (size_t i = 0; i < 4; i++) {
            _mm_storeu_ps(out + 4 * (lane + i) * stride, _mm256_castps256_ps128(v[i]));
            _mm_storeu_ps(out + 4 * (lane + i + 4) * stride, _mm256_extractf128_ps(v[i], 1));
        }
    }
#else
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        for (size_t k = 0; k < 4; k++)
            out[4 * lane * stride + k] = block[k][lane];
#endif
}

#endif
