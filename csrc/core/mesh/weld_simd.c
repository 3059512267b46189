/* Welding by a lock-free hash table: of equal items, the first to claim a slot leads the rest. */
#include "math/transpose.h"
#include "mesh/weld.h"
#include "runtime/atomic.h"

enum { LOOKAHEAD = 32 };

NT_INLINE uint32_t mix(uint32_t hash, uint32_t word)
{
    uint32_t mixed = (hash ^ word ^ word >> 16) * 0x9e3779b1u;
    return mixed ^ mixed >> 15;
}

NT_INLINE uint32_t row_of(const nt_weld_job *job, const nt_attribute *attribute, uint32_t item)
{
    return job->by_corner ? attribute->indices[item] : item;
}

NT_INLINE void stir(uint32_t *restrict hashes, const nt_weld_job *job,
                    const nt_attribute *attribute, int width, const uint32_t *items)
{
    if (attribute->values == NULL)
        return;
    NT_ALIGNED nt_lanes block[3];
    uint32_t rows[NT_BLOCK];
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        rows[lane] = row_of(job, attribute, items[lane]);
    nt_groups_to_lanes(block, width, attribute->values, attribute->count, rows, 1);
    for (int k = 0; k < width; k++)
        for (size_t lane = 0; lane < NT_BLOCK; lane++)
            hashes[lane] = mix(hashes[lane], nt_float_bits(block[k][lane] + 0.0f)); /* -0 is +0 */
}

NT_INLINE uint32_t part_of(const nt_weld_job *job, uint32_t item)
{
    return job->mesh->parts[row_of(job, &job->mesh->positions, item)];
}

NT_INLINE bool rows_agree(const nt_attribute *attribute, size_t width, size_t a, size_t b)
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

NT_INLINE bool agree(const nt_weld_job *job, const nt_attribute *attribute, size_t width,
                     uint32_t a, uint32_t b)
{
    return attribute->values == NULL ||
           rows_agree(attribute, width, row_of(job, attribute, a), row_of(job, attribute, b));
}

NT_INLINE void read_attribute_ahead(const nt_attribute *attribute, size_t width, size_t corner)
{
    if (attribute->values == NULL)
        return;
    nt_read_ahead(attribute->indices + corner, 1);
    nt_read_ahead(attribute->values + width * attribute->indices[corner], 1);
}

/* Most corners repeat the last one that had their position index, and need no hash to find it.
 * Lists the others in items[], and returns how many they are. */
NT_INLINE size_t link_repeats(uint32_t *restrict items, const nt_weld_job *job, nt_range range)
{
    const nt_mesh mesh = *job->mesh;
    size_t count = 0;
    for (uint32_t corner = (uint32_t)range.begin; corner < range.end; corner++) {
        if (corner % 4 == 0) { /* at least once in each cache line */
            nt_read_ahead(mesh.positions.indices + corner, 1);
            read_attribute_ahead(&mesh.normals, 3, corner);
            read_attribute_ahead(&mesh.uvs, 2, corner);
        }
        uint32_t *place = &job->latest[mesh.positions.indices[corner]];
        uint32_t other = NT_ATOMIC_LOAD(uint32_t, place) - 1;
        if (other != NT_NONE && agree(job, &mesh.normals, 3, corner, other) &&
            agree(job, &mesh.uvs, 2, corner, other)) {
            job->links[corner] = other;
        } else {
            NT_ATOMIC_STORE(uint32_t, place, corner + 1);
            items[count++] = corner;
        }
    }
    return count;
}

static void hash_block(const nt_weld_job *job, uint32_t *items, size_t count)
{
    uint32_t hashes[NT_BLOCK] = {0};
    for (size_t lane = count; lane < NT_BLOCK; lane++)
        items[lane] = items[0];
    for (size_t lane = 0; job->mesh->parts && lane < NT_BLOCK; lane++)
        hashes[lane] = mix(0, part_of(job, items[lane]));
    stir(hashes, job, &job->mesh->uvs, 2, items);
    stir(hashes, job, &job->mesh->normals, 3, items);
    stir(hashes, job, &job->mesh->positions, 3, items);
    for (size_t lane = 0; lane < count; lane++)
        job->links[items[lane]] = NT_WELD_LEADER | hashes[lane] >> 1;
}

void NT_KERNEL(nt_hash_items)(void *context, nt_range range)
{
    const nt_weld_job job = *(nt_weld_job *)context;
    uint32_t items[NT_WELD_GRAIN];
    size_t count = 0;
    if (job.by_corner)
        count = link_repeats(items, &job, range);
    else
        for (; count < range.end - range.begin; count++)
            items[count] = (uint32_t)(range.begin + count);
    for (size_t first = 0; first < count; first += NT_BLOCK)
        hash_block(&job, items + first, nt_min_size(NT_BLOCK, count - first));
    nt_atomic_add(job.hashed, count);
}

NT_INLINE bool are_one_vertex(const nt_weld_job *job, uint32_t a, uint32_t b)
{
    const nt_mesh *mesh = job->mesh;
    return agree(job, &mesh->positions, 3, a, b) && agree(job, &mesh->normals, 3, a, b) &&
           agree(job, &mesh->uvs, 2, a, b) && (!mesh->parts || part_of(job, a) == part_of(job, b));
}

NT_INLINE size_t home_slot(const nt_weld_job *job, uint32_t hash)
{
    return (size_t)((uint64_t)hash * job->table_size >> 32);
}

NT_INLINE uint32_t claim(const nt_weld_job *job, size_t slot, uint32_t entry)
{
    if (job->contended)
        return nt_atomic_replace(&job->table[slot], 0, entry);
    job->table[slot] = entry;
    return 0;
}

NT_INLINE uint32_t find_leader(const nt_weld_job *job, uint32_t item, uint32_t hash)
{
    uint32_t tag = hash << job->item_bits;
    for (size_t slot = home_slot(job, hash);; slot = slot + 1 < job->table_size ? slot + 1 : 0) {
        uint32_t held = NT_ATOMIC_LOAD(uint32_t, &job->table[slot]);
        if (held == 0 && (held = claim(job, slot, tag | (item + 1))) == 0)
            return item;
        uint32_t other = (held ^ tag) - 1;
        if (other >> job->item_bits == 0 && are_one_vertex(job, item, other))
            return other;
    }
}

void NT_KERNEL(nt_insert_items)(void *context, nt_range range)
{
    const nt_weld_job job = *(nt_weld_job *)context;
    uint32_t items[NT_WELD_GRAIN], hashes[NT_WELD_GRAIN + LOOKAHEAD], leading = 0;
    size_t count = 0;
    for (uint32_t item = (uint32_t)range.begin; item < range.end; item++) {
        uint32_t link = job.links[item];
        items[count] = item, hashes[count] = link << 1;
        count += (link & NT_WELD_LEADER) != 0;
    }
    memset(hashes + count, 0, LOOKAHEAD * sizeof *hashes);

    for (size_t i = 0; i < count; i++) {
        NT_PREFETCH(&job.table[home_slot(&job, hashes[i + LOOKAHEAD])]);
        uint32_t leader = find_leader(&job, items[i], hashes[i]);
        job.links[items[i]] = leader == items[i] ? NT_WELD_LEADER | leading++ : leader;
    }

    /* Numbering a range's leaders together keeps neighbours near each other in memory. */
    uint32_t first_number = (uint32_t)nt_atomic_add(job.vertex_count, leading);
    for (size_t item = range.begin; item < range.end; item++)
        job.links[item] += job.links[item] & NT_WELD_LEADER ? first_number : 0;
}
