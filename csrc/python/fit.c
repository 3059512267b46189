/* Fitting a surface to normals. */
#include "binding.h"

#include "fit/surface.h"

NT_FUNCTION(link_points)
{
    nt_cloud cloud;
    const float *reaches;
    uint32_t *order, *pairs;
    size_t pair_count = 0;
    nt_call call;
    if (!nt_unpack(arguments, "f32 f32 size f32 >u32 >u32", &cloud.positions, &cloud.rays,
                   &cloud.count, &reaches, &order, &pairs))
        return NULL;
    nt_enter(&call);
    nt_status status = nt_link_points(cloud, reaches, order, pairs, &pair_count, &call.scratch);
    return nt_leave_with(&call, status, pair_count);
}

NT_FUNCTION(fit_surface)
{
    nt_fit_job job;
    nt_call call;
    if (!nt_unpack(arguments, "f32 f32 size f32 u32 size double size >f32 >f32",
                   &job.cloud.positions, &job.cloud.rays, &job.cloud.count, &job.normals,
                   &job.pairs, &job.pair_count, &job.pull, &job.steps, &job.heights, &job.misfits))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_fit_surface(job, &call.scratch));
}

PyMethodDef nt_fit_methods[] = {
    NT_METHOD(link_points),
    NT_METHOD(fit_surface),
    {NULL, NULL, 0, NULL},
};
