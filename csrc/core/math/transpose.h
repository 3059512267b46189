/* Between rows that lie anywhere and the lanes of a block. Compilers make poor code of these two
 * moves, so AVX2 and wider have them spelled out. */
#ifndef NT_TRANSPOSE_H
#define NT_TRANSPOSE_H

#include "math/block.h"

#ifdef __AVX2__
#include <immintrin.h>

/* The widest vector, as cells of four floats. */
#ifdef __AVX512F__
typedef __m512 nt_cells;
#define NT_CELLS(operation) _mm512_##operation##_ps

NT_INLINE nt_cells nt_join_cells(const __m128 *cells)
{
    nt_cells low = _mm512_insertf32x4(_mm512_castps128_ps512(cells[0]), cells[1], 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(low, cells[2], 2), cells[3], 3);
}

NT_INLINE void nt_part_cells(__m128 *cells, nt_cells joined)
{
    cells[0] = _mm512_castps512_ps128(joined), cells[1] = _mm512_extractf32x4_ps(joined, 1);
    cells[2] = _mm512_extractf32x4_ps(joined, 2), cells[3] = _mm512_extractf32x4_ps(joined, 3);
}
#else
typedef __m256 nt_cells;
#define NT_CELLS(operation) _mm256_##operation##_ps

NT_INLINE nt_cells nt_join_cells(const __m128 *cells)
{
    return _mm256_setr_m128(cells[0], cells[1]);
}

NT_INLINE void nt_part_cells(__m128 *cells, nt_cells joined)
{
    cells[0] = _mm256_castps256_ps128(joined), cells[1] = _mm256_extractf128_ps(joined, 1);
}
#endif

enum { NT_CELL_COUNT = sizeof(nt_cells) / sizeof(__m128) };

/* Transposes the 4 x 4 floats in the first cells of v[4], those in the second cells, and so on. */
NT_INLINE void nt_transpose_cells(nt_cells *v)
{
    nt_cells low01 = NT_CELLS(unpacklo)(v[0], v[1]), high01 = NT_CELLS(unpackhi)(v[0], v[1]);
    nt_cells low23 = NT_CELLS(unpacklo)(v[2], v[3]), high23 = NT_CELLS(unpackhi)(v[2], v[3]);
    v[0] = NT_CELLS(shuffle)(low01, low23, 0x44), v[1] = NT_CELLS(shuffle)(low01, low23, 0xee);
    v[2] = NT_CELLS(shuffle)(high01, high23, 0x44), v[3] = NT_CELLS(shuffle)(high01, high23, 0xee);
}

/* Reads no more than `count` floats. */
NT_INLINE __m128 nt_load_cell(const float *at, int count)
{
    if (count == 4)
        return _mm_loadu_ps(at);
    __m128 two = _mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)(const void *)at));
    if (count == 2)
        return two;
    float third;
    memcpy(&third, at + 2, sizeof third);
    return _mm_insert_ps(two, _mm_set_ss(third), 0x20);
}
#endif

/* found[i] = table[keys[i]], for a `count` that 8 divides. Plain loads beat what a compiler makes
 * of a vector gather. */
NT_INLINE void nt_look_up(uint32_t *found, const uint32_t *table, const uint32_t *keys,
                          size_t count)
{
    for (size_t first = 0; first < count; first += 8)
        for (size_t i = first; i < first + 8; i++) {
            uint32_t word = table[keys[i]];
            NT_KEEP_SCALAR(word);
            found[i] = word;
        }
}

/* nt_rows_to_lanes, where `readable` floats may be read at the start of each row. */
NT_INLINE void nt_read_rows(nt_lanes *restrict block, int width, int readable, const float *values,
                            const uint32_t *rows, size_t stride)
{
#ifdef __AVX2__
    for (size_t lane = 0; lane < NT_BLOCK; lane += 4 * NT_CELL_COUNT) {
        nt_cells v[4];
        for (size_t i = 0; i < 4; i++) {
            __m128 cells[NT_CELL_COUNT];
            for (size_t c = 0; c < NT_CELL_COUNT; c++)
                cells[c] = nt_load_cell(values + (size_t)width * rows[(lane + 4 * c + i) * stride],
                                        readable);
            v[i] = nt_join_cells(cells);
        }
        nt_transpose_cells(v);
        for (int k = 0; k < width; k++)
            NT_CELLS(storeu)(&block[k][lane], v[k]);
    }
#else
    (void)readable;
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        for (int k = 0; k < width; k++)
            memcpy(&block[k][lane], values + (size_t)width * rows[lane * stride] + k,
                   sizeof(float));
#endif
}

/* Lane i of block[width] gets row rows[i * stride] of `values`, which may also hold other words
 * than floats. `width` is a constant, 2 to 4. */
NT_INLINE void nt_rows_to_lanes(nt_lanes *restrict block, int width, const float *values,
                                const uint32_t *rows, size_t stride)
{
    nt_read_rows(block, width, width, values, rows, stride);
}

/* Whether none of rows[count] is the last of `row_count`, so that each has four floats to read. */
NT_INLINE bool nt_have_slack(const uint32_t *rows, size_t count, size_t row_count)
{
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = rows[i] > largest ? rows[i] : largest;
    return largest + (size_t)1 < row_count;
}

/* nt_rows_to_lanes, with one load a row if they have slack. */
NT_INLINE void nt_slack_rows_to_lanes(nt_lanes *restrict block, int width, const float *values,
                                      const uint32_t *rows, size_t stride, bool slack)
{
    if (slack)
        nt_read_rows(block, width, 4, values, rows, stride);
    else
        nt_rows_to_lanes(block, width, values, rows, stride);
}

/* Lane i of block[4] goes to the four floats at places[i], or if that is NULL, to those of row
 * i * stride of `out`. Which of the two it is must be a constant. */
NT_INLINE void nt_write_rows(void *const *places, float *out, size_t stride, nt_lanes *block)
{
#ifdef __AVX2__
    for (size_t lane = 0; lane < NT_BLOCK; lane += 4 * NT_CELL_COUNT) {
        nt_cells v[4];
        for (int k = 0; k < 4; k++)
            v[k] = NT_CELLS(loadu)(&block[k][lane]);
        nt_transpose_cells(v);
        for (size_t i = 0; i < 4; i++) {
            __m128 cells[NT_CELL_COUNT];
            nt_part_cells(cells, v[i]);
            for (size_t c = 0, at = lane + i; c < NT_CELL_COUNT; c++, at += 4)
                _mm_storeu_ps(places ? places[at] : out + 4 * at * stride, cells[c]);
        }
    }
#else
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        float row[4] = {block[0][lane], block[1][lane], block[2][lane], block[3][lane]};
        memcpy(places ? places[lane] : out + 4 * lane * stride, row, sizeof row);
    }
#endif
}

/* Lane i of block[4] goes to the four floats of row i * stride of `out`. */
NT_INLINE void nt_lanes_to_rows(float *restrict out, size_t stride, nt_lanes *restrict block)
{
    nt_write_rows(NULL, out, stride, block);
}

/* The four floats at each of places[4], into out[16]. */
NT_INLINE void nt_join_four_rows(float *restrict out, void *const *places)
{
#ifdef __AVX2__
    __m128 cells[4];
    for (size_t i = 0; i < 4; i++)
        cells[i] = _mm_loadu_ps(places[i]);
    for (size_t i = 0; i < 4; i += NT_CELL_COUNT)
        NT_CELLS(storeu)(out + 4 * i, nt_join_cells(cells + i));
#else
    for (size_t i = 0; i < 4; i++)
        memcpy(out + 4 * i, places[i], 4 * sizeof *out);
#endif
}

#endif
