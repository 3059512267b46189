#include "patch/patch.h"

enum { GRAIN = 1 << 14 };

_Static_assert(sizeof(nt_patch) == 15 * sizeof(double), "a patch is passed as an array");

nt_frame_fault nt_make_frame(nt_dvec3 c, nt_dvec3 e1, nt_frame *frame)
{
    if (!isnormal(nt_ddot(c, c)))
        return NT_BAD_CENTRE;
    if (!isnormal(nt_ddot(e1, e1)))
        return NT_BAD_ALONG;
    frame->c = nt_divided(c, nt_dlength(c));
    nt_dvec3 r = nt_dreject(e1, frame->c);
    if (nt_ddot(r, r) <= 1e-12 * nt_ddot(e1, e1))
        return NT_ALONG_IS_CENTRE;
    if (!isnormal(nt_ddot(r, r)))
        return NT_ALONG_UNDERFLOWS;
    frame->e1 = nt_divided(r, nt_dlength(r));
    frame->e2 = nt_dcross(frame->c, frame->e1);
    return NT_FRAME_SOUND;
}

size_t nt_patch_directions(nt_directions_job job, size_t count)
{
    job.first_nonfinite = NT_NOWHERE;
    nt_parallel_for(NT_DISPATCH(nt_make_directions), &job, count, GRAIN);
    return job.first_nonfinite;
}

void nt_patch_locate(nt_locate_job job, size_t count)
{
    nt_parallel_for(NT_DISPATCH(nt_locate_directions), &job, count, GRAIN);
}

void nt_patch_normals(nt_relief_job job, size_t rows)
{
    nt_parallel_for(NT_DISPATCH(nt_relief_normals), &job, rows, GRAIN / (job.columns + 1) + 1);
}
