/* The numbers of a Wavefront OBJ file. The text is cut into chunks of whole statements; one pass
 * counts what each holds, the caller allocates, and a second pass fills the arrays in. */
#ifndef NT_OBJ_H
#define NT_OBJ_H

#include "runtime/base.h"

/* The first three are also the fields of a corner, position/uv/normal. */
typedef enum nt_obj_item {
    NT_OBJ_POSITION,
    NT_OBJ_UV,
    NT_OBJ_NORMAL,
    NT_OBJ_FACE,
    NT_OBJ_CORNER,
    NT_OBJ_LABEL,
    NT_OBJ_ITEMS
} nt_obj_item;

typedef enum nt_obj_fault {
    NT_OBJ_SOUND,
    NT_OBJ_NOT_A_NUMBER,
    NT_OBJ_TOO_LARGE,
    NT_OBJ_FEW_NUMBERS,
    NT_OBJ_NOT_A_CORNER,
    NT_OBJ_UNLIKE_CORNERS,
    NT_OBJ_FACE_SIZE,
    NT_OBJ_NO_SUCH_POSITION,
    NT_OBJ_NO_SUCH_UV,
    NT_OBJ_NO_SUCH_NORMAL,
    NT_OBJ_HIDDEN_KEYWORD
} nt_obj_fault;

/* A row of int64 in the caller's table. */
typedef struct nt_obj_chunk {
    int64_t begin, end;
    int64_t count[NT_OBJ_ITEMS];
    int64_t fault, fault_offset; /* an nt_obj_fault, and where in the text it is */
    int64_t first[NT_OBJ_ITEMS]; /* how many the chunks before this one hold */
    int64_t colors;              /* how many of its positions have one */
} nt_obj_chunk;

/* An o, g, s, usemtl or mtllib statement, which is left for the caller to read. */
typedef struct nt_obj_label {
    int64_t begin, end;
    int64_t face; /* the first that follows it */
} nt_obj_label;

/* The index of a corner that names no UV, or no normal. */
#define NT_OBJ_ABSENT UINT32_MAX

typedef struct nt_obj_arrays {
    float *values[3];     /* positions, UVs and normals */
    uint32_t *indices[3]; /* into each, from 0; NULL if the file has no such values */
    float *colors; /* r, g, b and 1 for a position that has them, else not written; or NULL */
    uint32_t *face_sizes;
    nt_obj_label *labels;
    uint32_t max_face_size;
    const double *origin; /* three numbers that positions are measured from, or NULL */
} nt_obj_arrays;

/* Fills in `chunk_count` chunks, one or more, of about equal size. */
void nt_obj_count(const uint8_t *text, size_t size, nt_obj_chunk *chunks, size_t chunk_count);

/* Takes the same text and chunks, and arrays that hold what was counted. Each chunk stops at its
 * first fault; if there is none, every element is written and every index is valid or absent. */
void nt_obj_parse(const uint8_t *text, nt_obj_chunk *chunks, size_t chunk_count,
                  const nt_obj_arrays *out);

#endif
