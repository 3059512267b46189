/* Every corner is weighed on its own, in vector lanes, and then each vertex sums its corners.
 * Nearly all vertices have one fan that nothing parts, and proving that is vector work too. The
 * rest go through a general routine. No phase's cost depends on valence, but for parted fans. */
#include "mesh/mikktspace/mikktspace.h"

#include "mesh/mikktspace/state.h"

enum { TRIANGLE_GRAIN = 4096, VERTEX_GRAIN = 2048 };

/* One worker makes the chains while the others start to weigh. They hold unless a triangle turns
 * out to be collapsed. */
static void chain_and_weigh(void *mikk, nt_range range)
{
    if (range.begin == 0)
        nt_chain_corners(mikk, false);
    NT_DISPATCH(nt_weigh_corners)(mikk, range);
}

static nt_status average_frames(nt_mikk *mikk, int channels, nt_arena *scratch)
{
    size_t triangles = mikk->cut.triangle_count;
    mikk->channels = channels;
    for (int channel = BITANGENT; channel < channels; channel++)
        NT_ALLOCATE(mikk->records[channel], 3 * triangles, scratch);

    nt_parallel_for(chain_and_weigh, mikk, triangles, TRIANGLE_GRAIN);
    NT_ASSERT_EACH(t, triangles, mikk->found.collapsed || !(mikk->kinds[t] & KIND_COLLAPSED));
    if (mikk->cut.pieces)
        nt_unify_quad_signs(mikk);
    if (mikk->found.collapsed)
        nt_chain_corners(mikk, true);

    nt_parallel_for(NT_DISPATCH(nt_average_simple_fans), mikk, mikk->vertices.count, VERTEX_GRAIN);
    /* What is left fits the rings that the next two phases allocate. */
    NT_ASSERT_EACH(v, mikk->vertices.count,
                   mikk->pending[v] == VERTEX_DONE ||
                       valence_of(mikk, v) <= mikk->found.pending_valence);
    NT_ASSERT_EACH(v, mikk->vertices.count, mikk->found.loose || mikk->pending[v] != VERTEX_LOOSE);
    if (mikk->found.loose)
        NT_TRY(nt_adopt_loose_triangles(mikk, scratch));
    if (mikk->found.pending_valence > 0)
        NT_TRY(nt_average_tangled_fans(mikk, scratch));
    return NT_OK;
}

nt_status nt_run_phases(nt_mikk *mikk, const nt_frames *out, nt_arena *scratch)
{
    const nt_mesh *mesh = mikk->mesh;
    NT_TRY(nt_cut_faces(mesh, NT_QUADS_MIKKTSPACE, &mikk->cut, scratch));
    size_t triangles = mikk->cut.triangle_count;
    mikk->records[TANGENT] = (record *)out->tangents;
    if (mikk->cut.pieces)
        NT_ALLOCATE(mikk->repeats, mikk->cut.has_polygons ? 3 * triangles : triangles, scratch);
    NT_ALLOCATE(mikk->kinds, triangles, scratch);
    NT_ALLOCATE(mikk->first_corners, mikk->vertices.count, scratch);
    NT_ALLOCATE(mikk->later_corners, 1 + 3 * triangles, scratch);
    *mikk->later_corners++ = NT_NONE;
    NT_ALLOCATE(mikk->pending, mikk->vertices.count, scratch);

    NT_TRY(average_frames(mikk, out->bitangents ? ALL_CHANNELS : 1, scratch));
    if (mikk->found.needs_all_channels)
        NT_TRY(average_frames(mikk, ALL_CHANNELS, scratch));
    if (mikk->found.collapsed)
        nt_fill_collapsed_triangles(mikk);
    /* Every corner has been averaged, so no record holds a term and its TAG_ bits any more. */
    NT_ASSERT_EACH(c, 3 * triangles, fabsf(record_of(mikk, TANGENT, (uint32_t)c)->tag) == 1);
    if (out->bitangents || mikk->cut.has_polygons || (mikk->cut.pieces && mikk->found.collapsed))
        nt_write_face_frames(mikk, out);
    if (mikk->options.repair && (mikk->found.unusable || out->bitangents))
        nt_repair_frames(mesh, out);
    NT_ASSERT_EACH(c, mikk->options.repair ? mesh->corner_count : 0,
                   nt_is_usable(nt_load(out->tangents + 4 * c), nt_normal(mesh, c)));
    return NT_OK;
}

nt_status nt_mikktspace(const nt_mesh *given, nt_mikk_options options, const nt_frames *out,
                        nt_arena *scratch)
{
    nt_assert_mesh(given);
    NT_ASSERT((out->bitangents == NULL) == (out->magnitudes == NULL));
    nt_mesh mesh = *given;
    if (mesh.face_count == 0)
        return NT_OK;
    nt_mikk mikk = {.mesh = &mesh, .options = options};
    bool needs_mending;
    NT_TRY(nt_weld_and_check(&mesh, &mikk.vertices, &needs_mending, scratch));
    if (options.repair && needs_mending) { /* mended normals may weld in another way */
        NT_TRY(nt_mend_normals(&mesh, scratch));
        NT_TRY(nt_weld(&mesh, &mikk.vertices, scratch));
    }
    return nt_run_phases(&mikk, out, scratch);
}
