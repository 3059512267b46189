#include "mapping/bump.h"

void NT_KERNEL(nt_bump_range)(void *context, nt_range range)
{
    const nt_bump_job *job = context;
    const nt_dvec3 up = {0, 0, 1};
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        nt_lanes normals[3], dp_du[3], dp_dv[3], slopes[2], out[3];
        nt_load_block(normals, 3, job->normals, first, count);
        nt_load_block(dp_du, 3, job->dp_du, first, count);
        nt_load_block(dp_dv, 3, job->dp_dv, first, count);
        nt_load_block(slopes, 2, job->slopes, first, count);
        for (size_t lane = 0; lane < NT_BLOCK; lane++) {
            bool defined;
            nt_dvec3 n = nt_dunit_or(nt_widen(nt_get_lane(normals, lane)), up);
            nt_dvec3 tilt = nt_bump_tilt(n, nt_widen(nt_get_lane(dp_du, lane)),
                                         nt_widen(nt_get_lane(dp_dv, lane)), slopes[0][lane],
                                         slopes[1][lane], &defined);
            nt_set_lane(out, lane, nt_narrow(nt_dunit_or(nt_dadd(n, tilt), n)));
        }
        nt_store_block(job->out, 3, out, first, count);
    }
}
