#include "hashes.h"
#include "mesh/adjacency.h"
#include "mesh/derivatives.h"
#include "mesh/islands.h"
#include "mesh/mikktspace/plan.h"
#include "mesh/normals.h"
#include "mesh/split.h"
#include "mesh/triangulate.h"

enum { LARGE = 260, SMALL = 40 };

static nt_mesh sheet_vertices(size_t side)
{
    size_t count = side * side;
    float *positions = awkward_floats(3 * count, 0, 0.4f),
          *uvs = awkward_floats(2 * count, 0, 0.3f);
    float *normals = upward_vectors(count);
    for (size_t i = 0; i < count; i++) {
        float x = (float)(i % side), y = (float)(i / side);
        positions[3 * i] += x, positions[3 * i + 1] += y;
        uvs[2 * i] += fabsf(x - 20), uvs[2 * i + 1] += y;
        if (i % 16 != 1)
            nt_store(normals + 3 * i,
                     nt_scale(1 / nt_length(nt_load(normals + 3 * i)), nt_load(normals + 3 * i)));
        if (i % 97 == 96) { /* twins, to be welded */
            memcpy(positions + 3 * i, positions + 3 * (i - 1), 3 * sizeof *positions);
            memcpy(normals + 3 * i, normals + 3 * (i - 1), 3 * sizeof *normals);
            memcpy(uvs + 2 * i, uvs + 2 * (i - 1), 2 * sizeof *uvs);
        }
    }
    return (nt_mesh){{positions, NULL, count}, {normals, NULL, count}, {uvs, NULL, count}};
}

nt_mesh awkward_mesh(size_t side, bool polygons)
{
    nt_mesh mesh = sheet_vertices(side);
    uint32_t *indices = NEW(uint32_t, 7 * side * side), *starts = NEW(uint32_t, 2 * side * side);
    for (uint32_t a = 0, up = (uint32_t)side; a + up + 1 < side * side; a++) {
        uint32_t halves[] = {a, a + 1, a + up + 1, a, a + up + 1, a + up};
        uint32_t polygon[] = {a, a + 1, a + up + 1, a + up, a / 2, a / 3, a / 5};
        uint32_t size = !polygons ? 6 : a % 23 ? 4 : 3 + random_below(5);
        memcpy(indices + mesh.corner_count, polygons ? polygon : halves, size * sizeof *indices);
        if (random_below(40) == 0)
            indices[mesh.corner_count] = a + random_below(up);
        mesh.corner_count += size;
        mesh.face_count += polygons ? 1 : 2;
        starts[mesh.face_count] = (uint32_t)mesh.corner_count;
    }
    mesh.positions.indices = mesh.normals.indices = mesh.uvs.indices = indices;
    mesh.face_starts = polygons ? starts : NULL;
    return mesh;
}

static void tangents(void)
{
    for (int variant = 0; variant < 16; variant++) {
        nt_mesh mesh = awkward_mesh(variant < 2 ? LARGE : SMALL, variant & 1);
        size_t corners = mesh.corner_count, bytes = corners * sizeof(uint32_t);
        if (variant % 3 == 1) { /* UVs with indices of their own */
            mesh.uvs.indices = memcpy(NEW(char, bytes), mesh.uvs.indices, bytes);
            mesh.v_down = true;
        }
        nt_frames out = {NEW(float, 4 * corners), NULL, NULL, NEW(bool, corners)};
        if (variant & 2)
            out.bitangents = NEW(float, 3 * corners), out.magnitudes = NEW(float, 2 * corners);
        require(nt_mikktspace(&mesh,
                              (nt_mikk_options){variant & 4 ? 0.9f : -1, !(variant & 8), false},
                              &out, &scratch));
        hash_floats(out.tangents, 4 * corners);
        hash_bytes(out.repaired, corners);
        if (out.bitangents)
            hash_floats(out.bitangents, 3 * corners), hash_floats(out.magnitudes, 2 * corners);
    }
}

static void plans(void)
{
    for (int variant = 0; variant < 4; variant++) {
        nt_mesh mesh = awkward_mesh(LARGE, variant & 1);
        size_t count = mesh.corner_count / 2;
        uint32_t *corners = NEW(uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            corners[i] = 2 * i;
        nt_plan plan;
        nt_pose pose = {mesh.positions.values, variant & 2 ? mesh.normals.values : NULL,
                        NEW(float, 4 * count), NEW(float, 3 * count)};
        require(nt_make_plan(&mesh, variant & 2, corners, count, &plan, &scratch, &scratch));
        require(nt_pose_tangents(&plan, &pose, &scratch));
        hash_floats(pose.vertex_tangents, 4 * count);
        hash_floats(pose.vertex_normals, 3 * count);
    }
}

static void normals(void)
{
    for (int variant = 0; variant < 36; variant++) {
        nt_mesh mesh = awkward_mesh(variant < 3 ? LARGE : SMALL, variant & 1);
        nt_normal_options options = {variant % 3, variant / 3 % 3, variant < 18, -2, NULL};
        if (options.domain == NT_PER_CORNER) {
            options.crease_cosine = 0.8f;
            options.groups = variant & 2 ? NULL : mesh.positions.indices;
        }
        float *out = NEW(float, 3 * mesh.corner_count);
        require(nt_write_mended_normals(&mesh, out, &scratch));
        hash_floats(out, 3 * mesh.corner_count);
        mesh.normals.values = mesh.uvs.values = NULL;
        require(nt_normals(&mesh, &options, out, &scratch));
        hash_floats(out, 3 * mesh.corner_count);
    }
}

static void derivatives(void)
{
    nt_mesh mesh = awkward_mesh(LARGE, true);
    size_t count = mesh.positions.count, corners = mesh.corner_count;
    float *out = NEW(float, 4 * corners);
    nt_face_derivatives(&mesh, out, out + 3 * mesh.face_count);
    hash_floats(out, 6 * mesh.face_count);
    require(nt_vertex_derivatives(&mesh, out, out + 3 * count, &scratch));
    hash_floats(out, 6 * count);
    require(nt_average_tangents(&mesh, out, &scratch));
    hash_floats(out, 4 * corners);

    double *values = random_doubles(4 * count, -1, 1);
    nt_polyline line = {values, values + 3 * count, mesh.positions.indices, 3, count, count};
    for (int per_point = 0; per_point < 2; per_point++) {
        require(nt_polyline_derivatives(&line, per_point, out, &scratch));
        hash_floats(out, 3 * count);
    }
}

static void topology(void)
{
    nt_mesh mesh = awkward_mesh(LARGE, true);
    size_t triangles = nt_first_triangle(&mesh, mesh.face_count), corners = mesh.corner_count;
    uint32_t *out = NEW(uint32_t, 4 * triangles);
    for (int rule = 0; rule < 3; rule++) {
        require(nt_triangulate(&mesh, rule, out, out + 3 * triangles, &scratch));
        hash_bytes(out, 4 * triangles * sizeof *out);
    }
    nt_split split = {.indices = mesh.positions.indices,
                      .corner_count = corners,
                      .vertex_count = mesh.positions.count,
                      .keys = {{(char *)random_bytes(corners), NULL, 1, false}},
                      .key_count = 1,
                      .new_indices = out,
                      .holders = NEW(uint32_t, 2 * corners)};
    require(nt_split_vertices(&split, &scratch));
    hash_bytes(out, corners * sizeof *out);
    hash_bytes(split.holders, split.new_count * sizeof *out);
    nt_take_rows(mesh.positions.indices, sizeof *out, split.holders, split.new_count, out);
    hash_bytes(out, split.new_count * sizeof *out);
    hash_bytes(&(bool){nt_has_unit_normals(&mesh)}, sizeof(bool));
}

/* The weld's own numbers vary with the threads, and none of these may show it. */
static void welding(void)
{
    nt_mesh mesh = awkward_mesh(LARGE, false);
    size_t corners = mesh.corner_count, triangles = mesh.face_count;
    uint32_t *indices = (uint32_t *)mesh.positions.indices, *out = NEW(uint32_t, corners);
    for (size_t c = 3; c + 3 <= corners; c += 3 * 11) /* some become twins of the one before */
        for (size_t k = 0; k < 3; k++)
            indices[c + k] = indices[c - 1 - k];
    require(nt_first_equal_corners(&mesh, out, &scratch));
    hash_bytes(out, corners * sizeof *out);
    require(nt_pair_edges(&mesh, out, &scratch));
    hash_bytes(out, corners * sizeof *out);
    require(nt_islands(&mesh, out, &scratch));
    hash_bytes(out, triangles * sizeof *out);
    require(nt_find_twins(&mesh, out, &scratch));
    hash_bytes(out, triangles * sizeof *out);
}

const subject mesh_subjects[] = {
    {"tangents", tangents}, {"normals", normals}, {"derivatives", derivatives},
    {"topology", topology}, {"welding", welding}, {"plans", plans},
    {NULL, NULL},
};
