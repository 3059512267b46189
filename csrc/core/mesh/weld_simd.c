/* Welding by a lock-free hash table: of equal items, the first to claim a slot leads the rest. */
#include "mesh/weld.h"
#include "runtime/atomic.h"

enum { LOOKAHEAD = 32 };

NT_INLINE void stir(uint32_t *restrict hashes, const nt_weld_job *job,
                    const nt_attribute *attribute, int width, size_t first, size_t count)
{
    if (attribute->values == NULL)
        return;
    nt_lanes block[3];
    nt_rows rows = {(const char *)attribute->values, width * (ptrdiff_t)sizeof(float)};
    if (job->by_corner)
        nt_gather_block(block, width, attribute->values, attribute->indices + first, count);
    else
        nt_load_block(block, width, rows, first, count);

    for (int lane = 0; lane < NT_BLOCK; lane++)
        for (int k = 0; k < width; k++) {
            uint32_t word = nt_float_bits(block[k][lane] + 0.0f); /* -0 becomes +0 */
            uint32_t mixed = (hashes[lane] ^ word ^ word >> 16) * 0x9e3779b1u;
            hashes[lane] = mixed ^ mixed >> 15;
        }
}

static void hash_items(uint32_t *hashes, const nt_weld_job *job, nt_range range)
{
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK, hashes += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        memset(hashes, 0, NT_BLOCK * sizeof *hashes);
        stir(hashes, job, &job->mesh->uvs, 2, first, count);
        stir(hashes, job, &job->mesh->normals, 3, first, count);
        stir(hashes, job, &job->mesh->positions, 3, first, count);
    }
    memset(hashes, 0, LOOKAHEAD * sizeof *hashes);
}

NT_INLINE bool agree(const nt_weld_job *job, const nt_attribute *attribute, size_t width, size_t a,
                     size_t b)
{
    if (attribute->values == NULL)
        return true;
    if (job->by_corner)
        a = attribute->indices[a], b = attribute->indices[b];
    bool equal = true;
    for (size_t k = 0; k < width; k++)
        equal = equal && attribute->values[a * width + k] == attribute->values[b * width + k];
    return equal;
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
    const nt_mesh *mesh = job->mesh;
    uint32_t tag = hash << job->item_bits;
    for (size_t slot = home_slot(job, hash);; slot = slot + 1 < job->table_size ? slot + 1 : 0) {
        uint32_t held = NT_ATOMIC_LOAD(uint32_t, &job->table[slot]);
        if (held == 0 && (held = claim(job, slot, tag | (item + 1))) == 0)
            return item;
        uint32_t other = (held ^ tag) - 1;
        if (other >> job->item_bits == 0 && agree(job, &mesh->positions, 3, item, other) &&
            agree(job, &mesh->normals, 3, item, other) && agree(job, &mesh->uvs, 2, item, other))
            return other;
    }
}

void NT_KERNEL(nt_insert_items)(void *context, nt_range range)
{
    nt_weld_job *shared = context;
    const nt_weld_job job = {shared->mesh,
                             shared->by_corner,
                             shared->table,
                             shared->table_size,
                             shared->item_bits,
                             shared->contended,
                             shared->leaders,
                             0,
                             NULL};
    uint32_t hashes[NT_WELD_GRAIN + LOOKAHEAD], leading = 0;
    hash_items(hashes, &job, range);

    for (uint32_t item = (uint32_t)range.begin, i = 0; item < range.end; item++, i++) {
        NT_PREFETCH(&job.table[home_slot(&job, hashes[i + LOOKAHEAD])]);
        uint32_t leader = find_leader(&job, item, hashes[i]);
        job.leaders[item] = leader == item ? NT_WELD_LEADER | leading++ : leader;
    }

    /* Numbering a range's leaders together keeps neighbours near each other in memory. */
    uint32_t first_number = (uint32_t)nt_atomic_add(&shared->vertex_count, leading);
    for (size_t item = range.begin; item < range.end; item++)
        job.leaders[item] += job.leaders[item] & NT_WELD_LEADER ? first_number : 0;
}
