/* Texture coordinates and bump mapping. */
#include "binding.h"

#include "mapping/bump.h"
#include "mapping/height.h"
#include "mapping/optics.h"
#include "mapping/project.h"
#include "mapping/seams.h"

NT_FUNCTION(differentiate_heights)
{
    nt_height_job job;
    double right, up;
    nt_call call;
    if (!nt_unpack(arguments, "any size size size double double bool bool bool >f32", &job.texels,
                   &job.texel_bytes, &job.height, &job.width, &right, &up, &job.tiles[0],
                   &job.tiles[1], &job.normals, &job.out))
        return NULL;
    nt_enter(&call);
    job.gain[0] = (float)right, job.gain[1] = (float)up;
    nt_differentiate_heights(&job);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(bump)
{
    nt_bump_job job;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows rows rows >f32 size", &job.normals, &job.dp_du, &job.dp_dv,
                   &job.slopes, &job.out, &count))
        return NULL;
    nt_enter(&call);
    nt_bump(&job, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(bump_mesh)
{
    nt_mesh mesh;
    const float *slopes;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "mesh f32 >f32", &mesh, &slopes, &out))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_bump_mesh(&mesh, slopes, out, &call.scratch));
}

NT_FUNCTION(bend_rays)
{
    nt_optics_job job;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows rows? >u8? >f32 size", &job.view, &job.normals, &job.ior,
                   &job.reflected, &job.directions, &count))
        return NULL;
    nt_enter(&call);
    nt_bend_rays(&job, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(measure_points)
{
    const float *points;
    const double *rows;
    double *out;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "f32 size f64 >f64", &points, &count, &rows, &out))
        return NULL;
    nt_enter(&call);
    nt_placement place = nt_load_placement(rows);
    nt_extent extent = nt_measure_points(points, count, &place);
    nt_dstore(out, extent.low), nt_dstore(out + 3, extent.high);
    nt_dstore(out + 6, extent.sum), nt_dstore(out + 9, extent.reach);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(project_points)
{
    nt_project_job job;
    const double *rows, *centroid;
    int onto;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "rows rows? f64? f64 int bool >u8? >u8? >f32 size", &job.points,
                   &job.directions, &centroid, &rows, &onto, &job.v_down, &job.missed, &job.sides,
                   &job.uvs, &count))
        return NULL;
    nt_enter(&call);
    job.place = nt_load_placement(rows);
    job.onto = (nt_onto)onto;
    job.along = job.directions.data ? NT_ALONG_DIRECTIONS : NT_ALONG_SURFACE;
    if (centroid)
        job.along = NT_ALONG_CENTROID, job.centroid = nt_dload(centroid);
    nt_project(&job, count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(mend_seams)
{
    nt_seam_job job;
    const double *rows;
    nt_call call;
    if (!nt_unpack(arguments, "mesh f64 double >f32 >u8", &job.mesh, &rows, &job.axis_radius,
                   &job.corner_u, &job.pierced))
        return NULL;
    nt_enter(&call);
    job.place = nt_load_placement(rows);
    nt_mend_seams(&job);
    return nt_leave(&call, NT_OK);
}

PyMethodDef nt_mapping_methods[] = {
    NT_METHOD(differentiate_heights),
    NT_METHOD(bump),
    NT_METHOD(bump_mesh),
    NT_METHOD(bend_rays),
    NT_METHOD(measure_points),
    NT_METHOD(project_points),
    NT_METHOD(mend_seams),
    {NULL, NULL, 0, NULL},
};
