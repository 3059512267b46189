#include "mesh/mikktspace/fans.h"

nt_fans nt_link_vertex(const nt_mikk *mikk, size_t vertex, const nt_ring *ring, uint32_t *starter)
{
    nt_fans fans = {nt_corners_of(&mikk->lists, vertex), nt_valence(&mikk->lists, vertex),
                    ring->after, ring->before, starter};
    for (size_t i = 0; i < fans.count; i++) {
        ring->next[i] = vertex_of(mikk, next_corner(fans.corners[i]));
        ring->previous[i] = vertex_of(mikk, previous_corner(fans.corners[i]));
    }
    nt_link_ring(ring, fans.count);
    memset(starter, 0xff, fans.count * sizeof *starter);
    return fans;
}

static void spread(const nt_mikk *mikk, const nt_fans *fans, const uint32_t *links, uint32_t start)
{
    uint8_t sign = mikk->kinds[fans->corners[start] / 3] & KIND_POSITIVE;
    for (uint32_t i = links[start]; i != NT_NONE && fans->starter[i] == NT_NONE; i = links[i]) {
        uint8_t *kind = &mikk->kinds[fans->corners[i] / 3];
        if ((*kind & (KIND_LOOSE | KIND_ADOPTED)) == KIND_LOOSE)
            *kind = KIND_LOOSE | KIND_ADOPTED | sign;
        if ((*kind & KIND_POSITIVE) != sign)
            return;
        fans->starter[i] = start;
    }
}

void nt_try_fan(const nt_mikk *mikk, const nt_fans *fans, uint32_t entry)
{
    if (fans->starter[entry] != NT_NONE || mikk->kinds[fans->corners[entry] / 3] & KIND_LOOSE)
        return;
    fans->starter[entry] = entry;
    spread(mikk, fans, fans->after, entry);
    spread(mikk, fans, fans->before, entry);
}

/* The links of every vertex that has both sound and loose corners, one vertex after another. */
typedef struct loose_links {
    uint32_t *offsets, *after, *before, *starter;
} loose_links;

static nt_status link_loose_vertices(const nt_mikk *mikk, loose_links *links, nt_arena *scratch)
{
    size_t total = 0;
    NT_ALLOCATE(links->offsets, mikk->vertices.count, scratch);
    for (size_t vertex = 0; vertex < mikk->vertices.count; vertex++)
        if (mikk->pending[vertex] == VERTEX_LOOSE) {
            links->offsets[vertex] = (uint32_t)total;
            total += nt_valence(&mikk->lists, vertex);
        }
    NT_ALLOCATE(links->after, 3 * total, scratch);
    links->before = links->after + total;
    links->starter = links->before + total;

    nt_ring ring;
    NT_TRY(nt_allocate_ring(&ring, mikk->found.pending_valence, scratch));
    for (size_t vertex = 0; vertex < mikk->vertices.count; vertex++)
        if (mikk->pending[vertex] == VERTEX_LOOSE) {
            ring.after = links->after + links->offsets[vertex];
            ring.before = links->before + links->offsets[vertex];
            nt_link_vertex(mikk, vertex, &ring, links->starter + links->offsets[vertex]);
        }
    nt_free(scratch, ring.next);
    return NT_OK;
}

static uint32_t entry_of(const nt_fans *fans, uint32_t corner)
{
    size_t low = 0;
    for (size_t span = fans->count; span > 1; span -= span / 2)
        low += fans->corners[low + span / 2] <= corner ? span / 2 : 0;
    return (uint32_t)low;
}

/* A loose triangle takes the sign of the first fan to reach it at any of its vertices. That is the
 * one rule that ties vertices together, so those fans are grown here, in order, for the signs
 * alone. Grown again later with the signs fixed, they come out the same. */
nt_status nt_adopt_loose_triangles(nt_mikk *mikk, nt_arena *scratch)
{
    loose_links links;
    NT_TRY(link_loose_vertices(mikk, &links, scratch));

    for (uint32_t corner = 0; corner < 3 * mikk->cut.triangle_count; corner++) {
        uint32_t vertex = vertex_of(mikk, corner);
        if (mikk->pending[vertex] != VERTEX_LOOSE || mikk->kinds[corner / 3] & KIND_COLLAPSED)
            continue;
        uint32_t at = links.offsets[vertex];
        nt_fans fans = {nt_corners_of(&mikk->lists, vertex), nt_valence(&mikk->lists, vertex),
                        links.after + at, links.before + at, links.starter + at};
        NT_ASSERT(fans.corners[entry_of(&fans, corner)] == corner);
        nt_try_fan(mikk, &fans, entry_of(&fans, corner));
    }
    nt_free(scratch, links.after);
    nt_free(scratch, links.offsets);
    return NT_OK;
}
