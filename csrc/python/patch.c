/* Sphere patches. */
#include "binding.h"

#include "patch/canvas.h"

NT_FUNCTION(make_frame)
{
    const double *c, *e1;
    nt_frame *frame;
    nt_call call;
    if (!nt_unpack(arguments, "f64 f64 >f64", &c, &e1, &frame))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_make_frame(nt_dload(c), nt_dload(e1), frame));
}

NT_FUNCTION(patch_directions)
{
    nt_directions_job job;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "f64 rows size rows size size >f64 size", &job.patch, &job.i.lines,
                   &job.i.step, &job.j.lines, &job.j.step, &job.columns, &job.out, &count))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_patch_directions(job, count));
}

NT_FUNCTION(patch_locate)
{
    nt_locate_job job;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "f64 rows >f64 >f64 >any size", &job.patch, &job.directions, &job.i,
                   &job.j, &job.inside, &count))
        return NULL;
    nt_enter(&call);
    nt_patch_locate(job, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(patch_normals)
{
    nt_relief_job job;
    size_t rows;
    nt_call call;
    if (!nt_unpack(arguments, "f64 f64 double double double bool >f64 size size", &job.patch,
                   &job.heights, &job.radius, &job.first_i, &job.first_j, &job.object_space,
                   &job.out, &rows, &job.columns))
        return NULL;
    nt_enter(&call);
    nt_patch_normals(job, rows);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(read_ring)
{
    nt_canvas_job job;
    int type;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "f64 any int size size bool rows >any >any size", &job.patch,
                   &job.canvas, &type, &job.channels, &job.texel_bytes, &job.linear,
                   &job.directions, &job.out, &job.inside, &count))
        return NULL;
    job.type = (nt_canvas_type)type;
    nt_enter(&call);
    nt_read_canvas(job, count);
    return nt_leave(&call, NT_OK);
}

PyMethodDef nt_patch_methods[] = {
    NT_METHOD(make_frame),    NT_METHOD(patch_directions), NT_METHOD(patch_locate),
    NT_METHOD(patch_normals), NT_METHOD(read_ring),        {NULL, NULL, 0, NULL},
};
