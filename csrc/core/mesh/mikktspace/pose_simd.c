/* From a plan's sums to the tangents of its vertices, repaired as nt_repair_frames would. */
#include "math/transpose.h"
#include "mesh/mikktspace/plan.h"

static const nt_vec3 UP = {0, 0, 1};

typedef struct vertex_block {
    nt_lanes tangents[4], normals[3];
    uint32_t unusable[NT_BLOCK];
} vertex_block;

/* Most vertices have one slot and a corner, so they are loaded as if all had. */
static void load_vertices(vertex_block *restrict block, const nt_pose_job *job,
                          const nt_plan_vertex *vertices, size_t count)
{
    const nt_attribute normals = job->mesh.normals;
    uint32_t slots[NT_BLOCK] = {0}, rows[NT_BLOCK] = {0};
    for (size_t lane = 0; lane < count; lane++) {
        slots[lane] = vertices[lane].first_slot;
        if (vertices[lane].corner != NT_NONE)
            rows[lane] = normals.indices[vertices[lane].corner];
    }
    nt_rows_to_lanes(block->tangents, 4, (const float *)job->sums, slots, 1);
    if (job->mesh.corner_count > 0)
        nt_rows_to_lanes(block->normals, 3, normals.values, rows, 1);

    for (size_t lane = 0; lane < count; lane++) {
        nt_plan_vertex vertex = vertices[lane];
        block->tangents[3][lane] = vertex.sign;
        if (vertex.slot_count == 1)
            continue;
        nt_vec3 sum = {0, 0, 0};
        for (size_t i = 0; i < vertex.slot_count; i++)
            sum = nt_add(sum, job->sums[vertex.first_slot + i].value);
        nt_set_lane(block->tangents, lane, sum);
        if (vertex.corner == NT_NONE)
            nt_set_lane(block->normals, lane, UP);
    }
}

static void finish_tangents(vertex_block *restrict block, size_t count)
{
    uint32_t any = 0;
    for (size_t lane = 0; lane < count; lane++) {
        nt_vec3 tangent = unit(nt_get_lane(block->tangents, lane));
        nt_set_lane(block->tangents, lane, tangent);
        any |= block->unusable[lane] = !nt_is_usable(tangent, nt_get_lane(block->normals, lane));
    }
    for (size_t lane = 0; any && lane < count; lane++)
        if (block->unusable[lane])
            nt_set_lane(block->tangents, lane, nt_spare_tangent(nt_get_lane(block->normals, lane)));
}

void NT_KERNEL(nt_finish_vertices)(void *context, nt_range range)
{
    const nt_pose_job *job = context;
    NT_ALIGNED vertex_block block;
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        load_vertices(&block, job, job->plan->vertices + first, count);
        finish_tangents(&block, count);
        nt_store_block(job->pose->vertex_tangents, 4, block.tangents, first, count);
        if (job->pose->vertex_normals)
            nt_store_block(job->pose->vertex_normals, 3, block.normals, first, count);
    }
}
