/* What lies between the public headers and the core: checks, and the state of one call. */
#ifndef NT_ENTRY_H
#define NT_ENTRY_H

#include "mesh/mikktspace/mikktspace.h"
#include "nexttan.h"
#include "runtime/work.h"

#define NT_MAX_CORNERS ((size_t)INT32_MAX)

#define NT_CHECK(call)                                                                             \
    do {                                                                                           \
        nexttan_status nt_checked = (call);                                                        \
        if (nt_checked != NEXTTAN_OK)                                                              \
            return nt_checked;                                                                     \
    } while (0)

NT_INLINE nexttan_status nt_public_status(nt_status status)
{
    return status == NT_OK ? NEXTTAN_OK : NEXTTAN_NO_MEMORY;
}

/* nt_begin_work, after the first call has chosen the instruction set. */
void nt_begin_call(nt_work *work);

/* 0, 1, 2 and so on, in the arena; or NULL. */
const uint32_t *nt_count_up(size_t count, nt_arena *scratch);

/* Points `packed` at the finite rows of `width` floats, or at a copy without gaps. */
nexttan_status nt_check_rows(const float *values, size_t count, size_t stride, size_t width,
                             const float **packed, nt_arena *scratch);

/* The mesh in the core's form, if it is all that the core expects. It may lack normals. */
nexttan_status nt_check_mesh(const nexttan_mesh *given, nt_mesh *mesh, nt_arena *scratch);

nexttan_status nt_check_options(const nexttan_options *given, nt_mikk_options *options);

/* Gives smooth normals to a mesh that has none. */
nt_status nt_complete_mesh(nt_mesh *mesh, nt_arena *scratch);

#endif
