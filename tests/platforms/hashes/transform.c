#include "transform/transform.h"
#include "hashes.h"
#include "transform/skin.h"

enum { MATRICES = 7000 };

static double *affine_matrices(void)
{
    double *matrices = random_doubles(16 * MATRICES, -0.4, 0.4);
    for (double *m = matrices; m < matrices + 16 * MATRICES; m += 16)
        m[0] += 2, m[5] += 2, m[10] += 2, m[12] = m[13] = m[14] = 0, m[15] = 1;
    return matrices;
}

static void transforms(void)
{
    double *matrices = affine_matrices(), *inverses = NEW(double, 16 * MATRICES);
    double *signs = NEW(double, MATRICES), *doubles = random_doubles(4 * ROWS, -9, 9);
    hash_number(nt_invert_matrices(matrices, MATRICES, inverses, signs));
    hash_doubles(inverses, 16 * MATRICES), hash_doubles(signs, MATRICES);

    float *floats = random_floats(4 * ROWS, -9, 9), *out = NEW(float, 4 * ROWS);
    for (int variant = 0; variant < 16; variant++) {
        bool wide = variant & 4, own_matrices = variant & 8;
        nt_rows vectors = wide ? PACKED(doubles, 4) : PACKED(floats, 4);
        nt_transform_job job = {
            .vectors = {vectors, vectors.step},
            .matrices = {PACKED(matrices, 0), own_matrices * 16 * sizeof *matrices},
            .signs = {PACKED(signs, 0), own_matrices * sizeof *signs},
            .columns = ROWS,
            .quantity = variant % 4,
            .doubles = wide,
            .out = out};
        hash_number(nt_transform(job, rows_for(variant)));
        hash_floats(out, 4 * rows_for(variant));
    }
}

static void skinning(void)
{
    enum { COUNT = 20001 };
    uint32_t *joints = NEW(uint32_t, 4 * COUNT);
    for (size_t i = 0; i < 4 * COUNT; i++)
        joints[i] = random_below(MATRICES);
    double *matrices = affine_matrices(), *sizes = random_doubles(MATRICES, 2, 2.4);
    float *weights = random_floats(4 * COUNT, 0, 1), *in = random_floats(10 * COUNT, -1, 1);
    float *out = NEW(float, 10 * COUNT);
    nt_skin_job job = {
        matrices,       sizes, joints,          weights,         4, in, in + 3 * COUNT,
        in + 6 * COUNT, out,   out + 3 * COUNT, out + 6 * COUNT, 0};
    hash_number(nt_skin(job, COUNT));
    hash_floats(out, 10 * COUNT);
}

const subject transform_subjects[] = {
    {"transforms", transforms},
    {"skinning", skinning},
    {NULL, NULL},
};
