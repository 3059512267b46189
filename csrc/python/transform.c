/* Transforms and skinning. */
#include "binding.h"

#include "transform/skin.h"
#include "transform/transform.h"

NT_FUNCTION(invert_matrices)
{
    const double *matrices;
    double *inverses, *signs;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "f64 >f64 >f64 size", &matrices, &inverses, &signs, &count))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_invert_matrices(matrices, count, inverses, signs));
}

NT_FUNCTION(transform)
{
    nt_transform_job job;
    int quantity;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows size rows size rows size size int bool >f32 size",
                   &job.vectors.lines, &job.vectors.step, &job.matrices.lines, &job.matrices.step,
                   &job.signs.lines, &job.signs.step, &job.columns, &quantity, &job.doubles,
                   &job.out, &count))
        return NULL;
    job.quantity = (nt_quantity)quantity;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_transform(job, count));
}

NT_FUNCTION(skin)
{
    nt_skin_job job;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "f64 f64 u32 f32 size f32 f32? f32? >f32 >f32? >f32? size",
                   &job.matrices, &job.sizes, &job.joints, &job.weights, &job.influences,
                   &job.positions, &job.normals, &job.tangents, &job.out_positions,
                   &job.out_normals, &job.out_tangents, &count))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_skin(job, count));
}

PyMethodDef nt_transform_methods[] = {
    NT_METHOD(invert_matrices),
    NT_METHOD(transform),
    NT_METHOD(skin),
    {NULL, NULL, 0, NULL},
};
