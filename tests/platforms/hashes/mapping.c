#include "hashes.h"
#include "mapping/bump.h"
#include "mapping/height.h"
#include "mapping/optics.h"
#include "mapping/project.h"
#include "mapping/seams.h"

enum { SIDE = 450, TEXELS = SIDE * SIDE };

static const nt_placement place = {
    {0.6, 0.8, 0}, {-0.8, 0.6, 0}, {0, 0, 1}, {0.1, 0, 0.2}, {1, 1, 1}};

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

static void heights(void)
{
    float *texels = random_floats(TEXELS, 0, 1), *out = NEW(float, 3 * TEXELS);
    for (int variant = 0; variant < 12; variant++) {
        size_t rows = variant ? 9 : SIDE;
        nt_height_job job = {texels,        (size_t)1 << variant % 3,      SIDE,        rows,
                             {0.3f, -0.7f}, {variant & 1, !(variant & 1)}, variant & 2, out};
        nt_differentiate_heights(&job);
        hash_floats(out, 3 * SIDE * rows);
    }
}

const subject mapping_subjects[] = {
    {"projections", projections},
    {"bumps-and-rays", bumps_and_rays},
    {"heights", heights},
    {NULL, NULL},
};
