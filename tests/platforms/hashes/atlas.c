#include "atlas/bake.h"
#include "atlas/pad.h"
#include "atlas/raster.h"
#include "hashes.h"

enum { SIDE = 450, TEXELS = SIDE * SIDE };

static void atlases(void)
{
    enum { TRIANGLES = 300 };
    nt_point *corners = (nt_point *)random_doubles(6 * TRIANGLES, -20, 20);
    uint32_t *triangles = NEW(uint32_t, TRIANGLES), *depths = NEW(uint32_t, TEXELS);
    for (uint32_t i = 0; i < 3 * TRIANGLES; i++) {
        triangles[i / 3] = i / 3;
        corners[i].x += i / 3 * 37 % SIDE, corners[i].y += i / 3;
    }
    nt_band band = {corners, triangles, TRIANGLES, SIDE, 0, SIDE};
    nt_count_layers(band, depths);
    hash_bytes(depths, TEXELS * sizeof *depths);

    uint8_t *covered = NEW(uint8_t, TEXELS);
    size_t count = 0;
    for (size_t i = 0; i < TEXELS; i++)
        count += depths[i], covered[i] = depths[i] > 0;
    nt_fragments out = {NEW(int64_t, count), NEW(uint32_t, count), NEW(float, 3 * count)};
    require(nt_list_fragments(band, depths, out, &scratch));
    hash_bytes(out.texels, count * sizeof *out.texels);
    hash_bytes(out.triangles, count * sizeof *out.triangles);
    hash_floats(out.weights, 3 * count);

    for (int unit = 0; unit < 2; unit++) {
        nt_atlas atlas = {upward_vectors(TEXELS), covered, SIDE, SIDE, 3};
        require(nt_pad(atlas, 5, unit, &scratch));
        hash_floats(atlas.texels, 3 * TEXELS);
    }
}

static void baking(void)
{
    enum { TRIANGLES = 100 };
    uint32_t *triangles = NEW(uint32_t, ROWS);
    int64_t *texels = NEW(int64_t, ROWS);
    for (size_t i = 0; i < ROWS; i++)
        triangles[i] = random_below(TRIANGLES), texels[i] = random_below(TEXELS);
    float *corners = awkward_floats(27 * TRIANGLES, -1, 1),
          *weights = random_floats(3 * ROWS, 0, 1);
    for (size_t corner = 0; corner < 3 * TRIANGLES / 2; corner++) /* half have no cage */
        memset(corners + 9 * corner + 6, 0, 3 * sizeof *corners);
    float *rays = NEW(float, 7 * ROWS), *directions = rays + 3 * ROWS, *fronts = rays + 6 * ROWS;
    nt_aim_rays((nt_aim_job){corners, triangles, weights, 0.1f, rays, directions, fronts}, ROWS);
    hash_floats(rays, 7 * ROWS);

    nt_canvas canvas = {NEW(float, 3 * TEXELS), NEW(float, TEXELS), NEW(uint16_t, TEXELS), TEXELS};
    nt_add_samples(canvas, texels, directions, fronts, ROWS);
    nt_average_samples(canvas);
    hash_floats(canvas.normals, 3 * TEXELS), hash_floats(canvas.heights, TEXELS);
    hash_bytes(canvas.counts, TEXELS * sizeof *canvas.counts);
}

const subject atlas_subjects[] = {
    {"atlases", atlases},
    {"baking", baking},
    {NULL, NULL},
};
