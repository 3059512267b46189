#include "mesh/weld.h"

enum { COPY_GRAIN = 1 << 16 };

static void clear_range(void *words, nt_range range)
{
    memset((uint32_t *)words + range.begin, 0, (range.end - range.begin) * sizeof(uint32_t));
}

static nt_status allocate_zeros(uint32_t **words, size_t count, nt_arena *scratch)
{
    NT_ALLOCATE(*words, count, scratch);
    nt_parallel_for(clear_range, *words, count, COPY_GRAIN);
    return NT_OK;
}

/* One step toward the leader, where it stays. */
NT_INLINE uint32_t follow(const uint32_t *links, uint32_t item)
{
    uint32_t link = links[item], leads = 0u - (link >> 31);
    return (item & leads) | (link & ~leads);
}

static void number_corners(void *context, nt_range range)
{
    const nt_weld_job job = *(nt_weld_job *)context;
    const uint32_t *rows = job.mesh->positions.indices;
    for (uint32_t corner = (uint32_t)range.begin; corner < range.end; corner++) {
        uint32_t link = job.links[follow(job.links, job.by_corner ? corner : rows[corner])];
        if (!(link & NT_WELD_LEADER))
            link = job.links[link];
        NT_ASSERT(link & NT_WELD_LEADER);
        job.of_corner[corner] = link & ~NT_WELD_LEADER;
    }
}

nt_status nt_weld(const nt_mesh *mesh, nt_vertices *out, nt_arena *scratch)
{
    nt_assert_indices(mesh);
    size_t hashed = 0, vertex_count = 0;
    nt_weld_job job = {.mesh = mesh, .hashed = &hashed, .vertex_count = &vertex_count};
    job.by_corner = !nt_has_one_index(mesh) || mesh->positions.count > mesh->corner_count;
    size_t items = job.by_corner ? mesh->corner_count : mesh->positions.count;
    while (items >> job.item_bits)
        job.item_bits++;
    NT_ALLOCATE(job.links, items, scratch);
    if (job.by_corner)
        NT_TRY(allocate_zeros(&job.latest, mesh->positions.count, scratch));
    nt_parallel_for(NT_DISPATCH(nt_hash_items), &job, items, NT_WELD_GRAIN);
    nt_free(scratch, job.latest);

    /* A sparse table rarely collides. With about as many items as corners, most are duplicates. */
    job.table_size = nt_min_size(4 * hashed, mesh->corner_count + mesh->corner_count / 2) + 1;
    NT_ASSERT(job.table_size > hashed); /* so that every probe ends */
    NT_TRY(allocate_zeros(&job.table, job.table_size, scratch));
    size_t workers = nt_worker_count(items, NT_WELD_GRAIN);
    job.contended = workers > 1;
    nt_run_workers(NT_DISPATCH(nt_insert_items), &job, items, NT_WELD_GRAIN, workers);
    nt_free(scratch, job.table);

    *out = (nt_vertices){mesh->positions.indices, vertex_count};
    if (job.by_corner || vertex_count < items) {
        NT_ALLOCATE(job.of_corner, mesh->corner_count, scratch);
        nt_parallel_for(number_corners, &job, mesh->corner_count, COPY_GRAIN);
        out->of_corner = job.of_corner;
    }
    nt_free(scratch, job.links);
    NT_ASSERT_EACH(corner, mesh->corner_count, out->of_corner[corner] < out->count);
    return NT_OK;
}
