#include "atlas/pad.h"
#include "atlas/touch.h"
#include "baking/aim.h"
#include "baking/canvas.h"
#include "baking/curvature.h"
#include "baking/hemisphere.h"
#include "baking/hits.h"
#include "baking/orient.h"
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

    nt_fragments touched = {NEW(int64_t, TEXELS), NEW(uint32_t, TEXELS), NEW(float, 3 * TEXELS)};
    hash_floats(touched.weights, 3 * nt_touch_texels(band, NEW(uint8_t, TEXELS), touched));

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
    float *upright = random_floats(9 * TRIANGLES, -1, 1), *shares = random_floats(ROWS, -1, 1);
    nt_aim_job aim = {corners, triangles, weights, upright, shares, 0.1f, rays, directions, fronts};
    nt_aim_rays(aim, ROWS);
    hash_floats(rays, 7 * ROWS);

    uint16_t *counts = NEW(uint16_t, TEXELS);
    nt_count_samples(counts, texels, ROWS);
    for (int unit = 0; unit < 2; unit++) {
        nt_map_sums map = {NEW(float, 3 * TEXELS), TEXELS, 3, unit};
        nt_add_samples(map, texels, directions, ROWS);
        nt_average_samples(map, counts, (float[]){0, 0, 1});
        hash_floats(map.texels, 3 * TEXELS);
    }
}

static void creases_and_hits(void)
{
    enum { TRIANGLES = 100, CORNERS = 3 * TRIANGLES, VERTICES = 60 };
    uint32_t *vertices = NEW(uint32_t, CORNERS), *firsts = NEW(uint32_t, VERTICES + 1);
    for (size_t i = 0; i < CORNERS; i++)
        vertices[i] = random_below(VERTICES);
    for (size_t i = 0; i < VERTICES; i++)
        firsts[i + 1] = firsts[i] + random_below(4);
    uint32_t *triangles = NEW(uint32_t, ROWS);
    int32_t *met = NEW(int32_t, ROWS);
    for (size_t i = 0; i < ROWS; i++)
        triangles[i] = random_below(TRIANGLES), met[i] = (int32_t)triangles[i] - 10;
    float *positions = random_floats(3 * CORNERS, 0, 1), *weights = random_floats(3 * ROWS, 0, 1);
    const nt_crease *creases = (nt_crease *)random_floats(7 * firsts[VERTICES], 0, 1);
    float *out = NEW(float, 3 * ROWS), *in = random_floats(8 * ROWS, -1, 1);
    nt_crease_job job = {positions, vertices, firsts, creases, triangles, weights, out};
    nt_upright_shares(job, ROWS);
    hash_floats(out, ROWS);

    uint8_t *back = NEW(uint8_t, ROWS);
    nt_raw_hits hits = {met, in, in + ROWS, in + 2 * ROWS, in + 5 * ROWS};
    nt_finish_hits(hits, weights, out, back, ROWS);
    hash_floats(weights, 3 * ROWS), hash_floats(out, ROWS), hash_bytes(back, ROWS);
    nt_interpolate_indexed((nt_indexed_job){positions, 3, vertices, met, weights, out}, ROWS);
    hash_floats(out, 3 * ROWS);
}

static void hemispheres(void)
{
    enum { POINTS = 500, RAYS = 16, ALL = POINTS * RAYS };
    int64_t *texels = NEW(int64_t, POINTS);
    int32_t *blockers = NEW(int32_t, ALL);
    for (size_t i = 0; i < ALL; i++)
        texels[i / RAYS] = random_below(TEXELS), blockers[i] = (int32_t)random_below(2) - 1;
    float *inputs = random_floats(9 * POINTS, -1, 1), *spiral = NEW(float, 2 * RAYS);
    float *rays = NEW(float, 6 * ALL), *sums = NEW(float, 5 * POINTS);
    nt_golden_spiral(spiral, RAYS);
    nt_fan_rays((nt_fan_job){inputs, inputs + 3 * POINTS, inputs + 6 * POINTS, texels,
                             NEW(uint8_t, POINTS), spiral, RAYS, 1, 0.01f, rays, rays + 3 * ALL},
                POINTS);
    nt_sum_open(rays + 3 * ALL, blockers, RAYS, sums, POINTS);
    nt_mean_distances(rays, 0.5f, RAYS, sums + 4 * POINTS, POINTS);
    hash_floats(rays, 6 * ALL), hash_floats(sums, 5 * POINTS);
}

static void high_meshes(void)
{
    enum { VERTICES = 40, TRIANGLES = 200, CAPACITY = 1024 };
    uint32_t *indices = NEW(uint32_t, 3 * TRIANGLES), *opposites = NEW(uint32_t, 3 * TRIANGLES);
    for (size_t i = 0; i < 3 * TRIANGLES; i++)
        indices[i] = random_below(VERTICES), opposites[i] = random_below(3 * TRIANGLES);
    uint8_t *turned = NEW(uint8_t, TRIANGLES);
    require(nt_orient_triangles(indices, TRIANGLES, turned, &scratch));
    hash_bytes(turned, TRIANGLES);

    float *positions = random_floats(3 * VERTICES, -1, 1), *out = NEW(float, ROWS);
    nt_bent_mesh mesh = {positions, indices, upward_vectors(3 * TRIANGLES), opposites, TRIANGLES};
    nt_bend_grid grid = {(float[]){-1, -1, -1, 1, 1, 0.5f},
                         0.07f,
                         CAPACITY,
                         NEW(int64_t, 2 * CAPACITY),
                         NEW(uint32_t, 2 * CAPACITY),
                         NEW(float, NT_BRICK_FLOATS *CAPACITY)};
    require(nt_spread_curvature(grid, mesh) == NT_NOWHERE ? NT_NO_MEMORY : NT_OK);
    nt_curvature_at(grid, random_floats(3 * ROWS, -1, 1), out, ROWS);
    hash_floats(out, ROWS);
}

const subject atlas_subjects[] = {
    {"atlases", atlases},
    {"baking", baking},
    {"creases-and-hits", creases_and_hits},
    {"hemispheres", hemispheres},
    {"high_meshes", high_meshes},
    {NULL, NULL},
};
