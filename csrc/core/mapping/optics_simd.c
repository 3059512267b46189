#include "mapping/optics.h"

NT_INLINE nt_dvec3 mirrored(nt_dvec3 d, nt_dvec3 n)
{
    return nt_dsub(d, nt_dscale(2 * nt_ddot(d, n), n));
}

NT_INLINE nt_dvec3 direction_in(nt_lanes *block, size_t lane)
{
    nt_dvec3 a = nt_widen(nt_get_lane(block, lane));
    double length = nt_dlength(a);
    return nt_dscale(length == 0 ? 0 : 1 / length, a);
}

/* Snell's law scales the part of the ray that lies along the surface. */
NT_INLINE nt_dvec3 refracted(nt_dvec3 d, nt_dvec3 n, double ior, float *reflected)
{
    double cosine = nt_ddot(d, n);
    bool leaving = cosine > 0, meets = nt_ddot(d, d) * nt_ddot(n, n) != 0;
    nt_dvec3 along = nt_dscale(leaving ? ior : 1 / ior, nt_dreject(d, n));
    double rest = 1 - nt_ddot(along, along), across = sqrt(nt_dmax(rest, 0));
    nt_dvec3 through = nt_dadd(along, nt_dscale(leaving ? across : -across, n));
    /* Only a ray on its way to a thinner medium can be trapped, whatever rounding says. */
    bool trapped = meets & (rest < 0) & ((leaving ? ior - 1 : 1 - ior) > 0);
    *reflected = trapped ? 1.0f : 0.0f;
    return nt_dselect(trapped | !meets, mirrored(d, n), through);
}

void NT_KERNEL(nt_bend_ray_range)(void *context, nt_range range)
{
    const nt_optics_job *job = context;
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        nt_lanes view[3], normals[3], out[3], ior[1], reflected;
        nt_load_block(view, 3, job->view, first, count);
        nt_load_block(normals, 3, job->normals, first, count);
        if (job->ior.data) {
            nt_load_block(ior, 1, job->ior, first, count);
            for (size_t lane = 0; lane < NT_BLOCK; lane++) {
                nt_dvec3 d = direction_in(view, lane), n = direction_in(normals, lane);
                nt_set_lane(out, lane, nt_narrow(refracted(d, n, ior[0][lane], &reflected[lane])));
            }
            uint8_t *restrict flags = job->reflected + first;
            for (size_t lane = 0; lane < count; lane++)
                flags[lane] = reflected[lane] != 0;
        } else {
            for (size_t lane = 0; lane < NT_BLOCK; lane++) {
                nt_dvec3 d = direction_in(view, lane), n = direction_in(normals, lane);
                nt_set_lane(out, lane, nt_narrow(mirrored(d, n)));
            }
        }
        nt_store_block(job->directions, 3, out, first, count);
    }
}
