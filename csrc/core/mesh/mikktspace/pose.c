/* Follows a plan, for one pose. */
#include "mesh/mikktspace/plan.h"
#include "mesh/split.h"

enum { VERTEX_GRAIN = 8192, CLEAR_GRAIN = 1 << 15 };

static void clear_sums(void *sums, nt_range range)
{
    memset((record *)sums + range.begin, 0, (range.end - range.begin) * sizeof(record));
}

/* Narrows an attribute to the corners of the irregular faces. */
static nt_status narrow(nt_attribute *attribute, const nt_plan *plan, nt_arena *scratch)
{
    uint32_t *indices;
    NT_ALLOCATE(indices, plan->irregular.corner_count, scratch);
    nt_take_rows(attribute->indices, sizeof *indices, plan->irregular.sources,
                 plan->irregular.corner_count, indices);
    attribute->indices = indices;
    return NT_OK;
}

static nt_status write_irregular_vertices(const nt_pose_job *job, nt_arena *scratch)
{
    const nt_plan *plan = job->plan;
    nt_mesh faces = job->mesh;
    faces.face_starts = plan->irregular.face_starts;
    faces.face_count = plan->irregular.face_count;
    faces.corner_count = plan->irregular.corner_count;
    NT_TRY(narrow(&faces.positions, plan, scratch));
    NT_TRY(narrow(&faces.normals, plan, scratch));
    NT_TRY(narrow(&faces.uvs, plan, scratch));

    nt_frames frames = {0};
    NT_ALLOCATE(frames.tangents, 4 * faces.corner_count, scratch);
    nt_mikk mikk = {.mesh = &faces, .options = plan->options};
    NT_TRY(nt_weld(&faces, &mikk.vertices, scratch));
    NT_TRY(nt_run_phases(&mikk, &frames, scratch));
    for (size_t i = 0; i < plan->irregular.count; i++)
        memcpy(job->pose->vertex_tangents + 4 * (size_t)plan->irregular.vertices[i],
               frames.tangents + 4 * (size_t)plan->irregular.corners[i], sizeof(record));
    return NT_OK;
}

nt_status nt_pose_tangents(const nt_plan *plan, const nt_pose *pose, nt_arena *scratch)
{
    nt_pose_job job = {plan, pose, plan->mesh, NULL};
    job.mesh.positions.values = pose->positions;
    job.mesh.normals.values = pose->normals;
    if (pose->normals == NULL)
        NT_TRY(nt_smooth_normals(&job.mesh, &plan->smooth, scratch));
    else
        NT_TRY(nt_mend_normals(&job.mesh, scratch));

    NT_ALLOCATE(job.sums, plan->slot_count, scratch);
    nt_parallel_for(clear_sums, job.sums, plan->slot_count, CLEAR_GRAIN);
    nt_parallel_for(NT_DISPATCH(nt_sum_corners), &job, plan->cut.triangle_count, NT_PLAN_STRETCH);
    nt_parallel_for(NT_DISPATCH(nt_finish_vertices), &job, plan->vertex_count, VERTEX_GRAIN);
    nt_free(scratch, job.sums);
    return plan->irregular.count > 0 ? write_irregular_vertices(&job, scratch) : NT_OK;
}
