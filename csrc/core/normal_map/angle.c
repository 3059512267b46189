#include "normal_map/angle.h"

enum { GRAIN = 1 << 13 };

size_t nt_angular_error(nt_angle_job job, size_t count)
{
    job.first_zero = NT_NOWHERE;
    nt_parallel_for(NT_DISPATCH(nt_measure_angles), &job, count, GRAIN);
    return job.first_zero;
}
