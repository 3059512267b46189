/* Per-corner data back to an indexed mesh. */
#ifndef NT_SPLIT_H
#define NT_SPLIT_H

#include "mesh/mesh.h"

typedef struct nt_split {
    const uint32_t *indices; /* [corner_count] */
    const char *rows;        /* [corner_count * row_size], compared as bytes */
    size_t corner_count, vertex_count, row_size;

    uint32_t *new_indices; /* out: [corner_count] */
    uint32_t *holders; /* out: [vertex_count + corner_count], each one's first corner or NT_NONE */
    size_t new_count;  /* out: the vertices, and so the holders that were written */
} nt_split;

/* A vertex keeps its number for its first corner's row, and each other row that it has gets one new
 * vertex, in order of appearance. */
nt_status nt_split_vertices(nt_split *split, nt_arena *scratch);

#endif
