/* Per-corner data back to an indexed mesh. */
#ifndef NT_SPLIT_H
#define NT_SPLIT_H

#include "mesh/mesh.h"

enum { NT_MAX_KEYS = 4 };

/* Something that the corners of one vertex must agree in. */
typedef struct nt_key {
    const char *rows;
    const uint32_t *indices; /* [corner_count]: each corner's row; NULL for its own number */
    size_t row_size;         /* in bytes */
    bool is_float32;         /* rows are compared as bytes, except that then -0 is +0 */
    char *held; /* NULL, or out: [vertex_count] rows, of each vertex's first corner if it has one */
} nt_key;

typedef struct nt_split {
    const uint32_t *indices; /* [corner_count] */
    size_t corner_count, vertex_count;
    nt_key keys[NT_MAX_KEYS];
    size_t key_count;

    uint32_t *new_indices; /* out: [corner_count], written only if some vertex is split */
    uint32_t *holders; /* out: [vertex_count + corner_count], each one's first corner or NT_NONE */
    size_t new_count;  /* out: the vertices, and so the holders that were written */
} nt_split;

/* A vertex keeps its number for its first corner's keys, and each other set of keys that it has
 * gets one new vertex, in order of appearance. */
nt_status nt_split_vertices(nt_split *split, nt_arena *scratch);

/* Copies the rows that indices[count] names to out[count * row_size]. NT_NONE gives zeros. */
void nt_take_rows(const void *rows, size_t row_size, const uint32_t *indices, size_t count,
                  void *out);

#endif
