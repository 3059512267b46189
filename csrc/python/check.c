/* What the checks need beyond the other bindings. */
#include "binding.h"

#include "mesh/weld.h"

static nt_status number_vertices(const nt_mesh *mesh, uint32_t *out, nt_arena *scratch)
{
    nt_vertices vertices;
    NT_TRY(nt_weld(mesh, &vertices, scratch));
    memcpy(out, vertices.of_corner, mesh->corner_count * sizeof *out);
    return NT_OK;
}

NT_FUNCTION(weld)
{
    nt_mesh mesh;
    uint32_t *out;
    nt_call call;
    if (!nt_unpack(arguments, "mesh >u32", &mesh, &out))
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, number_vertices(&mesh, out, &call.scratch));
}

PyMethodDef nt_check_methods[] = {
    NT_METHOD(weld),
    {NULL, NULL, 0, NULL},
};
