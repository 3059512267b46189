/* Equal items have equal hashes, so one worker can match those of a bucket, in a table that fits
 * its cache. Their values are compared afterwards, in the order in which they lie in memory. The
 * few "strays", which had the hash of an item that differs, are then welded among themselves. */
#include "mesh/weld.h"

#include "runtime/atomic.h"

enum { COPY_GRAIN = 1 << 16, BUCKET_ITEMS = 1 << 13, MIN_BUCKET_BITS = 4 };

static void clear_range(void *words, nt_range range)
{
    memset((uint32_t *)words + range.begin, 0, (range.end - range.begin) * sizeof(uint32_t));
}

static nt_status hash_items(nt_weld_job *job, nt_arena *scratch)
{
    size_t items = job->item_count, rows = job->mesh->positions.count;
    size_t expected = nt_min_size(items, job->mesh->corner_count / 4); /* to reach a bucket */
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

/* The first item in the table with the entry's key, and if `exact` with its values too. If there is
 * none, the entry goes in. An empty slot's item is NT_NONE. */
NT_INLINE uint32_t find_leader(const nt_weld_job *job, nt_weld_entry *table, size_t size,
                               nt_weld_entry entry, bool exact)
{
    size_t slot = (size_t)((uint64_t)(entry.key * 0x9e3779b1u) * size >> 32);
    for (; table[slot].item != NT_NONE; slot = slot + 1 < size ? slot + 1 : 0)
        if (table[slot].key == entry.key &&
            (!exact || nt_are_one_vertex(job, entry.item, table[slot].item)))
            return table[slot].item;
    table[slot] = entry;
    return entry.item;
}

static void match_bucket(void *context, nt_range range)
{
    const nt_weld_job job = *(nt_weld_job *)context;
    nt_weld_entry *table = job.tables + range.worker * job.table_size;
    memset(table, 0xff, job.table_size * sizeof *table);
    for (size_t run = 0, runs = nt_weld_runs(&job); run < runs; run++) {
        const uint32_t *bounds = nt_weld_bounds(&job, run) + range.begin;
        const uint32_t *ahead = nt_weld_bounds(&job, nt_min_size(run + 6, runs - 1)) + range.begin;
        nt_prefetch_all(job.entries + ahead[0], (ahead[1] - ahead[0]) * sizeof *job.entries);
        for (size_t i = bounds[0], end = bounds[1]; i < end; i++)
            job.entries[i].key = find_leader(&job, table, job.table_size, job.entries[i], false);
    }
}

static nt_status match_hashes(nt_weld_job *job, nt_arena *scratch)
{
    size_t largest = 1;
    for (size_t bucket = 0; bucket < nt_weld_buckets(job); bucket++)
        largest = nt_max_size(largest, bucket_size(job, bucket));
    /* A sparse table rarely collides, but all together get about one slot for each triangle. */
    size_t slots = job->mesh->corner_count / 3;
    job->table_size = nt_min_size(8 * largest, largest + slots / 4 + 1);
    NT_ASSERT(job->table_size > largest); /* so that every probe ends */
    size_t workers = nt_min_size(nt_worker_count(job->hashed, NT_WELD_RUN),
                                 nt_max_size(1, slots / job->table_size));
    NT_ALLOCATE(job->tables, workers * job->table_size, scratch);
    nt_run_workers(match_bucket, job, nt_weld_buckets(job), 1, workers);
    nt_free(scratch, job->tables);
    return NT_OK;
}

/* Links the run's duplicates, and leaves its strays as all there is in its first bucket. */
static void confirm_matches(void *context, nt_range range)
{
    nt_weld_job *job = context;
    uint32_t *bounds = nt_weld_bounds(job, range.begin / NT_WELD_RUN), leaders[NT_WELD_RUN];
    nt_weld_entry *entries = job->entries + bounds[0];
    size_t count = bounds[nt_weld_buckets(job)] - bounds[0], duplicates = 0, strays = 0;
    uint32_t any = 0;
    for (size_t i = 0; i < count; i++)
        any |= entries[i].key ^ entries[i].item;
    bounds[1] = bounds[0];
    if (!any)
        return;

    for (size_t item = range.begin; item < range.end; item++)
        leaders[item - range.begin] = (uint32_t)item;
    for (size_t i = 0; i < count; i++)
        leaders[entries[i].item - range.begin] = entries[i].key;
    for (uint32_t item = (uint32_t)range.begin; item < range.end; item++) {
        uint32_t leader = leaders[item - range.begin];
        if (leader == item)
            continue;
        if (nt_are_one_vertex(job, item, leader))
            job->links[item] = leader, duplicates++;
        else
            entries[strays++] = (nt_weld_entry){leader, item};
    }
    bounds[1] += (uint32_t)strays;
    nt_atomic_add(&job->duplicates, duplicates);
}

static nt_status weld_strays(nt_weld_job *job, nt_arena *scratch)
{
    nt_weld_entry *table;
    size_t size = 2 * bucket_size(job, 0);
    NT_ALLOCATE(table, size, scratch);
    memset(table, 0xff, size * sizeof *table);
    for (size_t run = 0; run < nt_weld_runs(job); run++)
        for (size_t i = nt_weld_bounds(job, run)[0]; i < nt_weld_bounds(job, run)[1]; i++) {
            uint32_t leader = find_leader(job, table, size, job->entries[i], true);
            if (leader != job->entries[i].item)
                job->links[job->entries[i].item] = leader, job->duplicates++;
        }
    nt_free(scratch, table);
    return NT_OK;
}

static nt_status find_duplicates(nt_weld_job *job, nt_arena *scratch)
{
    NT_TRY(hash_items(job, scratch));
    NT_TRY(match_hashes(job, scratch));
    nt_parallel_for(confirm_matches, job, job->item_count, NT_WELD_RUN);
    NT_TRY(weld_strays(job, scratch));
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

nt_status nt_weld_and_check(const nt_mesh *mesh, nt_vertices *out, bool *needs_mending,
                            nt_arena *scratch)
{
    nt_assert_indices(mesh);
    nt_weld_job job = {.mesh = mesh};
    job.by_corner = !nt_has_one_index(mesh) || mesh->positions.count > mesh->corner_count;
    job.item_count = job.by_corner ? mesh->corner_count : mesh->positions.count;
    NT_TRY(find_duplicates(&job, scratch));
    size_t distinct = job.hashed - job.duplicates;
    *out = (nt_vertices){mesh->positions.indices, job.hashed};
    *needs_mending = job.needs_mending;
    if (job.duplicates > distinct / 8) { /* a few gaps cost less than closing them */
        nt_parallel_for(renumber_leaders, &job, job.item_count, COPY_GRAIN);
        out->count = distinct;
    }
    if (job.by_corner || distinct < job.item_count) {
        NT_ALLOCATE(job.of_corner, mesh->corner_count, scratch);
        nt_parallel_for(number_corners, &job, mesh->corner_count, COPY_GRAIN);
        out->of_corner = job.of_corner;
    }
    nt_free(scratch, job.links);
    NT_ASSERT_EACH(corner, mesh->corner_count, out->of_corner[corner] < out->count);
    return NT_OK;
}

nt_status nt_weld(const nt_mesh *mesh, nt_vertices *out, nt_arena *scratch)
{
    return nt_weld_and_check(mesh, out, &(bool){false}, scratch);
}
