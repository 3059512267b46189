#include "math/half_turns.h"
#include "normal_map/angle.h"
#include "normal_map/directions.h"
#include "runtime/atomic.h"

void NT_KERNEL(nt_measure_angles)(void *context, nt_range range)
{
    nt_angle_job *job = context;
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        nt_directions a, b;
        size_t zero = nt_min_size(nt_load_directions(&a, job->a, job->a_is_double, first, count),
                                  nt_load_directions(&b, job->b, job->b_is_double, first, count));
        nt_atomic_min(&job->first_zero, zero);

        nt_lanes degrees;
        for (size_t lane = 0; lane < NT_BLOCK; lane++) {
            nt_dvec3 u = nt_get_direction(&a, lane), v = nt_get_direction(&b, lane);
            degrees[lane] = (float)(180 * nt_atan2pi(nt_dlength(nt_dcross(u, v)), nt_ddot(u, v)));
        }
        nt_store_block(job->degrees, 1, &degrees, first, count);
    }
}
