#include "mesh/weld.h"

#include "runtime/atomic.h"

enum { COPY_GRAIN = 1 << 16, LINK_GRAIN = 1 << 14 };

typedef struct link_job {
    nt_weld_job *weld;
    uint32_t *latest; /* [positions.count]: 1 + the last corner there that was not linked, or 0 */
    size_t unlinked;
} link_job;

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

/* Most corners repeat the last one with their position index, and need no hash to find it. */
static void link_corners(void *context, nt_range range)
{
    link_job *job = context;
    const nt_mesh mesh = *job->weld->mesh;
    uint32_t *links = job->weld->links, *latest = job->latest;
    size_t unlinked = 0;
    for (uint32_t corner = (uint32_t)range.begin; corner < range.end; corner++) {
        uint32_t *place = &latest[mesh.positions.indices[corner]];
        uint32_t other = NT_ATOMIC_LOAD(uint32_t, place) - 1;
        if (other == NT_NONE || !nt_corners_agree(&mesh.normals, 3, corner, other) ||
            !nt_corners_agree(&mesh.uvs, 2, corner, other)) {
            NT_ATOMIC_STORE(uint32_t, place, corner + 1);
            other = corner;
            unlinked++;
        }
        links[corner] = other;
    }
    nt_atomic_add(&job->unlinked, unlinked);
}

static nt_status link_repeats(nt_weld_job *weld, size_t *unlinked, nt_arena *scratch)
{
    link_job job = {weld, NULL, 0};
    NT_TRY(allocate_zeros(&job.latest, weld->mesh->positions.count, scratch));
    nt_parallel_for(link_corners, &job, weld->mesh->corner_count, LINK_GRAIN);
    nt_free(scratch, job.latest);
    *unlinked = job.unlinked;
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
    nt_weld_job job = {.mesh = mesh};
    job.by_corner = !nt_has_one_index(mesh) || mesh->positions.count > mesh->corner_count;
    size_t items = job.by_corner ? mesh->corner_count : mesh->positions.count, hashed = items;
    while (items >> job.item_bits)
        job.item_bits++;
    NT_ALLOCATE(job.links, items, scratch);
    if (job.by_corner)
        NT_TRY(link_repeats(&job, &hashed, scratch));

    /* A sparse table rarely collides. With about as many items as corners, most are duplicates. */
    job.table_size = nt_min_size(4 * hashed, mesh->corner_count + mesh->corner_count / 2) + 1;
    NT_ASSERT(job.table_size > hashed); /* so that every probe ends */
    NT_TRY(allocate_zeros(&job.table, job.table_size, scratch));
    size_t workers = nt_worker_count(items, NT_WELD_GRAIN), vertex_count = 0;
    job.contended = workers > 1;
    job.vertex_count = &vertex_count;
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
