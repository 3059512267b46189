/* A block of unit vectors in float64, for the kernels that measure or round tiny angles. */
#ifndef NT_DIRECTIONS_H
#define NT_DIRECTIONS_H

#include "math/block.h"

/* How far z may fall below an encoding's lowest before it is refused: float32 rounding. */
#define NT_DOMAIN_SLACK 1e-6f

typedef struct nt_directions {
    double at[3][NT_BLOCK];
} nt_directions;

NT_INLINE nt_dvec3 nt_get_direction(const nt_directions *block, size_t lane)
{
    return (nt_dvec3){block->at[0][lane], block->at[1][lane], block->at[2][lane]};
}

NT_INLINE void nt_set_direction(nt_directions *block, size_t lane, nt_dvec3 a)
{
    block->at[0][lane] = a.x, block->at[1][lane] = a.y, block->at[2][lane] = a.z;
}

/* Loads and normalises `count` rows. Returns the first that is zero, or NT_NOWHERE. */
static inline size_t nt_load_directions(nt_directions *restrict block, nt_rows rows, bool is_double,
                                        size_t first, size_t count)
{
    if (is_double) {
        memset(block, 0, sizeof *block);
        for (size_t lane = 0; lane < count; lane++)
            nt_set_direction(block, lane, nt_dload(nt_row(rows, first + lane)));
    } else {
        nt_lanes narrow[3];
        nt_load_block(narrow, 3, rows, first, count);
        for (size_t lane = 0; lane < NT_BLOCK; lane++)
            nt_set_direction(block, lane, nt_widen(nt_get_lane(narrow, lane)));
    }

    const nt_dvec3 zero = {0, 0, 0};
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        nt_set_direction(block, lane, nt_dunit_or(nt_get_direction(block, lane), zero));
    for (size_t lane = 0; lane < count; lane++)
        if (nt_dequal(nt_get_direction(block, lane), zero))
            return first + lane;
    return NT_NOWHERE;
}

#endif
