/* Tangents, normals and topology. */
#include "binding.h"

#include "mesh/adjacency.h"
#include "mesh/derivatives.h"
#include "mesh/islands.h"
#include "mesh/mikktspace/mikktspace.h"
#include "mesh/normals.h"
#include "mesh/split.h"
#include "mesh/triangulate.h"

NT_FUNCTION(mikktspace)
{
    nt_mesh mesh;
    double split_cosine;
    nt_mikk_options options;
    nt_frames out;
    nt_call call;
    if (!nt_unpack(arguments, "mesh u32? double bool bool >f32 >f32? >f32? >any?", &mesh,
                   &mesh.parts, &split_cosine, &options.repair, &options.by_area, &out.tangents,
                   &out.bitangents, &out.magnitudes, &out.repaired))
        return NULL;
    options.split_cosine = (float)split_cosine;
    nt_enter(&call);
    return nt_leave(&call, nt_mikktspace(&mesh, options, &out, &call.scratch));
}

NT_FUNCTION(average_tangents)
{
    nt_mesh mesh;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "mesh >f32", &mesh, &out))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_average_tangents(&mesh, out, &call.scratch));
}

/* From face sizes to face starts. */
NT_FUNCTION(running_sums)
{
    const uint32_t *sizes;
    uint32_t *starts, total = 0;
    size_t count;
    if (!nt_unpack(arguments, "u32 size >u32", &sizes, &count, &starts))
        return NULL;
    starts[0] = 0;
    for (size_t i = 0; i < count; i++)
        starts[i + 1] = total += sizes[i];
    return Py_BuildValue("");
}

NT_FUNCTION(has_unit_normals)
{
    nt_mesh mesh;
    nt_call call;
    if (!nt_unpack(arguments, "mesh", &mesh))
        return NULL;
    nt_enter(&call);
    return nt_leave_with(&call, NT_OK, nt_has_unit_normals(&mesh));
}

NT_FUNCTION(mended_normals)
{
    nt_mesh mesh;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "mesh >f32", &mesh, &out))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_write_mended_normals(&mesh, out, &call.scratch));
}

NT_FUNCTION(normals)
{
    nt_mesh mesh;
    int domain, weights;
    bool weld;
    double crease_cosine;
    const uint32_t *groups;
    float *out;
    nt_call call;
    if (!nt_unpack(arguments, "mesh u32? int int bool double u32? >f32", &mesh, &mesh.parts,
                   &domain, &weights, &weld, &crease_cosine, &groups, &out))
        return NULL;
    nt_normal_options options = {domain, weights, weld, (float)crease_cosine, groups};
    nt_enter(&call);
    return nt_leave(&call, nt_normals(&mesh, &options, out, &call.scratch));
}

NT_FUNCTION(partial_derivatives)
{
    nt_mesh mesh;
    bool per_vertex;
    float *du, *dv;
    nt_call call;
    if (!nt_unpack(arguments, "mesh bool >f32 >f32", &mesh, &per_vertex, &du, &dv))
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
    nt_mesh mesh;
    int rule;
    uint32_t *corners, *faces;
    nt_call call;
    if (!nt_unpack(arguments, "mesh int >u32 >u32?", &mesh, &rule, &corners, &faces))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_triangulate(&mesh, rule, corners, faces, &call.scratch));
}

NT_FUNCTION(take_rows)
{
    const void *rows;
    const uint32_t *indices;
    size_t row_size, count;
    void *out;
    nt_call call;
    if (!nt_unpack(arguments, "any size u32 size >any", &rows, &row_size, &indices, &count, &out))
        return NULL;
    nt_enter(&call);
    nt_take_rows(rows, row_size, indices, count, out);
    return nt_leave(&call, NT_OK);
}

static bool unpack_keys(PyObject *tuple, nt_split *split)
{
    split->key_count = nt_min_size((size_t)PyTuple_Size(tuple), NT_MAX_KEYS);
    for (size_t k = 0; k < split->key_count; k++) {
        nt_key *key = &split->keys[k];
        PyObject *given = PyTuple_GetItem(tuple, (Py_ssize_t)k);
        if (given == NULL ||
            !nt_unpack(given, "any u32? size bool >any?", &key->rows, &key->indices, &key->row_size,
                       &key->is_float32, &key->held))
            return false;
    }
    return true;
}

NT_FUNCTION(split_vertices)
{
    nt_split split = {0};
    PyObject *keys;
    nt_call call;
    if (!nt_unpack(arguments, "u32 size size object >u32 >u32", &split.indices, &split.corner_count,
                   &split.vertex_count, &keys, &split.new_indices, &split.holders) ||
        !unpack_keys(keys, &split))
        return NULL;
    nt_enter(&call);
    nt_status status = nt_split_vertices(&split, &call.scratch);
    return nt_leave_with(&call, status, split.new_count);
}

typedef nt_status topology_query(const nt_mesh *mesh, uint32_t *out, nt_arena *scratch);

static PyObject *ask(topology_query *query, PyObject *arguments)
{
    nt_mesh mesh;
    uint32_t *out;
    nt_call call;
    if (!nt_unpack(arguments, "mesh >u32", &mesh, &out))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, query(&mesh, out, &call.scratch));
}

NT_FUNCTION(first_equal_corners)
{
    return ask(nt_first_equal_corners, arguments);
}

NT_FUNCTION(islands)
{
    return ask(nt_islands, arguments);
}

NT_FUNCTION(pair_edges)
{
    return ask(nt_pair_edges, arguments);
}

NT_FUNCTION(find_twins)
{
    return ask(nt_find_twins, arguments);
}

PyMethodDef nt_mesh_methods[] = {
    NT_METHOD(mikktspace),  NT_METHOD(average_tangents),    NT_METHOD(mended_normals),
    NT_METHOD(normals),     NT_METHOD(partial_derivatives), NT_METHOD(polyline_derivatives),
    NT_METHOD(triangulate), NT_METHOD(split_vertices),      NT_METHOD(first_equal_corners),
    NT_METHOD(islands),     NT_METHOD(pair_edges),          NT_METHOD(find_twins),
    NT_METHOD(take_rows),   NT_METHOD(running_sums),        NT_METHOD(has_unit_normals),
    {NULL, NULL, 0, NULL},
};
