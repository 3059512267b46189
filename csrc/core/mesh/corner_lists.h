/* The corners of each vertex, in increasing order: the order in which every sum is taken. */
#ifndef NT_CORNER_LISTS_H
#define NT_CORNER_LISTS_H

#include "mesh/weld.h"

typedef struct nt_corner_lists {
    uint32_t *starts;  /* [vertices + 1]: vertex v's corners lie from starts[v] to starts[v + 1] */
    uint32_t *corners; /* [corners] */
} nt_corner_lists;

/* The lists are in the arena. */
nt_status nt_list_corners(nt_vertices vertices, size_t corner_count, nt_corner_lists *out,
                          nt_arena *scratch);

NT_INLINE size_t nt_valence(const nt_corner_lists *lists, size_t vertex)
{
    return lists->starts[vertex + 1] - lists->starts[vertex];
}

NT_INLINE const uint32_t *nt_corners_of(const nt_corner_lists *lists, size_t vertex)
{
    return lists->corners + lists->starts[vertex];
}

#endif
