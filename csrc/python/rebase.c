#include "binding.h"

#include "atlas/places.h"
#include "normal_map/shading.h"

NT_FUNCTION(interpolate_places)
{
    nt_places places;
    size_t channels, count;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows f32 size size >f32 size", &places.triangles,
                   &places.weights, &places.values, &places.triangle_count, &channels, &out,
                   &count))
        return NULL;
    nt_enter(&call);
    nt_interpolate_places(places, channels, out, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(change_space_at)
{
    nt_shading_job job = {0};
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows rows f32 size int bool >f32 size", &job.vectors,
                   &job.places.triangles, &job.places.weights, &job.places.values,
                   &job.places.triangle_count, &job.basis, &job.to_tangent, &job.out, &count))
        return NULL;
    nt_enter(&call);
    nt_change_space(job, count);
    return nt_leave(&call, NT_OK);
}

PyMethodDef nt_rebase_methods[] = {
    NT_METHOD(interpolate_places),
    NT_METHOD(change_space_at),
    {NULL, NULL, 0, NULL},
};
