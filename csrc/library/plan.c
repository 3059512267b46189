/* The plan of nexttan.h: the core's, and the mesh for a GPU whose vertices it serves. */
#include "mesh/mikktspace/plan.h"

#include <stdlib.h>

#include "entry.h"
#include "mesh/split.h"

struct nexttan_plan {
    nt_plan core;
    nexttan_buffers buffers;
    size_t position_stride, normal_stride;
    nt_arena home;
};

/* The rest pose as triangles, and the vertices that they need. */
typedef struct gpu_mesh {
    uint32_t *sources; /* [split.corner_count] */
    nt_split split;
} gpu_mesh;

/* of_source[source] for each corner of the triangles, or NULL. */
static uint32_t *carry_over(const gpu_mesh *gpu, const uint32_t *of_source, nt_arena *arena)
{
    uint32_t *carried = nt_allocate(arena, gpu->split.corner_count, sizeof *carried);
    if (carried)
        nt_take_rows(of_source, sizeof *carried, gpu->sources, gpu->split.corner_count, carried);
    return carried;
}

static nt_status split_mesh(gpu_mesh *gpu, nt_mesh mesh, nt_mikk_options options, nt_arena *scratch)
{
    nt_frames frames = {0};
    NT_ALLOCATE(frames.tangents, 4 * mesh.corner_count, scratch);
    NT_TRY(nt_complete_mesh(&mesh, scratch));
    NT_TRY(nt_mend_normals(&mesh, scratch));
    NT_TRY(nt_mikktspace(&mesh, options, &frames, scratch));

    nt_split *split = &gpu->split;
    split->corner_count = 3 * nt_first_triangle(&mesh, mesh.face_count);
    split->vertex_count = mesh.positions.count;
    NT_ALLOCATE(gpu->sources, split->corner_count, scratch);
    NT_TRY(nt_triangulate(&mesh, NT_QUADS_MIKKTSPACE, gpu->sources, NULL, scratch));
    const uint32_t *normal_rows = carry_over(gpu, mesh.normals.indices, scratch);
    const uint32_t *uv_rows = carry_over(gpu, mesh.uvs.indices, scratch);
    split->indices = carry_over(gpu, mesh.positions.indices, scratch);
    if (!normal_rows || !uv_rows || !split->indices)
        return NT_NO_MEMORY;

    split->keys[0] =
        (nt_key){(const char *)frames.tangents, gpu->sources, 4 * sizeof(float), true, NULL};
    split->keys[1] =
        (nt_key){(const char *)mesh.normals.values, normal_rows, 3 * sizeof(float), true, NULL};
    split->keys[2] =
        (nt_key){(const char *)mesh.uvs.values, uv_rows, 2 * sizeof(float), true, NULL};
    split->key_count = 3;
    NT_ALLOCATE(split->new_indices, split->corner_count, scratch);
    NT_ALLOCATE(split->holders, split->vertex_count + split->corner_count, scratch);
    return nt_split_vertices(split, scratch);
}

/* Also turns the holders into corners of the source. */
static nt_status fill_buffers(nexttan_plan *plan, const gpu_mesh *gpu, const nt_mesh *mesh)
{
    const nt_split *split = &gpu->split;
    uint32_t *indices, *source;
    float *uvs;
    NT_ALLOCATE(indices, split->corner_count, &plan->home);
    NT_ALLOCATE(source, split->new_count, &plan->home);
    NT_ALLOCATE(uvs, 2 * split->new_count, &plan->home);
    memcpy(indices, split->new_count > split->vertex_count ? split->new_indices : split->indices,
           split->corner_count * sizeof *indices);
    memset(uvs, 0, 2 * split->new_count * sizeof *uvs);

    for (size_t vertex = 0; vertex < split->new_count; vertex++) {
        source[vertex] = (uint32_t)vertex;
        if (split->holders[vertex] == NT_NONE)
            continue;
        uint32_t corner = split->holders[vertex] = gpu->sources[split->holders[vertex]];
        source[vertex] = mesh->positions.indices[corner];
        memcpy(uvs + 2 * vertex, mesh->uvs.values + 2 * (size_t)mesh->uvs.indices[corner],
               2 * sizeof *uvs);
    }
    plan->buffers =
        (nexttan_buffers){split->new_count, split->corner_count / 3, indices, source, uvs};
    return NT_OK;
}

static nexttan_status make(nexttan_plan *plan, const nexttan_mesh *given,
                           const nexttan_options *chosen, nt_arena *scratch)
{
    nt_mesh mesh;
    nt_mikk_options options;
    gpu_mesh gpu = {0};
    NT_CHECK(nt_check_options(chosen, &options));
    if (!options.repair)
        return NEXTTAN_BAD_OPTION;
    NT_CHECK(nt_check_mesh(given, &mesh, scratch));
    plan->position_stride = given->positions.stride;
    plan->normal_stride = mesh.normals.values ? given->normals.stride : 0;

    NT_CHECK(nt_public_status(split_mesh(&gpu, mesh, options, scratch)));
    NT_CHECK(nt_public_status(fill_buffers(plan, &gpu, &mesh)));
    return nt_public_status(nt_make_plan(&mesh, options.by_area, gpu.split.holders,
                                         gpu.split.new_count, &plan->core, &plan->home, scratch));
}

nexttan_status nexttan_plan_create(const nexttan_mesh *mesh, const nexttan_options *options,
                                   nexttan_plan **plan)
{
    if (plan == NULL)
        return NEXTTAN_MISSING_ARRAY;
    if ((*plan = calloc(1, sizeof **plan)) == NULL)
        return NEXTTAN_NO_MEMORY;
    nt_arena scratch = {0};
    nt_work work;
    nt_begin_call(&work);
    nexttan_status status = make(*plan, mesh, options, &scratch);
    nt_end_work(&work);
    nt_release(&scratch);
    if (status != NEXTTAN_OK) {
        nexttan_plan_destroy(*plan);
        *plan = NULL;
    }
    return status;
}

void nexttan_plan_destroy(nexttan_plan *plan)
{
    if (plan)
        nt_release(&plan->home);
    free(plan);
}

nexttan_buffers nexttan_plan_buffers(const nexttan_plan *plan)
{
    return plan ? plan->buffers : (nexttan_buffers){0};
}

static nexttan_status follow(const nexttan_plan *plan, nt_pose pose, nt_arena *scratch)
{
    if (plan == NULL || (pose.vertex_tangents == NULL && plan->core.vertex_count > 0))
        return NEXTTAN_MISSING_ARRAY;
    const nt_mesh *rest = &plan->core.mesh;
    NT_CHECK(nt_check_rows(pose.positions, rest->positions.count, plan->position_stride, 3,
                           &pose.positions, scratch));
    if (pose.normals)
        NT_CHECK(nt_check_rows(pose.normals, rest->normals.count, plan->normal_stride, 3,
                               &pose.normals, scratch));
    return nt_public_status(nt_pose_tangents(&plan->core, &pose, scratch));
}

nexttan_status nexttan_plan_tangents(const nexttan_plan *plan, const float *positions,
                                     const float *normals, float *vertex_tangents,
                                     float *vertex_normals)
{
    nt_arena scratch = {0};
    nt_work work;
    nt_begin_call(&work);
    nexttan_status status =
        follow(plan, (nt_pose){positions, normals, vertex_tangents, vertex_normals}, &scratch);
    nt_end_work(&work);
    nt_release(&scratch);
    return status;
}
