/* A program that runs every kernel of the core on fixed inputs and prints hashes of the results.
 *
 * The inputs come from integers and exact arithmetic, so they are the same everywhere. No call
 * draws two random numbers among its arguments, since C leaves their order open. */
#ifndef HASHES_H
#define HASHES_H

#include "mesh/mesh.h"

/* ROWS is enough for several threads in the cheapest kernels. Neither fills its last block. */
enum { ROWS = 200003, FEW_ROWS = 4099 };

/* Both kinds of memory are released after each subject. */
extern nt_arena scratch;
void *zeroed(size_t count, size_t size);
#define NEW(type, count) ((type *)zeroed((count), sizeof(type)))

void require(nt_status status);

uint32_t random_below(uint32_t limit);
uint8_t *random_bytes(size_t count);

/* Between `low` and `high`. Of the awkward ones, a few are zero, subnormal or huge instead. */
float *random_floats(size_t count, float low, float high);
float *awkward_floats(size_t count, float low, float high);
double *random_doubles(size_t count, double low, double high);

/* Rows of three, all with z above 0. */
float *upward_vectors(size_t count);

/* A wavy sheet with mirrored UVs, and some faces that are collapsed or lead anywhere. */
nt_mesh awkward_mesh(size_t side, bool polygons);

/* Processors differ in the sign and payload of a NaN, so all count as one. */
void hash_floats(const float *values, size_t count);
void hash_doubles(const double *values, size_t count);
void hash_bytes(const void *bytes, size_t count);
void hash_number(size_t number);

/* The first variant of a kernel runs on many threads; the others only need to run. */
static inline size_t rows_for(int variant)
{
    return variant == 0 ? ROWS : FEW_ROWS;
}

#define PACKED(values, width) ((nt_rows){(const char *)(values), (width) * sizeof *(values)})

typedef struct subject {
    const char *name;
    void (*run)(void);
} subject;

/* One for each folder of the core. Each ends with an empty entry. */
extern const subject atlas_subjects[], fit_subjects[], mapping_subjects[], mesh_subjects[],
    meshopt_subjects[], normal_map_subjects[], patch_subjects[], runtime_subjects[],
    text_subjects[], texture_subjects[], transform_subjects[];

#endif
