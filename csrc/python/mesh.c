/* Tangents, normals and topology. */
#include "binding.h"

#include "mesh/derivatives.h"
#include "mesh/mikktspace/mikktspace.h"
#include "mesh/normals.h"
#include "mesh/split.h"
#include "mesh/triangulate.h"

static bool unpack_attribute(PyObject *tuple, nt_attribute *out)
{
    return nt_unpack(tuple, "f32? u32 size", &out->values, &out->indices, &out->count);
}

/* The tuple that nexttan._mesh.core_mesh makes. */
static bool unpack_mesh(PyObject *tuple, nt_mesh *out)
{
    PyObject *positions, *normals, *uvs;
    return nt_unpack(tuple, "object object object u32? size size bool", &positions, &normals, &uvs,
                     &out->face_starts, &out->face_count, &out->corner_count, &out->v_down) &&
           unpack_attribute(positions, &out->positions) &&
           unpack_attribute(normals, &out->normals) && unpack_attribute(uvs, &out->uvs);
}

NT_FUNCTION(mikktspace)
{
    PyObject *packed;
    nt_mesh mesh;
    double split_cosine;
    bool repair;
    nt_frames out;
    nt_call call;
    if (!nt_unpack(arguments, "object double bool >f32 >f32? >f32? >any?", &packed, &split_cosine,
                   &repair, &out.tangents, &out.bitangents, &out.magnitudes, &out.repaired) ||
        !unpack_mesh(packed, &mesh))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_mikktspace(&mesh, (float)split_cosine, repair, &out, &call.scratch));
}

NT_FUNCTION(average_tangents)
{
    PyObject *packed;
    nt_mesh mesh;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "object >f32", &packed, &out) || !unpack_mesh(packed, &mesh))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_average_tangents(&mesh, out, &call.scratch));
}

NT_FUNCTION(mended_normals)
{
    PyObject *packed;
    nt_mesh mesh;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "object >f32", &packed, &out) || !unpack_mesh(packed, &mesh))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_write_mended_normals(&mesh, out, &call.scratch));
}

NT_FUNCTION(normals)
{
    PyObject *packed;
    nt_mesh mesh;
    int domain, weights;
    bool weld;
    double crease_cosine;
    const uint32_t *groups;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "object int int bool double u32? >f32", &packed, &domain, &weights,
                   &weld, &crease_cosine, &groups, &out) ||
        !unpack_mesh(packed, &mesh))
        return NULL;
    nt_normal_options options = {domain, weights, weld, (float)crease_cosine, groups};
    nt_enter(&call);
    return nt_leave(&call, nt_normals(&mesh, &options, out, &call.scratch));
}

NT_FUNCTION(partial_derivatives)
{
    PyObject *packed;
    nt_mesh mesh;
    bool per_vertex;
    float *du, *dv;
    nt_call call;
    if (!nt_unpack(arguments, "object bool >f32 >f32", &packed, &per_vertex, &du, &dv) ||
        !unpack_mesh(packed, &mesh))
        return NULL;
    nt_enter(&call);
    if (per_vertex)
        return nt_leave(&call, nt_vertex_derivatives(&mesh, du, dv, &call.scratch));
    nt_face_derivatives(&mesh, du, dv);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(polyline_derivatives)
{
    nt_polyline line;
    bool per_point;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "f64 f64 u32 size size size bool >f32", &line.points,
                   &line.parameters, &line.segments, &line.width, &line.point_count,
                   &line.segment_count, &per_point, &out))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_polyline_derivatives(&line, per_point, out, &call.scratch));
}

NT_FUNCTION(triangulate)
{
    PyObject *packed;
    nt_mesh mesh;
    int rule;
    uint32_t *corners, *faces;
    nt_call call;
    if (!nt_unpack(arguments, "object int >u32 >u32", &packed, &rule, &corners, &faces) ||
        !unpack_mesh(packed, &mesh))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_triangulate(&mesh, rule, corners, faces, &call.scratch));
}

NT_FUNCTION(split_vertices)
{
    nt_split split = {0};
    nt_call call;
    if (!nt_unpack(arguments, "u32 any size size size >u32 >u32", &split.indices, &split.rows,
                   &split.corner_count, &split.vertex_count, &split.row_size, &split.new_indices,
                   &split.holders))
        return NULL;
    nt_enter(&call);
    nt_status status = nt_split_vertices(&split, &call.scratch);
    return nt_leave_with(&call, status, split.new_count);
}

PyMethodDef nt_mesh_methods[] = {
    NT_METHOD(mikktspace),  NT_METHOD(average_tangents),    NT_METHOD(mended_normals),
    NT_METHOD(normals),     NT_METHOD(partial_derivatives), NT_METHOD(polyline_derivatives),
    NT_METHOD(triangulate), NT_METHOD(split_vertices),      {NULL, NULL, 0, NULL},
};
