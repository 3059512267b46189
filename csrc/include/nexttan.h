/* nexttan's tangents for C and C++: MikkTSpace to the bit, once or for every pose of a mesh.
 *
 * A buffer's size is given as [n], in elements of its own type. The caller owns every buffer, and
 * outputs must not overlap inputs. Zeroed options are the defaults. Any thread may call any
 * function at any time, except to destroy a plan that is in use. See docs/c-library.md. */
#ifndef NEXTTAN_H
#define NEXTTAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* CMake defines NEXTTAN_EXPORTS while it builds a shared library. */
#if defined(NEXTTAN_EXPORTS) && defined(_WIN32)
#define NEXTTAN_API __declspec(dllexport)
#elif defined(NEXTTAN_EXPORTS)
#define NEXTTAN_API __attribute__((visibility("default")))
#else
#define NEXTTAN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* After any status but NEXTTAN_OK, outputs hold nothing of use. */
typedef enum nexttan_status {
    NEXTTAN_OK,
    NEXTTAN_NO_MEMORY,
    NEXTTAN_MISSING_ARRAY, /* a pointer that is needed is NULL */
    NEXTTAN_BAD_INDEX,     /* a corner has no row in one of the attributes */
    NEXTTAN_BAD_FACES,  /* a size is not from 3 to 10,000, or they do not add up to the corners */
    NEXTTAN_BAD_STRIDE, /* it is shorter than a row */
    NEXTTAN_BAD_OPTION,
    NEXTTAN_NOT_FINITE, /* a position, normal or UV is NaN or infinite */
    NEXTTAN_TOO_LARGE   /* over 2^31 - 1 rows, or corners once the faces are triangles */
} nexttan_status;

/* A sentence in English, in static storage. */
NEXTTAN_API const char *nexttan_status_text(nexttan_status status);

/* Rows of three floats, or two for UVs. To have one row a vertex, give each attribute the same
 * `indices`. */
typedef struct nexttan_attribute {
    const float *values; /* [count] rows */
    size_t count;
    const uint32_t *indices; /* [corner_count]: each corner's row; NULL for one row a corner */
    size_t stride;           /* bytes from one row to the next; 0 if they are packed */
} nexttan_attribute;

typedef struct nexttan_mesh {
    nexttan_attribute positions, uvs;
    nexttan_attribute normals; /* if zeroed, smooth ones are computed */
    size_t corner_count;
    const uint32_t *face_sizes; /* [face_count]; NULL if all faces are triangles */
    size_t face_count;          /* read only with face_sizes */
    bool v_down;                /* v is 0 at the top of the image, as in glTF and Direct3D */
} nexttan_mesh;

typedef enum nexttan_method {
    NEXTTAN_MIKKTSPACE,
    NEXTTAN_AREA /* corners are also weighted by their edges' lengths, so bevels bend less */
} nexttan_method;

typedef struct nexttan_options {
    nexttan_method method;
    bool no_repair; /* keep tangents that are zero, NaN or skewed; a plan refuses this */
} nexttan_options;

/* Writes tangents[4 * corner_count]: for each corner a unit tangent, then the sign for which
 * bitangent = sign * cross(normal, tangent). `options` may be NULL. */
NEXTTAN_API nexttan_status nexttan_tangents(const nexttan_mesh *mesh,
                                            const nexttan_options *options, float *tangents);

/* A mesh's triangles, fans and vertex split, fixed once for all its poses. */
typedef struct nexttan_plan nexttan_plan;

/* A plan's mesh as a GPU draws it. The first vertices are the source's positions, in order. Copies
 * follow for those whose corners differ in UV, normal or tangent. The plan owns the arrays. */
typedef struct nexttan_buffers {
    size_t vertex_count, triangle_count;
    const uint32_t *indices; /* [3 * triangle_count] */
    const uint32_t *source;  /* [vertex_count]: each one's row of the source's positions */
    const float *uvs;        /* [2 * vertex_count] */
} nexttan_buffers;

/* `mesh` is the rest pose, and is not needed afterwards. On failure `*plan` is NULL. */
NEXTTAN_API nexttan_status nexttan_plan_create(const nexttan_mesh *mesh,
                                               const nexttan_options *options, nexttan_plan **plan);

/* NULL is ignored. */
NEXTTAN_API void nexttan_plan_destroy(nexttan_plan *plan);

/* All zero for NULL. */
NEXTTAN_API nexttan_buffers nexttan_plan_buffers(const nexttan_plan *plan);

/* Writes vertex_tangents[4 * vertex_count], and unless it is NULL vertex_normals[3 * vertex_count].
 *
 * `positions` and `normals` have the counts and strides of the rest pose. If that had no normals,
 * they are packed, one for each position. If `normals` is NULL they are recomputed, and edges that
 * were hard stay hard. The tangents have the bits of nexttan_tangents as long as the pose would
 * have the same triangles, fans and split, and folds no fan flat onto itself. */
NEXTTAN_API nexttan_status nexttan_plan_tangents(const nexttan_plan *plan, const float *positions,
                                                 const float *normals, float *vertex_tangents,
                                                 float *vertex_normals);

/* Lets each later call use up to `count` threads, which end before it returns. The default is 1.
 * Results do not depend on it. */
NEXTTAN_API void nexttan_set_threads(size_t count);

#ifdef __cplusplus
}
#endif

#endif
