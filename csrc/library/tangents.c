/* nexttan.h, but for the plan. */
#include "entry.h"

const char *nexttan_status_text(nexttan_status status)
{
    switch (status) {
    case NEXTTAN_OK:
        return "There was no error.";
    case NEXTTAN_NO_MEMORY:
        return "There is not enough memory.";
    case NEXTTAN_MISSING_ARRAY:
        return "An array is NULL. Indices may be left out only if there is one row a corner.";
    case NEXTTAN_BAD_INDEX:
        return "An index is not below its attribute's count.";
    case NEXTTAN_BAD_FACES:
        return "Faces must have from 3 to 10,000 corners, which add up to corner_count.";
    case NEXTTAN_BAD_STRIDE:
        return "A stride is shorter than a row. Strides are in bytes.";
    case NEXTTAN_BAD_OPTION:
        return "The method is unknown, or a plan was asked not to repair.";
    case NEXTTAN_NOT_FINITE:
        return "A position, normal or UV is NaN or infinite.";
    case NEXTTAN_TOO_LARGE:
        return "The mesh has over 2,147,483,647 rows or triangle corners.";
    }
    return "The status is unknown.";
}

static nexttan_status compute(const nexttan_mesh *given, const nexttan_options *chosen,
                              float *tangents, nt_arena *scratch)
{
    nt_mesh mesh;
    nt_mikk_options options;
    NT_CHECK(nt_check_options(chosen, &options));
    NT_CHECK(nt_check_mesh(given, &mesh, scratch));
    if (tangents == NULL && mesh.corner_count > 0)
        return NEXTTAN_MISSING_ARRAY;
    NT_CHECK(nt_public_status(nt_complete_mesh(&mesh, scratch)));
    return nt_public_status(
        nt_mikktspace(&mesh, options, &(nt_frames){.tangents = tangents}, scratch));
}

nexttan_status nexttan_tangents(const nexttan_mesh *mesh, const nexttan_options *options,
                                float *tangents)
{
    nt_arena scratch = {0};
    nt_work work;
    nt_begin_call(&work);
    nexttan_status status = compute(mesh, options, tangents, &scratch);
    nt_end_work(&work);
    nt_release(&scratch);
    return status;
}

void nexttan_set_threads(size_t count)
{
    nt_set_thread_count(count);
}
