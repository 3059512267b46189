/* Every corner is weighed on its own, in vector lanes, and then each vertex sums its corners.
 * Nearly all vertices have one fan that nothing parts, and proving that is vector work too. The
 * rest go through a general routine. No phase's cost depends on valence, but for parted fans. */
#include "mesh/mikktspace/mikktspace.h"

#include "mesh/mikktspace/state.h"
#include "mesh/triangulate.h"

enum { TRIANGLE_GRAIN = 4096, VERTEX_GRAIN = 2048, COPY_GRAIN = 1 << 16 };

typedef struct spread_job {
    const uint32_t *sources, *of_source;
    uint32_t *of_corner;
} spread_job;

static void spread_vertices(void *context, nt_range range)
{
    const spread_job *job = context;
    for (size_t corner = range.begin; corner < range.end; corner++)
        job->of_corner[corner] = job->of_source[job->sources[corner]];
}

static nt_status cut_polygons(nt_mikk *mikk, nt_arena *scratch)
{
    size_t corner_count = 3 * mikk->triangle_count;
    NT_ALLOCATE(mikk->sources, corner_count, scratch);
    NT_ALLOCATE(mikk->faces, mikk->triangle_count, scratch);
    NT_TRY(nt_triangulate(mikk->mesh, NT_QUADS_MIKKTSPACE, mikk->sources, mikk->faces, scratch));

    spread_job job = {mikk->sources, mikk->vertices.of_corner, NULL};
    NT_ALLOCATE(job.of_corner, corner_count, scratch);
    nt_parallel_for(spread_vertices, &job, corner_count, COPY_GRAIN);
    nt_free(scratch, job.of_source);
    mikk->vertices.of_corner = job.of_corner;
    return NT_OK;
}

static nt_status average_frames(nt_mikk *mikk, int channels, nt_arena *scratch)
{
    mikk->channels = channels;
    for (int channel = 0; channel < channels; channel++)
        if (mikk->records[channel] == NULL)
            NT_ALLOCATE(mikk->records[channel], 3 * mikk->triangle_count, scratch);

    nt_parallel_for(NT_DISPATCH(nt_weigh_corners), mikk, mikk->triangle_count, TRIANGLE_GRAIN);
    NT_ASSERT_EACH(t, mikk->triangle_count,
                   mikk->found.collapsed || !(mikk->kinds[t] & KIND_COLLAPSED));
    if (mikk->sources)
        nt_unify_quad_signs(mikk);
    if (mikk->lists.starts == NULL)
        NT_TRY(nt_list_corners(mikk->vertices, 3 * mikk->triangle_count,
                               mikk->found.collapsed ? mikk->kinds : NULL, KIND_COLLAPSED,
                               &mikk->lists, scratch));

    nt_parallel_for(NT_DISPATCH(nt_average_simple_fans), mikk, mikk->vertices.count, VERTEX_GRAIN);
    /* What is left fits the rings that the next two phases allocate. */
    NT_ASSERT_EACH(v, mikk->vertices.count,
                   mikk->pending[v] == VERTEX_DONE ||
                       nt_valence(&mikk->lists, v) <= mikk->found.pending_valence);
    NT_ASSERT_EACH(v, mikk->vertices.count, mikk->found.loose || mikk->pending[v] != VERTEX_LOOSE);
    if (mikk->found.loose)
        NT_TRY(nt_adopt_loose_triangles(mikk, scratch));
    if (mikk->found.pending_valence > 0)
        NT_TRY(nt_average_tangled_fans(mikk, scratch));
    return NT_OK;
}

nt_status nt_mikktspace(const nt_mesh *given, float split_cosine, bool repair, const nt_frames *out,
                        nt_arena *scratch)
{
    nt_assert_mesh(given);
    NT_ASSERT((out->bitangents == NULL) == (out->magnitudes == NULL));
    nt_mesh mesh = *given;
    nt_mikk mikk = {.mesh = &mesh, .split_cosine = split_cosine};
    mikk.triangle_count = nt_first_triangle(&mesh, mesh.face_count);
    if (mikk.triangle_count == 0)
        return NT_OK;

    if (repair)
        NT_TRY(nt_mend_normals(&mesh, scratch));
    NT_TRY(nt_weld(&mesh, &mikk.vertices, scratch));
    if (mesh.face_starts)
        NT_TRY(cut_polygons(&mikk, scratch));
    else
        mikk.records[TANGENT] = (record *)out->tangents;
    NT_ALLOCATE(mikk.kinds, mikk.triangle_count, scratch);
    NT_ALLOCATE(mikk.pending, mikk.vertices.count, scratch);

    NT_TRY(average_frames(&mikk, out->bitangents ? ALL_CHANNELS : 1, scratch));
    if (mikk.found.needs_all_channels)
        NT_TRY(average_frames(&mikk, ALL_CHANNELS, scratch));
    if (mikk.found.collapsed)
        nt_fill_collapsed_triangles(&mikk);
    /* Every corner has been averaged, so no record holds a term and its TAG_ bits any more. */
    NT_ASSERT_EACH(c, 3 * mikk.triangle_count, fabsf(mikk.records[TANGENT][c].tag) == 1);
    if (mikk.sources || out->bitangents)
        nt_write_face_frames(&mikk, out);
    if (repair && (mikk.found.unusable || out->bitangents))
        nt_repair_frames(&mesh, out);
    NT_ASSERT_EACH(c, mesh.corner_count,
                   !repair || nt_is_usable(nt_load(out->tangents + 4 * c), nt_normal(&mesh, c)));
    return NT_OK;
}
