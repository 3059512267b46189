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
     * NT_WELD_LEADER and its vertex. Between the two kernels, that flag comes with a hash. */
    uint32_t *links;
    uint32_t *latest; /* [positions.count], by corner: 1 + the last one hashed there, or 0 */
    size_t *hashed, *vertex_count; /* added to atomically */
    uint32_t *of_corner;           /* [corner_count] */
} nt_weld_job;

NT_DECLARE_KERNEL(nt_hash_items);
NT_DECLARE_KERNEL(nt_insert_items);

#endif
