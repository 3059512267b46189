/* Finds which corners are one vertex: those equal in every attribute that the mesh has. */
#ifndef NT_WELD_H
#define NT_WELD_H

#include "mesh/mesh.h"

/* The numbers depend on how the threads were scheduled, so no result may depend on their order. */
typedef struct nt_vertices {
    const uint32_t *of_corner; /* [corner_count]: in the arena, or the mesh's own if none weld */
    size_t count;
} nt_vertices;

nt_status nt_weld(const nt_mesh *mesh, nt_vertices *out, nt_arena *scratch);

enum { NT_WELD_GRAIN = 4096 };
#define NT_WELD_LEADER 0x80000000u

/* An item is a row of the attributes when they share their indices, and otherwise a corner. */
typedef struct nt_weld_job {
    const nt_mesh *mesh;
    bool by_corner;
    uint32_t *table; /* [table_size]: item + 1 in the low `item_bits`, hash above; 0 is empty */
    size_t table_size;
    int item_bits;
    bool contended;
    /* [items]: an equal item, at most two steps from the one that leads them all. That one holds
     * NT_WELD_LEADER and its vertex. A corner that waits to be hashed holds its own number. */
    uint32_t *links;
    size_t *vertex_count;
    uint32_t *of_corner; /* [corner_count] */
} nt_weld_job;

NT_INLINE bool nt_rows_agree(const nt_attribute *attribute, size_t width, size_t a, size_t b)
{
    if (attribute->values == NULL)
        return true;
    const float *first = attribute->values + a * width, *second = attribute->values + b * width;
    if (memcmp(first, second, width * sizeof *first) == 0)
        return true;
    for (size_t k = 0; k < width; k++) /* -0 equals +0 */
        if (first[k] != second[k])
            return false;
    return true;
}

NT_INLINE bool nt_corners_agree(const nt_attribute *attribute, size_t width, size_t a, size_t b)
{
    return attribute->values == NULL ||
           nt_rows_agree(attribute, width, attribute->indices[a], attribute->indices[b]);
}

NT_DECLARE_KERNEL(nt_insert_items);

#endif
