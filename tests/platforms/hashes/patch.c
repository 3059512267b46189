#include "hashes.h"
#include "patch/canvas.h"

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

const subject patch_subjects[] = {
    {"patches", patches},
    {NULL, NULL},
};
