#include "entry.h"

#include "mesh/normals.h"
#include "runtime/atomic.h"
#include "runtime/scan.h"

void nt_begin_call(nt_work *work)
{
    static size_t isa_is_chosen;
    if (!NT_ATOMIC_LOAD(size_t, &isa_is_chosen)) { /* threads that race here choose alike */
        nt_set_isa(nt_widest_isa());
        nt_atomic_store(&isa_is_chosen, true);
    }
    nt_begin_work(work);
}

const uint32_t *nt_count_up(size_t count, nt_arena *scratch)
{
    uint32_t *numbers = nt_allocate(scratch, count, sizeof *numbers);
    for (uint32_t i = 0; numbers && i < count; i++)
        numbers[i] = i;
    return numbers;
}

nexttan_status nt_check_rows(const float *values, size_t count, size_t stride, size_t width,
                             const float **packed, nt_arena *scratch)
{
    size_t size = width * sizeof *values;
    if (values == NULL && count > 0)
        return NEXTTAN_MISSING_ARRAY;
    if (count > NT_MAX_CORNERS)
        return NEXTTAN_TOO_LARGE;
    if (stride > 0 && stride < size)
        return NEXTTAN_BAD_STRIDE;
    *packed = values;
    if (stride > size) {
        float *copy = nt_allocate(scratch, count, size);
        if (copy == NULL)
            return NEXTTAN_NO_MEMORY;
        for (size_t row = 0; row < count; row++)
            for (size_t k = 0; k < width; k++)
                memcpy(copy + row * width + k, (const char *)(values + k) + row * stride,
                       sizeof *copy);
        *packed = copy;
    }
    return nt_find_nonfinite(*packed, count * width) == NT_NOWHERE ? NEXTTAN_OK
                                                                   : NEXTTAN_NOT_FINITE;
}

typedef struct mesh_check {
    size_t corner_count;
    const uint32_t *in_order; /* shared by the attributes that have no indices */
    nt_arena *scratch;
} mesh_check;

static nexttan_status check_attribute(mesh_check *check, const nexttan_attribute *given,
                                      size_t width, nt_attribute *out)
{
    size_t corners = check->corner_count;
    *out = (nt_attribute){NULL, given->indices, given->count};
    if (given->values == NULL && corners > 0)
        return NEXTTAN_MISSING_ARRAY;
    NT_CHECK(nt_check_rows(given->values, given->count, given->stride, width, &out->values,
                           check->scratch));
    if (given->indices) {
        size_t stray = nt_find_at_least(given->indices, corners, (uint32_t)given->count);
        return stray == NT_NOWHERE ? NEXTTAN_OK : NEXTTAN_BAD_INDEX;
    }
    if (given->count != corners && corners > 0)
        return NEXTTAN_MISSING_ARRAY; /* the rows are not per corner, so they need indices */
    if (check->in_order == NULL)
        check->in_order = nt_count_up(corners, check->scratch);
    out->indices = check->in_order;
    return out->indices ? NEXTTAN_OK : NEXTTAN_NO_MEMORY;
}

static nexttan_status check_faces(const nexttan_mesh *given, nt_mesh *mesh, nt_arena *scratch)
{
    size_t corners = given->corner_count, faces = given->face_count, total = 0;
    if (corners > NT_MAX_CORNERS)
        return NEXTTAN_TOO_LARGE;
    mesh->face_count = given->face_sizes ? faces : corners / 3;
    if (given->face_sizes == NULL)
        return corners % 3 == 0 ? NEXTTAN_OK : NEXTTAN_BAD_FACES;
    if (faces > corners / 3)
        return NEXTTAN_BAD_FACES;

    uint32_t *starts = nt_allocate(scratch, faces + 1, sizeof *starts);
    if (starts == NULL)
        return NEXTTAN_NO_MEMORY;
    starts[0] = 0;
    for (size_t face = 0; face < faces; face++) {
        uint32_t size = given->face_sizes[face];
        if (size < 3 || size > NT_MAX_FACE_SIZE || (total += size) > corners)
            return NEXTTAN_BAD_FACES;
        starts[face + 1] = (uint32_t)total;
    }
    if (total < corners)
        return NEXTTAN_BAD_FACES;
    mesh->face_starts = corners > 3 * faces ? starts : NULL;
    return corners - 2 * faces <= NT_MAX_CORNERS / 3 ? NEXTTAN_OK : NEXTTAN_TOO_LARGE;
}

nexttan_status nt_check_mesh(const nexttan_mesh *given, nt_mesh *mesh, nt_arena *scratch)
{
    if (given == NULL)
        return NEXTTAN_MISSING_ARRAY;
    mesh_check check = {given->corner_count, NULL, scratch};
    *mesh = (nt_mesh){.corner_count = given->corner_count, .v_down = given->v_down};
    NT_CHECK(check_faces(given, mesh, scratch));
    NT_CHECK(check_attribute(&check, &given->positions, 3, &mesh->positions));
    NT_CHECK(check_attribute(&check, &given->uvs, 2, &mesh->uvs));
    if (given->normals.values == NULL && given->normals.count == 0)
        return NEXTTAN_OK;
    return check_attribute(&check, &given->normals, 3, &mesh->normals);
}

nexttan_status nt_check_options(const nexttan_options *given, nt_mikk_options *options)
{
    nexttan_options chosen = given ? *given : (nexttan_options){NEXTTAN_MIKKTSPACE, false};
    *options = (nt_mikk_options){-1, !chosen.no_repair, chosen.method == NEXTTAN_AREA};
    return chosen.method == NEXTTAN_MIKKTSPACE || chosen.method == NEXTTAN_AREA
               ? NEXTTAN_OK
               : NEXTTAN_BAD_OPTION;
}

nt_status nt_complete_mesh(nt_mesh *mesh, nt_arena *scratch)
{
    static const nt_normal_options smooth = {NT_PER_VERTEX, NT_BY_ANGLE, true, -2, NULL};
    if (mesh->normals.values)
        return NT_OK;
    float *normals;
    NT_ALLOCATE(normals, 3 * mesh->positions.count, scratch);
    NT_TRY(nt_normals(mesh, &smooth, normals, scratch));
    mesh->normals = (nt_attribute){normals, mesh->positions.indices, mesh->positions.count};
    return NT_OK;
}
