#include "mesh/weld.h"

#include "runtime/atomic.h"

enum { COPY_GRAIN = 1 << 16, BUCKET_ITEMS = 1 << 14, MIN_BUCKET_BITS = 4 };

static void clear_range(void *words, nt_range range)
{
    memset((uint32_t *)words + range.begin, 0, (range.end - range.begin) * sizeof(uint32_t));
}

static nt_status hash_items(nt_weld_job *job, nt_arena *scratch)
{
    size_t items = job->item_count, rows = job->mesh->positions.count;
    while (items >> job->item_bits)
        job->item_bits++;
    size_t expected = job->by_corner ? items / 4 : items; /* to be hashed */
    job->bucket_bits = MIN_BUCKET_BITS;
    while (job->bucket_bits < NT_MAX_BUCKET_BITS && expected >> job->bucket_bits > BUCKET_ITEMS)
        job->bucket_bits++;
    NT_ALLOCATE(job->links, items, scratch);
    NT_ALLOCATE(job->entries, items, scratch);
    NT_ALLOCATE(job->bounds, nt_weld_runs(job) * (nt_weld_buckets(job) + 1), scratch);
    if (job->by_corner) {
        NT_ALLOCATE(job->latest, rows, scratch);
        nt_parallel_for(clear_range, job->latest, rows, COPY_GRAIN);
    }
    nt_parallel_for(NT_DISPATCH(nt_hash_items), job, items, NT_WELD_RUN);
    nt_free(scratch, job->latest);
    return NT_OK;
}

static size_t bucket_size(const nt_weld_job *job, size_t bucket)
{
    size_t size = 0;
    for (size_t run = 0; run < nt_weld_runs(job); run++)
        size += nt_weld_bounds(job, run)[bucket + 1] - nt_weld_bounds(job, run)[bucket];
    return size;
}

NT_INLINE bool agree(const nt_weld_job *job, const nt_attribute *attribute, size_t width,
                     uint32_t a, uint32_t b)
{
    if (attribute->values == NULL)
        return true;
    const float *first = attribute->values + width * nt_weld_row(job, attribute, a);
    const float *second = attribute->values + width * nt_weld_row(job, attribute, b);
    bool equal = true;
    for (size_t k = 0; k < width; k++) /* -0 equals +0 */
        equal &= first[k] == second[k];
    return equal || memcmp(first, second, width * sizeof *first) == 0;
}

static bool are_one_vertex(const nt_weld_job *job, uint32_t a, uint32_t b)
{
    const nt_mesh *mesh = job->mesh;
    return agree(job, &mesh->positions, 3, a, b) && agree(job, &mesh->normals, 3, a, b) &&
           agree(job, &mesh->uvs, 2, a, b) &&
           (!mesh->parts || nt_weld_part(job, a) == nt_weld_part(job, b));
}

/* A slot of the table has item + 1 in the low `item_bits` and more of the hash above, or is 0. */
NT_INLINE uint32_t find_leader(const nt_weld_job *job, uint32_t *table, size_t size,
                               nt_weld_entry entry)
{
    uint32_t tag = entry.hash << job->item_bits;
    size_t slot = (size_t)((uint64_t)(entry.hash << job->bucket_bits) * size >> 32);
    for (; table[slot] != 0; slot = slot + 1 < size ? slot + 1 : 0) {
        uint32_t other = (table[slot] ^ tag) - 1;
        if (other >> job->item_bits == 0 && are_one_vertex(job, entry.item, other))
            return other;
    }
    table[slot] = tag | (entry.item + 1);
    return entry.item;
}

static void weld_bucket(void *context, nt_range range)
{
    nt_weld_job *shared = context;
    const nt_weld_job copy = *shared, *job = &copy;
    uint32_t *table = job->tables + range.worker * job->table_size;
    size_t bucket = range.begin, size = job->table_size, duplicates = 0;
    memset(table, 0, size * sizeof *table);
    for (size_t run = 0; run < nt_weld_runs(job); run++) {
        const uint32_t *bounds = nt_weld_bounds(job, run) + bucket;
        if (run + 1 < nt_weld_runs(job))
            nt_prefetch_all(job->entries + bounds[nt_weld_buckets(job) + 1],
                            (bounds[1] - bounds[0]) * sizeof *job->entries);
        for (size_t i = bounds[0], end = bounds[1]; i < end; i++) {
            nt_weld_entry entry = job->entries[i];
            uint32_t leader = find_leader(job, table, size, entry);
            if (leader != entry.item) {
                job->links[entry.item] = leader;
                duplicates++;
            }
        }
    }
    nt_atomic_add(&shared->duplicates, duplicates);
}

static nt_status find_duplicates(nt_weld_job *job, nt_arena *scratch)
{
    size_t largest = 1;
    for (size_t bucket = 0; bucket < nt_weld_buckets(job); bucket++)
        largest = nt_max_size(largest, bucket_size(job, bucket));
    /* A sparse table rarely collides. A bucket with most of the items is full of duplicates. */
    job->table_size = nt_min_size(8 * largest, largest + job->hashed / 2 + 1);
    size_t workers = nt_min_size(nt_worker_count(job->hashed, NT_WELD_RUN),
                                 nt_max_size(1, 2 * job->hashed / job->table_size));
    NT_ALLOCATE(job->tables, workers * job->table_size, scratch);
    nt_run_workers(weld_bucket, job, nt_weld_buckets(job), 1, workers);
    nt_free(scratch, job->tables);
    nt_free(scratch, job->bounds);
    nt_free(scratch, job->entries);
    return NT_OK;
}

/* Closes the gaps that duplicates leave. A range's leaders stay near each other in memory. */
static void renumber_leaders(void *context, nt_range range)
{
    nt_weld_job *job = context;
    uint32_t *links = job->links, leading = 0;
    for (size_t item = range.begin; item < range.end; item++)
        leading += links[item] >= NT_WELD_LEADER;
    uint32_t next = NT_WELD_LEADER | (uint32_t)nt_atomic_add(&job->renumbered, leading);
    for (size_t item = range.begin; item < range.end; item++) {
        bool leads = links[item] >= NT_WELD_LEADER;
        links[item] = nt_bits_if(leads, next) | nt_bits_if(!leads, links[item]);
        next += leads;
    }
}

/* One step toward the leader, where it stays. */
NT_INLINE uint32_t follow(const uint32_t *links, uint32_t item)
{
    uint32_t link = links[item];
    return link >= NT_WELD_LEADER ? item : link;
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
    job.item_count = job.by_corner ? mesh->corner_count : mesh->positions.count;
    NT_TRY(hash_items(&job, scratch));
    NT_TRY(find_duplicates(&job, scratch));
    if (job.duplicates > 0)
        nt_parallel_for(renumber_leaders, &job, job.item_count, COPY_GRAIN);

    *out = (nt_vertices){mesh->positions.indices, job.hashed - job.duplicates};
    if (job.by_corner || job.duplicates > 0) {
        NT_ALLOCATE(job.of_corner, mesh->corner_count, scratch);
        nt_parallel_for(number_corners, &job, mesh->corner_count, COPY_GRAIN);
        out->of_corner = job.of_corner;
    }
    nt_free(scratch, job.links);
    NT_ASSERT_EACH(corner, mesh->corner_count, out->of_corner[corner] < out->count);
    return NT_OK;
}
