/* The first half of a weld: hashes the items, and sorts each run of them into buckets. */
#include "math/transpose.h"
#include "mesh/repair.h"
#include "mesh/weld.h"
#include "runtime/atomic.h"

NT_INLINE uint32_t mix(uint32_t hash, uint32_t word)
{
    uint32_t mixed = (hash ^ word ^ word >> 16) * 0x9e3779b1u;
    return mixed ^ mixed >> 15;
}

/* It leaves the items' values in block[width]. */
NT_INLINE void stir(uint32_t *restrict hashes, nt_lanes *restrict block, const nt_weld_job *job,
                    const nt_attribute *attribute, int width, const uint32_t *items)
{
    if (attribute->values == NULL)
        return;
    uint32_t rows[NT_BLOCK];
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        rows[lane] = nt_weld_row(job, attribute, items[lane]);
    nt_slack_rows_to_lanes(block, width, attribute->values, rows, 1,
                           nt_have_slack(rows, NT_BLOCK, attribute->count));
    for (int k = 0; k < width; k++)
        for (size_t lane = 0; lane < NT_BLOCK; lane++)
            hashes[lane] = mix(hashes[lane], nt_float_bits(block[k][lane] + 0.0f)); /* -0 is +0 */
}

NT_INLINE void read_attribute_ahead(const nt_attribute *attribute, size_t width, size_t corner)
{
    nt_read_ahead(attribute->indices + corner, 1);
    nt_read_ahead(attribute->values + width * attribute->indices[corner], 1);
}

/* Zero if the two corners' rows have the same bits. */
NT_INLINE uint64_t difference(const nt_attribute *attribute, size_t width, size_t a, size_t b)
{
    const float *first = attribute->values + width * attribute->indices[a];
    const float *second = attribute->values + width * attribute->indices[b];
    uint64_t pairs[2];
    memcpy(&pairs[0], first, sizeof *pairs);
    memcpy(&pairs[1], second, sizeof *pairs);
    return (pairs[0] ^ pairs[1]) |
           (width > 2 ? nt_float_bits(first[2]) ^ nt_float_bits(second[2]) : 0);
}

/* Most corners repeat the last one that had their position index, and need no hash to find it.
 * Lists the others in items[], and returns how many they are. */
NT_INLINE size_t link_by(uint32_t *restrict items, const nt_weld_job *job, nt_range range,
                         nt_attribute normals, nt_attribute uvs)
{
    const uint32_t *rows = job->mesh->positions.indices;
    uint32_t *latest = job->latest, *links = job->links, *item = items;
    for (size_t corner = range.begin; corner < range.end; corner++) {
        if (corner % 4 == 0) { /* at least once in each cache line */
            nt_read_ahead(rows + corner, 1);
            read_attribute_ahead(&normals, 3, corner);
            read_attribute_ahead(&uvs, 2, corner);
        }
        uint32_t *place = &latest[rows[corner]], other = NT_ATOMIC_LOAD(uint32_t, place) - 1;
        if (other != NT_NONE &&
            !(difference(&normals, 3, corner, other) | difference(&uvs, 2, corner, other))) {
            links[corner] = other;
        } else {
            NT_ATOMIC_STORE(uint32_t, place, (uint32_t)corner + 1);
            *item++ = (uint32_t)corner;
        }
    }
    return (size_t)(item - items);
}

static size_t link_repeats(uint32_t *restrict items, const nt_weld_job *job, nt_range range)
{
    /* Positions stand in for what the mesh lacks: they cannot differ. */
    const nt_mesh *mesh = job->mesh;
    nt_attribute normals = mesh->normals.values ? mesh->normals : mesh->positions;
    nt_attribute uvs = mesh->uvs.values ? mesh->uvs : mesh->positions;
    if (uvs.indices != normals.indices)
        return link_by(items, job, range, normals, uvs);
    /* The same, compiled for one array of indices. */
    return link_by(items, job, range, normals, (nt_attribute){uvs.values, normals.indices, 0});
}

static bool are_nearly_unit(nt_lanes *normals)
{
    uint32_t off = 0;
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        off |= !nt_is_nearly_unit(nt_get_lane(normals, lane));
    return !off;
}

static void hash_block(uint32_t *restrict hashes, nt_weld_job *job, const uint32_t *items)
{
    NT_ALIGNED nt_lanes block[3];
    memset(hashes, 0, NT_BLOCK * sizeof *hashes);
    for (size_t lane = 0; job->mesh->parts && lane < NT_BLOCK; lane++)
        hashes[lane] = mix(0, nt_weld_part(job, items[lane]));
    stir(hashes, block, job, &job->mesh->uvs, 2, items);
    stir(hashes, block, job, &job->mesh->normals, 3, items);
    nt_atomic_max(&job->needs_mending, job->mesh->normals.values && !are_nearly_unit(block));
    stir(hashes, block, job, &job->mesh->positions, 3, items);
}

/* In a soup, most rows repeat one that came shortly before. Links those, keeps the others in
 * items[] and hashes[], and returns how many they are. */
static size_t link_recent(const nt_weld_job *shared, uint32_t *restrict items,
                          uint32_t *restrict hashes, size_t count)
{
    enum { SLOTS = 1024 };
    nt_mesh mesh = *shared->mesh;
    const nt_weld_job job = {.mesh = &mesh, .links = shared->links};
    uint16_t recent[SLOTS] = {0};
    size_t kept = 1; /* the first, which every slot starts with */
    for (size_t i = 1; i < count; i++) {
        uint16_t *slot = &recent[hashes[i] % SLOTS];
        if (hashes[*slot] == hashes[i] && nt_are_one_vertex(&job, items[i], items[*slot])) {
            job.links[items[i]] = items[*slot];
        } else {
            items[kept] = items[i], hashes[kept] = hashes[i];
            *slot = (uint16_t)kept++;
        }
    }
    return kept;
}

/* A counting sort, into the entries from `first` on. */
static void fill_buckets(const nt_weld_job *job, size_t run, uint32_t first, const uint32_t *items,
                         const uint32_t *hashes, size_t count)
{
    uint32_t cursors[1 << NT_MAX_BUCKET_BITS], *bounds = nt_weld_bounds(job, run);
    int shift = 32 - job->bucket_bits;
    memset(cursors, 0, nt_weld_buckets(job) * sizeof *cursors);
    for (size_t i = 0; i < count; i++) {
        NT_PREFETCH(job->entries + first + i);
        cursors[hashes[i] >> shift]++;
    }
    bounds[0] = first;
    for (size_t bucket = 0; bucket < nt_weld_buckets(job); bucket++) {
        bounds[bucket + 1] = bounds[bucket] + cursors[bucket];
        cursors[bucket] = bounds[bucket];
    }
    for (size_t i = 0; i < count; i++)
        job->entries[cursors[hashes[i] >> shift]++] = (nt_weld_entry){hashes[i], items[i]};
}

void NT_KERNEL(nt_hash_items)(void *context, nt_range range)
{
    nt_weld_job *job = context;
    NT_ALIGNED uint32_t items[NT_WELD_RUN], hashes[NT_WELD_RUN];
    size_t count = 0;
    if (job->by_corner)
        count = link_repeats(items, job, range);
    else
        for (; count < range.end - range.begin; count++)
            items[count] = (uint32_t)(range.begin + count);
    for (size_t i = count; i % NT_BLOCK != 0; i++)
        items[i] = items[0];
    for (size_t i = 0; i < count; i += NT_BLOCK)
        hash_block(hashes + i, job, items + i);
    if (!job->by_corner && 2 * job->item_count > job->mesh->corner_count)
        count = link_recent(job, items, hashes, count);

    /* Each is a vertex of its own until it is found to be a duplicate. */
    uint32_t first = (uint32_t)nt_atomic_add(&job->hashed, count), *links = job->links;
    for (uint32_t i = 0; i < count; i++)
        links[items[i]] = NT_WELD_LEADER | (first + i);
    fill_buckets(job, range.begin / NT_WELD_RUN, first, items, hashes, count);
}
