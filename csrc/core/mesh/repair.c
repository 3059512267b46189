#include "mesh/repair.h"

enum { GRAIN = 1 << 15 };

static const nt_vec3 ZERO = {0, 0, 0};

static nt_vec3 mended(nt_vec3 normal, nt_vec3 instead_of_zero)
{
    return nt_is_nearly_unit(normal) ? normal : nt_unit_or(normal, instead_of_zero);
}

/* Gives each corner whose normal is zero a new row, with the normal of its face. */
static void add_face_normals(const nt_mesh *mesh, float *values, uint32_t *indices)
{
    size_t added = mesh->normals.count;
    for (size_t face = 0; face < mesh->face_count; face++) {
        bool needed = false;
        for (size_t c = nt_face_start(mesh, face); c < nt_face_start(mesh, face + 1); c++) {
            bool zero = nt_equal(nt_normal(mesh, c), ZERO);
            indices[c] = zero ? (uint32_t)added : mesh->normals.indices[c];
            needed |= zero;
        }
        if (needed)
            nt_store(values + 3 * added++,
                     nt_narrow(nt_dunit_or(nt_area_vector(mesh, face), (nt_dvec3){0, 0, 1})));
    }
}

static bool has_zero_normal(const nt_mesh *mesh)
{
    for (size_t row = 0; row < mesh->normals.count; row++)
        if (nt_equal(nt_load(mesh->normals.values + 3 * row), ZERO))
            return true;
    return false;
}

bool nt_has_unit_normals(const nt_mesh *mesh)
{
    nt_repair_job job = {.mesh = mesh};
    nt_parallel_for(NT_DISPATCH(nt_check_normals), &job, mesh->normals.count, GRAIN);
    return !job.normals_off;
}

nt_status nt_mend_normals(nt_mesh *mesh, nt_arena *scratch)
{
    nt_attribute normals = mesh->normals;
    if (nt_has_unit_normals(mesh))
        return NT_OK;

    float *values;
    size_t room = has_zero_normal(mesh) ? mesh->face_count : 0;
    NT_ALLOCATE(values, 3 * (normals.count + room), scratch);
    for (size_t row = 0; row < normals.count; row++)
        nt_store(values + 3 * row, mended(nt_load(normals.values + 3 * row), ZERO));
    if (room > 0) {
        uint32_t *indices;
        NT_ALLOCATE(indices, mesh->corner_count, scratch);
        add_face_normals(mesh, values, indices);
        normals.indices = indices;
    }
    mesh->normals = (nt_attribute){values, normals.indices, normals.count + room};
    NT_ASSERT_EACH(corner, mesh->corner_count, nt_is_nearly_unit(nt_normal(mesh, corner)));
    return NT_OK;
}

nt_status nt_write_mended_normals(const nt_mesh *given, float *out, nt_arena *scratch)
{
    nt_mesh mesh = *given;
    NT_TRY(nt_mend_normals(&mesh, scratch));
    for (size_t corner = 0; corner < mesh.corner_count; corner++)
        nt_store(out + 3 * corner, nt_normal(&mesh, corner));
    return NT_OK;
}

void nt_repair_frames(const nt_mesh *mesh, const nt_frames *frames)
{
    nt_repair_job job = {mesh, frames, 0};
    nt_parallel_for(NT_DISPATCH(nt_repair_corners), &job, mesh->corner_count, GRAIN);
}
