/* A libFuzzer target for the mesh kernels. Any bytes are read as a valid mesh and some options, and
 * what each kernel promises is asserted. */
#undef NDEBUG
#include <assert.h>
#include <stdlib.h>

#include "mapping/bump.h"
#include "mapping/seams.h"
#include "mesh/derivatives.h"
#include "mesh/mikktspace/plan.h"
#include "mesh/normals.h"
#include "mesh/split.h"
#include "mesh/triangulate.h"

enum { MAX_FACES = 256 };

typedef struct input {
    const uint8_t *at, *end;
} input;

static nt_arena arena, scratch;

/* From the arena, so that each array ends where the sanitizer is watching. */
#define NEW(type, count) ((type *)nt_allocate(&arena, (count), sizeof(type)))

static uint8_t next_byte(input *in)
{
    return in->at < in->end ? *in->at++ : 0;
}

/* Mostly from a coarse grid, so that points coincide and line up; else any finite float. */
static float next_float(input *in)
{
    static const float extremes[] = {-0.0f, 1e-45f, 1e-38f, 1e-20f, 1e19f, -1e19f, 3e38f, -3e38f};
    uint32_t bits = next_byte(in);
    if (bits < 224)
        return ((float)(bits % 16) - 4) / 4;
    if (bits < 240)
        return extremes[bits % 8];
    for (int k = 0; k < 4; k++)
        bits = bits << 8 | next_byte(in);
    return isfinite(nt_bits_float(bits)) ? nt_bits_float(bits) : 1;
}

static nt_attribute read_values(input *in, size_t count, size_t width)
{
    float *values = NEW(float, count *width);
    for (size_t i = 0; i < count * width; i++)
        values[i] = next_float(in);
    return (nt_attribute){values, NULL, count};
}

/* Faces take up the rest of the input. Returns the number of corners. */
static size_t count_faces(input in, bool polygons, size_t fields, nt_mesh *mesh, uint32_t *starts)
{
    for (starts[0] = 0; in.at < in.end && mesh->face_count < MAX_FACES; mesh->face_count++) {
        uint32_t code = polygons ? next_byte(&in) : 0,
                 size = 3 + (code < 224 ? code % 3 : code % 32);
        starts[mesh->face_count + 1] = starts[mesh->face_count] + size;
        in.at += nt_min_size(size * fields, (size_t)(in.end - in.at));
    }
    return starts[mesh->face_count];
}

/* A byte of flags, a count of rows, the three attributes, and then the faces. */
static nt_mesh read_mesh(input *in)
{
    uint8_t flags = next_byte(in);
    size_t rows = 1 + next_byte(in) % 64, fields = flags & 1 ? 3 : 1;
    bool polygons = flags & 2;
    nt_mesh mesh = {.v_down = flags & 4};
    nt_attribute *attributes[] = {&mesh.positions, &mesh.normals, &mesh.uvs};
    for (int k = 0; k < 3; k++)
        *attributes[k] = read_values(in, rows, k < 2 ? 3 : 2);

    uint32_t starts[MAX_FACES + 1], *indices[3];
    mesh.corner_count = count_faces(*in, polygons, fields, &mesh, starts);
    for (size_t k = 0; k < 3; k++)
        attributes[k]->indices = indices[k] =
            k < fields ? NEW(uint32_t, mesh.corner_count) : indices[0];
    for (size_t face = 0; face < mesh.face_count; face++) {
        in->at += polygons;
        for (size_t corner = starts[face]; corner < starts[face + 1]; corner++)
            for (size_t k = 0; k < fields; k++)
                indices[k][corner] = next_byte(in) % rows;
    }
    size_t bytes = (mesh.face_count + 1) * sizeof *starts;
    mesh.face_starts = polygons ? memcpy(NEW(char, bytes), starts, bytes) : NULL;
    return mesh;
}

static void assert_unit(const float *rows, size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++, rows += width) {
        assert(fabsf(nt_dot(nt_load(rows), nt_load(rows)) - 1) < 1e-4f);
        assert(width == 3 || fabsf(rows[3]) == 1);
    }
}

static void assert_finite(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert(isfinite(values[i]));
}

static void check_split(const nt_mesh *mesh, const float *tangents)
{
    size_t corners = mesh->corner_count, vertices = mesh->positions.count;
    nt_split split = {.indices = mesh->positions.indices,
                      .corner_count = corners,
                      .vertex_count = vertices,
                      .keys = {{(const char *)tangents, NULL, 16, false}},
                      .key_count = 1,
                      .new_indices =
                          memcpy(NEW(uint32_t, corners), mesh->positions.indices, 4 * corners),
                      .holders = NEW(uint32_t, vertices + corners)};
    assert(nt_split_vertices(&split, &scratch) == NT_OK);
    for (size_t corner = 0; corner < corners; corner++) {
        assert(split.new_indices[corner] < split.new_count);
        size_t holder = split.holders[split.new_indices[corner]];
        assert(split.indices[holder] == split.indices[corner]);
        assert(memcmp(tangents + 4 * holder, tangents + 4 * corner, 16) == 0);
    }
}

/* In the rest pose, a plan has the tangents of the mesh. */
static void check_plan(const nt_mesh *mesh, const float *tangents)
{
    size_t count = mesh->corner_count;
    uint32_t *corners = NEW(uint32_t, count);
    for (uint32_t corner = 0; corner < count; corner++)
        corners[corner] = corner;
    nt_plan plan;
    nt_pose pose = {mesh->positions.values, mesh->normals.values, NEW(float, 4 * count), NULL};
    assert(nt_make_plan(mesh, false, corners, count, &plan, &scratch, &scratch) == NT_OK);
    assert(nt_pose_tangents(&plan, &pose, &scratch) == NT_OK);
    for (size_t i = 0; i < 4 * count; i++)
        assert(pose.vertex_tangents[i] == tangents[i]);
    pose.normals = NULL;
    assert(nt_pose_tangents(&plan, &pose, &scratch) == NT_OK);
    assert_unit(pose.vertex_tangents, count, 4);
}

static void check_tangents(const nt_mesh *mesh, float cosine, bool repair, bool whole_frames)
{
    size_t corners = mesh->corner_count;
    nt_frames out = {NEW(float, 4 * corners), NULL, NULL, memset(NEW(bool, corners), 0, corners)};
    if (whole_frames)
        out.bitangents = NEW(float, 3 * corners), out.magnitudes = NEW(float, 2 * corners);
    assert(nt_mikktspace(mesh, (nt_mikk_options){cosine, repair, false}, &out, &scratch) == NT_OK);
    check_split(mesh, out.tangents);
    if (!repair)
        return;

    if (cosine == -1 && !whole_frames)
        check_plan(mesh, out.tangents);
    float *normals = NEW(float, 3 * corners);
    assert(nt_write_mended_normals(mesh, normals, &scratch) == NT_OK);
    assert_unit(out.tangents, corners, 4);
    for (size_t c = 0; c < corners; c++)
        assert(fabsf(nt_dot(nt_load(out.tangents + 4 * c), nt_load(normals + 3 * c))) < 0.0102f);
    if (whole_frames)
        assert_finite(out.bitangents, 3 * corners), assert_finite(out.magnitudes, 2 * corners);
}

static void check_normals(nt_mesh mesh, float cosine, uint8_t choices)
{
    nt_normal_options options = {choices % 3, choices / 3 % 3, choices / 9 % 2, -2, NULL};
    if (options.domain == NT_PER_CORNER) {
        options.crease_cosine = cosine;
        options.groups = choices / 18 % 2 ? mesh.uvs.indices : NULL;
    }
    size_t counts[] = {mesh.positions.count, mesh.face_count, mesh.corner_count};
    float *out = NEW(float, 3 * counts[options.domain]);
    mesh.normals.values = mesh.uvs.values = NULL;
    assert(nt_normals(&mesh, &options, out, &scratch) == NT_OK);
    assert_unit(out, counts[options.domain], 3);
}

static void check_triangles(const nt_mesh *mesh, nt_quad_rule rule)
{
    size_t count = nt_first_triangle(mesh, mesh->face_count);
    uint32_t *corners = NEW(uint32_t, 3 * count), *faces = NEW(uint32_t, count);
    bool *used = memset(NEW(bool, mesh->corner_count), 0, mesh->corner_count);
    assert(nt_triangulate(mesh, rule, corners, faces, &scratch) == NT_OK);
    for (size_t i = 0; i < 3 * count; i++) {
        size_t face = faces[i / 3];
        assert(corners[i] - nt_face_start(mesh, face) < nt_face_size(mesh, face));
        assert(corners[i] != corners[i - i % 3 + (i + 1) % 3]);
        used[corners[i]] = true;
    }
    assert(memchr(used, false, mesh->corner_count) == NULL);
}

static void check_derivatives(const nt_mesh *mesh)
{
    size_t faces = mesh->face_count, vertices = mesh->positions.count, corners = mesh->corner_count;
    nt_face_derivatives(mesh, NEW(float, 3 * faces), NEW(float, 3 * faces));
    float *du = NEW(float, 3 * vertices), *dv = NEW(float, 3 * vertices);
    assert(nt_vertex_derivatives(mesh, du, dv, &scratch) == NT_OK);
    if (nt_has_one_index(mesh)) {
        float *tangents = NEW(float, 4 * corners);
        assert(nt_average_tangents(mesh, tangents, &scratch) == NT_OK);
        assert_unit(tangents, corners, 4);
    }
}

static void check_mapping(const nt_mesh *mesh)
{
    size_t corners = mesh->corner_count;
    float *bumped = NEW(float, 3 * corners);
    assert(nt_bump_mesh(mesh, mesh->uvs.values, bumped, &scratch) == NT_OK);
    assert_finite(bumped, 3 * corners);

    nt_placement place = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}, {1, 1, 1}};
    nt_seam_job job = {*mesh, place, 1e-6, NEW(float, corners), NEW(uint8_t, mesh->face_count)};
    job.mesh.uvs.indices = mesh->positions.indices;
    nt_mend_seams(&job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input in = {data, data + size};
    uint8_t kernel = next_byte(&in), choices = next_byte(&in), angle = next_byte(&in);
    float cosine = angle < 128 ? -1 : (float)(angle - 191) / 64;
    nt_mesh mesh = read_mesh(&in);
    switch (kernel % 8) {
    case 0:
        check_normals(mesh, cosine, choices);
        break;
    case 1:
        check_triangles(&mesh, choices % 3);
        break;
    case 2:
        check_derivatives(&mesh);
        break;
    case 3:
        check_mapping(&mesh);
        break;
    default:
        check_tangents(&mesh, cosine, choices & 1, choices & 2);
    }
    nt_release(&arena);
    nt_release(&scratch);
    return 0;
}
