#include "mesh/split.h"

static bool have_equal_rows(const nt_split *split, size_t a, size_t b)
{
    size_t size = split->row_size;
    return memcmp(split->rows + a * size, split->rows + b * size, size) == 0;
}

static uint32_t hash_corner(const nt_split *split, size_t corner)
{
    const char *row = split->rows + corner * split->row_size;
    uint64_t hash = split->indices[corner] * 0x9e3779b97f4a7c15u;
    for (size_t at = 0; at < split->row_size; at += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, row + at, nt_min_size(sizeof word, split->row_size - at));
        hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15u;
    }
    return (uint32_t)(hash >> 32);
}

/* Returns how many corners differ from their vertex's first. Their new index is NT_NONE. */
static size_t keep_first_rows(nt_split *split)
{
    size_t differing = 0;
    memset(split->holders, 0xff, split->vertex_count * sizeof *split->holders);
    for (size_t corner = 0; corner < split->corner_count; corner++) {
        uint32_t vertex = split->indices[corner];
        if (split->holders[vertex] == NT_NONE)
            split->holders[vertex] = (uint32_t)corner;
        bool same = have_equal_rows(split, corner, split->holders[vertex]);
        split->new_indices[corner] = same ? vertex : NT_NONE;
        differing += !same;
    }
    return differing;
}

static uint32_t find_or_add_vertex(nt_split *split, uint32_t *table, size_t size, size_t corner)
{
    size_t slot = (size_t)((uint64_t)hash_corner(split, corner) * size >> 32);
    for (; table[slot] != NT_NONE; slot = slot + 1 < size ? slot + 1 : 0) {
        uint32_t holder = split->holders[table[slot]];
        if (split->indices[holder] == split->indices[corner] &&
            have_equal_rows(split, holder, corner))
            return table[slot];
    }
    split->holders[split->new_count] = (uint32_t)corner;
    return table[slot] = (uint32_t)split->new_count++;
}

/* Whether the corner's new vertex stands for its old vertex and its row. */
static bool is_held(const nt_split *split, size_t corner)
{
    size_t holder = split->holders[split->new_indices[corner]];
    return holder <= corner && split->indices[holder] == split->indices[corner] &&
           have_equal_rows(split, holder, corner);
}

nt_status nt_split_vertices(nt_split *split, nt_arena *scratch)
{
    NT_ASSERT_EACH(corner, split->corner_count, split->indices[corner] < split->vertex_count);
    uint32_t *table;
    size_t size = 2 * keep_first_rows(split);
    NT_ALLOCATE(table, size, scratch);
    memset(table, 0xff, size * sizeof *table);

    split->new_count = split->vertex_count;
    for (size_t corner = 0; corner < split->corner_count; corner++)
        if (split->new_indices[corner] == NT_NONE)
            split->new_indices[corner] = find_or_add_vertex(split, table, size, corner);
    NT_ASSERT(split->new_count <= split->vertex_count + size / 2);
    NT_ASSERT_EACH(corner, split->corner_count, is_held(split, corner));
    return NT_OK;
}
