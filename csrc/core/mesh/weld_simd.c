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
    nt_rows_to_lanes(block, width, attribute->values, rows, 1);
    for (int k = 0; k < width; k++)
        for (size_t lane = 0; lane < NT_BLOCK; lane++)
            hashes[lane] = mix(hashes[lane], nt_float_bits(block[k][lane] + 0.0f)); /* -0 is +0 */
}

NT_INLINE uint32_t part_of(const nt_weld_job *job, uint32_t item)
{
    return job->mesh->parts[row_of(job, &job->mesh->positions, item)];
}

/* The items of the range that have no link yet, padded to whole blocks. */
static size_t list_items(uint32_t *restrict items, const nt_weld_job *job, nt_range range)
{
    size_t count = 0;
    for (uint32_t item = (uint32_t)range.begin; item < range.end; item++) {
        items[count] = item;
        count += !job->by_corner || job->links[item] == item;
    }
    for (size_t i = count; i % NT_BLOCK; i++)
        items[i] = items[0];
    return count;
}

static void hash_items(uint32_t *hashes, const nt_weld_job *job, const uint32_t *items,
                       size_t count)
{
    for (size_t first = 0; first < count; first += NT_BLOCK, hashes += NT_BLOCK) {
        memset(hashes, 0, NT_BLOCK * sizeof *hashes);
        for (size_t lane = 0; job->mesh->parts && lane < NT_BLOCK; lane++)
            hashes[lane] = mix(0, part_of(job, items[first + lane]));
        stir(hashes, job, &job->mesh->uvs, 2, items + first);
        stir(hashes, job, &job->mesh->normals, 3, items + first);
        stir(hashes, job, &job->mesh->positions, 3, items + first);
    }
    memset(hashes, 0, LOOKAHEAD * sizeof *hashes);
}

NT_INLINE bool agree(const nt_weld_job *job, const nt_attribute *attribute, size_t width,
                     uint32_t a, uint32_t b)
{
    return job->by_corner ? nt_corners_agree(attribute, width, a, b)
                          : nt_rows_agree(attribute, width, a, b);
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
    size_t count = list_items(items, &job, range);
    hash_items(hashes, &job, items, count);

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
