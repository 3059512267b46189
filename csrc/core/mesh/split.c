#include "mesh/split.h"

#include "runtime/atomic.h"

enum { GRAIN = 1 << 15, WORD_BITS = 64 };

typedef struct split_job {
    nt_split split;
    size_t stretch;     /* of corners, for each worker of find_holders */
    uint64_t *suspects; /* a bit for each corner whose bytes differ from its vertex's first */
    size_t suspect_count;
} split_job;

typedef struct take_job {
    const char *rows;
    size_t row_size;
    const uint32_t *indices;
    char *out;
} take_job;

/* From the last corner to the first, so that none needs a comparison. */
static void hold_stretch(void *context, nt_range range)
{
    const split_job job = *(split_job *)context;
    uint32_t *holders = job.split.holders + range.begin / job.stretch * job.split.vertex_count;
    memset(holders, 0xff, job.split.vertex_count * sizeof *holders);
    for (size_t corner = range.end; corner-- > range.begin;)
        holders[job.split.indices[corner]] = (uint32_t)corner;
}

static void merge_stretches(void *context, nt_range range)
{
    const split_job job = *(split_job *)context;
    uint32_t *first = job.split.holders, *other = first;
    for (size_t corner = job.stretch; corner < job.split.corner_count; corner += job.stretch) {
        other += job.split.vertex_count;
        for (size_t vertex = range.begin; vertex < range.end; vertex++)
            first[vertex] = other[vertex] < first[vertex] ? other[vertex] : first[vertex];
    }
}

/* Each worker takes one stretch of the corners. All but the first keep their holders in the room
 * for added vertices, which is not yet in use. */
static void find_holders(split_job *job)
{
    size_t corners = job->split.corner_count, vertices = job->split.vertex_count;
    if (corners == 0) {
        memset(job->split.holders, 0xff, vertices * sizeof *job->split.holders);
        return;
    }
    size_t workers = nt_min_size(nt_worker_count(corners, GRAIN), 1 + corners / vertices);
    job->stretch = (corners + workers - 1) / workers;
    nt_run_workers(hold_stretch, job, corners, job->stretch, workers);
    if (workers > 1)
        nt_parallel_for(merge_stretches, job, vertices, 8 * GRAIN);
}

NT_INLINE const char *row_of(const nt_key *key, size_t corner)
{
    return key->rows + (key->indices ? key->indices[corner] : corner) * key->row_size;
}

/* Marks the corners that differ from their holders, and copies the holders' rows to `key.held`
 * while they are in the cache. With a constant `row_size`, each is a few instructions. */
NT_INLINE uint64_t mark_by_size(const nt_split *split, nt_key key, size_t row_size, size_t first,
                                size_t count)
{
    uint64_t marks = 0;
    size_t holding[WORD_BITS], count_held = 0;
    key.row_size = row_size;
    nt_read_ahead(split->indices + first, count * sizeof *split->indices);
    nt_read_ahead(row_of(&key, first), count * row_size);
    for (size_t corner = first; corner < first + count; corner++) {
        size_t holder = split->holders[split->indices[corner]];
        if (memcmp(row_of(&key, corner), row_of(&key, holder), row_size) != 0)
            marks |= (uint64_t)1 << (corner - first);
        holding[count_held] = corner; /* a list without a branch: only a holder is kept */
        count_held += key.held && holder == corner;
    }
    for (size_t i = 0; i < count_held; i++)
        memcpy(key.held + split->indices[holding[i]] * row_size, row_of(&key, holding[i]),
               row_size);
    return marks;
}

static uint64_t mark(const nt_split *split, nt_key key, size_t first, size_t count)
{
    return key.row_size == 16   ? mark_by_size(split, key, 16, first, count)
           : key.row_size == 12 ? mark_by_size(split, key, 12, first, count)
           : key.row_size == 8  ? mark_by_size(split, key, 8, first, count)
                                : mark_by_size(split, key, key.row_size, first, count);
}

static void find_suspects(void *context, nt_range range)
{
    split_job *job = context;
    size_t found = 0;
    for (size_t first = range.begin; first < range.end; first += WORD_BITS) {
        size_t count = nt_min_size(WORD_BITS, range.end - first);
        uint64_t marks = 0;
        for (size_t k = 0; k < job->split.key_count; k++)
            marks |= mark(&job->split, job->split.keys[k], first, count);
        job->suspects[first / WORD_BITS] = marks;
        for (; marks != 0; marks &= marks - 1)
            found++;
    }
    nt_atomic_add(&job->suspect_count, found);
}

/* The four bytes at `at`, or as many as are left. */
NT_INLINE uint32_t word_of(const nt_key *key, size_t corner, size_t at)
{
    uint32_t word = 0;
    if (at + sizeof word <= key->row_size)
        memcpy(&word, row_of(key, corner) + at, sizeof word);
    else
        memcpy(&word, row_of(key, corner) + at, key->row_size - at);
    return key->is_float32 && word << 1 == 0 ? 0 : word;
}

static bool have_equal_keys(const nt_split *split, size_t a, size_t b)
{
    for (const nt_key *key = split->keys; key < split->keys + split->key_count; key++)
        for (size_t at = 0; at < key->row_size; at += sizeof(uint32_t))
            if (word_of(key, a, at) != word_of(key, b, at))
                return false;
    return true;
}

static uint32_t hash_corner(const nt_split *split, size_t corner)
{
    uint64_t hash = split->indices[corner] * 0x9e3779b97f4a7c15u;
    for (const nt_key *key = split->keys; key < split->keys + split->key_count; key++)
        for (size_t at = 0; at < key->row_size; at += sizeof(uint32_t))
            hash = (hash ^ hash >> 29 ^ word_of(key, corner, at)) * 0x9e3779b97f4a7c15u;
    return (uint32_t)(hash >> 32);
}

static uint32_t find_or_add_vertex(nt_split *split, uint32_t *table, size_t size, size_t corner)
{
    size_t slot = (size_t)((uint64_t)hash_corner(split, corner) * size >> 32);
    for (; table[slot] != NT_NONE; slot = slot + 1 < size ? slot + 1 : 0) {
        uint32_t holder = split->holders[table[slot]];
        if (split->indices[holder] == split->indices[corner] &&
            have_equal_keys(split, holder, corner))
            return table[slot];
    }
    split->holders[split->new_count] = (uint32_t)corner;
    return table[slot] = (uint32_t)split->new_count++;
}

static nt_status add_vertices(nt_split *split, const split_job *job, nt_arena *scratch)
{
    uint32_t *table;
    size_t size = 2 * job->suspect_count;
    NT_ALLOCATE(table, size, scratch);
    memset(table, 0xff, size * sizeof *table);
    memcpy(split->new_indices, split->indices, split->corner_count * sizeof *split->indices);

    for (size_t first = 0; first < split->corner_count; first += WORD_BITS) {
        uint64_t marks = job->suspects[first / WORD_BITS];
        for (size_t corner = first; marks != 0; marks >>= 1, corner++)
            if (marks & 1 &&
                !have_equal_keys(split, corner, split->holders[split->indices[corner]]))
                split->new_indices[corner] = find_or_add_vertex(split, table, size, corner);
    }
    return NT_OK;
}

/* Whether the corner's new vertex stands for its old vertex and its keys. */
static bool is_held(const nt_split *split, size_t corner)
{
    bool is_split = split->new_count > split->vertex_count;
    size_t holder = split->holders[(is_split ? split->new_indices : split->indices)[corner]];
    return holder <= corner && split->indices[holder] == split->indices[corner] &&
           have_equal_keys(split, holder, corner);
}

nt_status nt_split_vertices(nt_split *split, nt_arena *scratch)
{
    size_t corners = split->corner_count;
    NT_ASSERT_EACH(corner, corners, split->indices[corner] < split->vertex_count);
    split_job job = {.split = *split};
    NT_ALLOCATE(job.suspects, corners / WORD_BITS + 1, scratch);
    find_holders(&job);
    nt_parallel_for(find_suspects, &job, corners, GRAIN);

    split->new_count = split->vertex_count;
    if (job.suspect_count > 0)
        NT_TRY(add_vertices(split, &job, scratch));
    NT_ASSERT_EACH(corner, corners, is_held(split, corner));
    return NT_OK;
}

NT_INLINE void take_by_size(take_job job, size_t size, nt_range range)
{
    for (size_t i = range.begin; i < range.end; i++)
        if (job.indices[i] == NT_NONE)
            memset(job.out + i * size, 0, size);
        else
            memcpy(job.out + i * size, job.rows + job.indices[i] * size, size);
}

static void take_range(void *context, nt_range range)
{
    const take_job job = *(take_job *)context;
    switch (job.row_size) {
    case 4:
        take_by_size(job, 4, range);
        break;
    case 8:
        take_by_size(job, 8, range);
        break;
    case 12:
        take_by_size(job, 12, range);
        break;
    case 16:
        take_by_size(job, 16, range);
        break;
    default:
        take_by_size(job, job.row_size, range);
    }
}

void nt_take_rows(const void *rows, size_t row_size, const uint32_t *indices, size_t count,
                  void *out)
{
    nt_parallel_for(take_range, &(take_job){rows, row_size, indices, out}, count, GRAIN);
}
