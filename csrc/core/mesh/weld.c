#include "mesh/weld.h"

enum { COPY_GRAIN = 1 << 16 };

static void clear_table(void *context, nt_range range)
{
    nt_weld_job *job = context;
    memset(job->table + range.begin, 0, (range.end - range.begin) * sizeof *job->table);
}

static void number_corners(void *context, nt_range range)
{
    const nt_weld_job job = *(nt_weld_job *)context;
    for (size_t corner = range.begin; corner < range.end; corner++) {
        uint32_t item = job.by_corner ? (uint32_t)corner : job.mesh->positions.indices[corner];
        uint32_t link = job.leaders[item], leads = 0u - (link >> 31);
        job.of_corner[corner] = job.leaders[(item & leads) | (link & ~leads)] & ~NT_WELD_LEADER;
    }
}

nt_status nt_weld(const nt_mesh *mesh, nt_vertices *out, nt_arena *scratch)
{
    nt_assert_indices(mesh);
    nt_weld_job job = {.mesh = mesh};
    job.by_corner = !nt_has_one_index(mesh) || mesh->positions.count > mesh->corner_count;
    size_t items = job.by_corner ? mesh->corner_count : mesh->positions.count;
    while (items >> job.item_bits)
        job.item_bits++;

    /* A sparse table rarely collides. With about as many items as corners, most are duplicates. */
    job.table_size = nt_min_size(4 * items, mesh->corner_count + mesh->corner_count / 2) + 1;
    NT_ASSERT(job.table_size > items); /* so that every probe ends */
    NT_ALLOCATE(job.leaders, items, scratch);
    NT_ALLOCATE(job.table, job.table_size, scratch);
    nt_parallel_for(clear_table, &job, job.table_size, 4 * COPY_GRAIN);
    size_t workers = nt_worker_count(items, NT_WELD_GRAIN);
    job.contended = workers > 1;
    nt_run_workers(NT_DISPATCH(nt_insert_items), &job, items, NT_WELD_GRAIN, workers);
    nt_free(scratch, job.table);
    /* Each item leads, or is one step from its leader. */
    NT_ASSERT_EACH(i, items,
                   job.leaders[i] & NT_WELD_LEADER || job.leaders[job.leaders[i]] & NT_WELD_LEADER);

    *out = (nt_vertices){mesh->positions.indices, job.vertex_count};
    if (job.by_corner || job.vertex_count < items) {
        NT_ALLOCATE(job.of_corner, mesh->corner_count, scratch);
        nt_parallel_for(number_corners, &job, mesh->corner_count, COPY_GRAIN);
        out->of_corner = job.of_corner;
    }
    nt_free(scratch, job.leaders);
    NT_ASSERT_EACH(corner, mesh->corner_count, out->of_corner[corner] < out->count);
    return NT_OK;
}
