#include "hashes.h"
#include "mapping/bump.h"
#include "mapping/optics.h"
#include "mapping/project.h"
#include "mapping/seams.h"
#include "patch/canvas.h"
#include "transform/skin.h"
#include "transform/transform.h"

enum { MATRICES = 7000 };

static const nt_placement place = {
    {0.6, 0.8, 0}, {-0.8, 0.6, 0}, {0, 0, 1}, {0.1, 0, 0.2}, {1, 1, 1}};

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

static void patches(void)
{
    enum { SIDE = 330, COUNT = SIDE * SIDE };
    nt_patch patch = {.a = 0.7, .b = 0.4, .w = SIDE, .h = SIDE, .ox = 5, .oy = -9};
    hash_number(nt_make_frame((nt_dvec3){1, 2, 3}, (nt_dvec3){0.3, -1, 0}, &patch.frame));
    double *texels = random_doubles(2 * SIDE, -20, SIDE + 20), *out = NEW(double, 3 * COUNT);
    double *directions = NEW(double, 3 * COUNT);
    nt_grid i = {PACKED(texels, 0), sizeof *texels}, j = {PACKED(texels + SIDE, 1), 0};
    hash_number(nt_patch_directions((nt_directions_job){&patch, i, j, SIDE, directions, 0}, COUNT));
    hash_doubles(directions, 3 * COUNT);

    uint8_t *inside = NEW(uint8_t, COUNT);
    nt_patch_locate((nt_locate_job){&patch, PACKED(directions, 3), out, out + COUNT, inside},
                    COUNT);
    hash_doubles(out, 2 * COUNT), hash_bytes(inside, COUNT);

    double *heights = random_doubles((SIDE + 2) * (SIDE + 2), 0, 0.01);
    for (int object_space = 0; object_space < 2; object_space++) {
        nt_patch_normals((nt_relief_job){&patch, heights, 2, 1, 1, SIDE, object_space, out}, SIDE);
        hash_doubles(out, 3 * COUNT);
    }
    static const size_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
    for (int type = 0; type <= NT_CANVAS_F64; type++) {
        size_t count = type ? FEW_ROWS : COUNT;
        nt_read_canvas((nt_canvas_job){&patch, (const char *)heights, type, 1, sizes[type], true,
                                       PACKED(directions, 3), out, inside},
                       count);
        hash_doubles(out, count);
    }
}

static void projections(void)
{
    float *points = awkward_floats(6 * ROWS, -1, 1), *uvs = NEW(float, 2 * ROWS);
    uint8_t *flags = NEW(uint8_t, 2 * ROWS);
    nt_extent extent = nt_measure_points(points, ROWS, &place);
    hash_bytes(&extent, sizeof extent);
    for (int variant = 0; variant < 12; variant++) {
        size_t count = rows_for(variant);
        nt_project_job job = {PACKED(points, 3),
                              PACKED(points + 3 * ROWS, 3),
                              place,
                              {0, 0.1, 0},
                              variant % 4,
                              variant / 4,
                              variant & 1,
                              uvs,
                              flags,
                              flags + count};
        nt_project(&job, count);
        hash_floats(uvs, 2 * count), hash_bytes(flags, 2 * count);
    }
    nt_seam_job seams = {awkward_mesh(130, true), place, 1e-6, uvs, flags};
    seams.mesh.uvs.values = random_floats(2 * seams.mesh.uvs.count, 0, 1);
    nt_mend_seams(&seams);
    hash_floats(uvs, seams.mesh.corner_count), hash_bytes(flags, seams.mesh.face_count);
}

static void bumps_and_rays(void)
{
    float *in = awkward_floats(11 * ROWS, -1, 1), *out = NEW(float, 3 * ROWS);
    nt_rows a = PACKED(in, 3), b = PACKED(in + 3 * ROWS, 3), c = PACKED(in + 6 * ROWS, 3);
    nt_bump(&(nt_bump_job){a, b, c, PACKED(in + 9 * ROWS, 2), out}, ROWS);
    hash_floats(out, 3 * ROWS);

    nt_mesh mesh = awkward_mesh(200, true);
    require(nt_bump_mesh(&mesh, in, out, &scratch));
    hash_floats(out, 3 * mesh.corner_count);

    float *ior = random_floats(ROWS, 0.5f, 2);
    uint8_t *reflected = NEW(uint8_t, ROWS);
    nt_bend_rays(&(nt_optics_job){a, b, PACKED(ior, 1), out, reflected}, ROWS);
    hash_floats(out, 3 * ROWS), hash_bytes(reflected, ROWS);
    nt_bend_rays(&(nt_optics_job){a, b, {NULL, 0}, out, NULL}, FEW_ROWS);
    hash_floats(out, 3 * FEW_ROWS);
}

const subject surface_subjects[] = {
    {"transforms", transforms},
    {"skinning", skinning},
    {"patches", patches},
    {"projections", projections},
    {"bumps-and-rays", bumps_and_rays},
    {NULL, NULL},
};
