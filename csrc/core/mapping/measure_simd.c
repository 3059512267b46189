#include "mapping/project.h"

void NT_KERNEL(nt_measure_all_points)(void *context, nt_range range)
{
    nt_measure_job *job = context;
    const nt_placement place = job->place;
    double low[3][NT_BLOCK], high[3][NT_BLOCK], sum[3][NT_BLOCK] = {{0}};
    double from_axis[NT_BLOCK] = {0}, from_center[NT_BLOCK] = {0};
    for (int k = 0; k < 3; k++)
        for (int lane = 0; lane < NT_BLOCK; lane++)
            low[k][lane] = INFINITY, high[k][lane] = -INFINITY;

    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        nt_lanes points[3];
        nt_load_block(points, 3, job->points, first, count);
        for (size_t lane = 0; lane < count; lane++) {
            nt_dvec3 p = nt_local_point(&place, nt_get_lane(points, lane));
            const double xyz[3] = {p.x, p.y, p.z};
            for (int k = 0; k < 3; k++) {
                low[k][lane] = nt_dmin(low[k][lane], xyz[k]);
                high[k][lane] = nt_dmax(high[k][lane], xyz[k]);
                sum[k][lane] += xyz[k];
            }
            from_axis[lane] = nt_dmax(from_axis[lane], p.x * p.x + p.y * p.y);
            from_center[lane] = nt_dmax(from_center[lane], nt_ddot(p, p));
        }
    }

    for (int lane = 1; lane < NT_BLOCK; lane++) {
        for (int k = 0; k < 3; k++) {
            low[k][0] = nt_dmin(low[k][0], low[k][lane]);
            high[k][0] = nt_dmax(high[k][0], high[k][lane]);
            sum[k][0] += sum[k][lane];
        }
        from_axis[0] = nt_dmax(from_axis[0], from_axis[lane]);
        from_center[0] = nt_dmax(from_center[0], from_center[lane]);
    }
    job->extent = (nt_extent){.low = {low[0][0], low[1][0], low[2][0]},
                              .high = {high[0][0], high[1][0], high[2][0]},
                              .sum = {sum[0][0], sum[1][0], sum[2][0]},
                              .reach = {sqrt(from_axis[0]), sqrt(from_center[0]), 0}};
}
