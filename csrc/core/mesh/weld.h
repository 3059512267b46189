/* Finds which corners are one vertex: those equal in every attribute that the mesh has. */
#ifndef NT_WELD_H
#define NT_WELD_H

#include "mesh/mesh.h"

/* The numbers depend on how the threads were scheduled, so no result may depend on their order.
 * Some of those below `count` may have no corner. */
typedef struct nt_vertices {
    const uint32_t *of_corner; /* [corner_count]: in the arena, or the mesh's own if none weld */
    size_t count;
} nt_vertices;

nt_status nt_weld(const nt_mesh *mesh, nt_vertices *out, nt_arena *scratch);

/* The same, and whether a normal that it read is one that nt_mend_normals would change. */
nt_status nt_weld_and_check(const nt_mesh *mesh, nt_vertices *out, bool *needs_mending,
                            nt_arena *scratch);

/* Items are hashed a run at a time, and each run is sorted into buckets by the top of the hash. */
enum { NT_WELD_RUN = 4096, NT_MAX_BUCKET_BITS = 8 };
#define NT_WELD_LEADER 0x80000000u

typedef struct nt_weld_entry {
    uint32_t key, item; /* the key is a hash, and later the first item that has that hash */
} nt_weld_entry;

/* An item is a row of the attributes when they share their indices, and otherwise a corner. */
typedef struct nt_weld_job {
    const nt_mesh *mesh;
    bool by_corner;
    size_t item_count;
    int bucket_bits;
    /* [item_count]: an equal item, at most two steps from the one that leads them all. That one
     * holds NT_WELD_LEADER and its vertex. */
    uint32_t *links;
    uint32_t *latest;       /* [positions.count], by corner: 1 + the last one hashed there, or 0 */
    nt_weld_entry *entries; /* [hashed] */
    uint32_t *bounds;       /* [runs][buckets + 1]: where each bucket's entries start */
    nt_weld_entry *tables;  /* [workers][table_size] */
    size_t table_size;
    uint32_t *of_corner;                   /* [corner_count] */
    size_t hashed, duplicates, renumbered; /* added to atomically */
    size_t needs_mending;                  /* stored atomically */
} nt_weld_job;

NT_INLINE size_t nt_weld_runs(const nt_weld_job *job)
{
    return (job->item_count + NT_WELD_RUN - 1) / NT_WELD_RUN;
}

NT_INLINE size_t nt_weld_buckets(const nt_weld_job *job)
{
    return (size_t)1 << job->bucket_bits;
}

NT_INLINE uint32_t *nt_weld_bounds(const nt_weld_job *job, size_t run)
{
    return job->bounds + run * (nt_weld_buckets(job) + 1);
}

NT_INLINE uint32_t nt_weld_row(const nt_weld_job *job, const nt_attribute *attribute, uint32_t item)
{
    return job->by_corner ? attribute->indices[item] : item;
}

NT_INLINE uint32_t nt_weld_part(const nt_weld_job *job, uint32_t item)
{
    return job->mesh->parts[nt_weld_row(job, &job->mesh->positions, item)];
}

NT_INLINE bool nt_rows_agree(const nt_weld_job *job, const nt_attribute *attribute, size_t width,
                             uint32_t a, uint32_t b)
{
    if (attribute->values == NULL)
        return true;
    const float *first = attribute->values + width * nt_weld_row(job, attribute, a);
    const float *second = attribute->values + width * nt_weld_row(job, attribute, b);
    if (memcmp(first, second, width * sizeof *first) == 0)
        return true;
    for (size_t k = 0; k < width; k++) /* -0 equals +0 */
        if (first[k] != second[k])
            return false;
    return true;
}

NT_INLINE bool nt_are_one_vertex(const nt_weld_job *job, uint32_t a, uint32_t b)
{
    const nt_mesh *mesh = job->mesh;
    return nt_rows_agree(job, &mesh->positions, 3, a, b) &&
           nt_rows_agree(job, &mesh->normals, 3, a, b) && nt_rows_agree(job, &mesh->uvs, 2, a, b) &&
           (!mesh->parts || nt_weld_part(job, a) == nt_weld_part(job, b));
}

NT_DECLARE_KERNEL(nt_hash_items);

#endif
