/* Structure-of-arrays blocks, the shape that compilers vectorise.
 *
 * An element-wise kernel loads up to NT_BLOCK rows of each input, runs one branch-free loop over
 * all NT_BLOCK lanes, and stores the lanes that were real. Loading before storing is what lets an
 * output be one of the inputs. */
#ifndef NT_BLOCK_H
#define NT_BLOCK_H

#include "math/vec3.h"

enum { NT_BLOCK = 64 };

/* Rows whose components are adjacent, `step` bytes apart. A step of 0 repeats one row. */
typedef struct nt_rows {
    const char *data;
    ptrdiff_t step;
} nt_rows;

typedef float nt_lanes[NT_BLOCK];

NT_INLINE const void *nt_row(nt_rows rows, size_t at)
{
    return rows.data + (ptrdiff_t)at * rows.step;
}

/* Fills `block[component][lane]` from `count` float32 rows; the remaining lanes become zero.
 * `width` must be a constant, so that the packed case turns into shuffles. */
NT_INLINE void nt_load_block(nt_lanes *restrict block, int width, nt_rows rows, size_t first,
                             size_t count)
{
    NT_ASSERT(count <= NT_BLOCK);
    if (count == NT_BLOCK && rows.step == width * (ptrdiff_t)sizeof(float)) {
        const float *packed = nt_row(rows, first);
        for (int lane = 0; lane < NT_BLOCK; lane++)
            for (int k = 0; k < width; k++)
                block[k][lane] = packed[lane * width + k];
        return;
    }
    if (count < NT_BLOCK)
        memset(block, 0, (size_t)width * sizeof *block);
    for (size_t lane = 0; lane < count; lane++)
        for (int k = 0; k < width; k++)
            block[k][lane] = ((const float *)nt_row(rows, first + lane))[k];
}

/* Writes `count` lanes to the packed rows of `out`, from row `first` on. */
NT_INLINE void nt_store_block(float *restrict out, int width, nt_lanes *restrict block,
                              size_t first, size_t count)
{
    NT_ASSERT(count <= NT_BLOCK);
    out += first * (size_t)width;
    for (size_t lane = 0; lane < count; lane++)
        for (int k = 0; k < width; k++)
            out[lane * (size_t)width + (size_t)k] = block[k][lane];
}

/* words[wanted] if as many are `left`, or else a copy in room[wanted] that is filled up with 0. */
NT_INLINE const uint32_t *nt_padded(const uint32_t *words, size_t left, uint32_t *room,
                                    size_t wanted)
{
    if (left >= wanted)
        return words;
    memset(room + left, 0, (wanted - left) * sizeof *room);
    return memcpy(room, words, left * sizeof *room);
}

NT_INLINE nt_vec3 nt_get_lane(nt_lanes *block, size_t lane)
{
    return (nt_vec3){block[0][lane], block[1][lane], block[2][lane]};
}

NT_INLINE void nt_set_lane(nt_lanes *block, size_t lane, nt_vec3 a)
{
    block[0][lane] = a.x, block[1][lane] = a.y, block[2][lane] = a.z;
}

#endif
