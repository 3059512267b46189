#include "mesh/mikktspace/fans.h"

nt_fans nt_link_vertex(const nt_mikk *mikk, size_t vertex, const nt_ring *ring, uint32_t *corners,
                       uint32_t *starter)
{
    uint32_t first = mikk->first_corners[vertex];
    size_t count = 0;
    for (uint32_t c = first; c != NT_NONE; c = mikk->later_corners[c], count++) {
        ring->next[count] = vertex_of(mikk, next_corner(c));
        ring->previous[count] = vertex_of(mikk, previous_corner(c));
    }
    nt_link_ring(ring, count);
    for (uint32_t i = 0, c = first; i < count; i++, c = mikk->later_corners[c]) {
        corners[i] = c;
        starter[i] = NT_NONE;
    }
    return (nt_fans){corners, count, ring->after, ring->before, starter};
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
    uint32_t *offsets; /* [vertices.count + 1] */
    uint32_t *corners, *after, *before, *starter;
} loose_links;

static nt_status link_loose_vertices(const nt_mikk *mikk, loose_links *links, nt_arena *scratch)
{
    size_t total = 0;
    NT_ALLOCATE(links->offsets, mikk->vertices.count + 1, scratch);
    links->offsets[0] = 0;
    for (size_t vertex = 0; vertex < mikk->vertices.count; vertex++) {
        total += mikk->pending[vertex] == VERTEX_LOOSE ? valence_of(mikk, vertex) : 0;
        links->offsets[vertex + 1] = (uint32_t)total;
    }
    NT_ALLOCATE(links->corners, 4 * total, scratch);
    links->after = links->corners + total;
    links->before = links->after + total;
    links->starter = links->before + total;

    nt_ring ring;
    NT_TRY(nt_allocate_ring(&ring, mikk->found.pending_valence, scratch));
    for (size_t vertex = 0; vertex < mikk->vertices.count; vertex++)
        if (mikk->pending[vertex] == VERTEX_LOOSE) {
            uint32_t at = links->offsets[vertex];
            ring.after = links->after + at;
            ring.before = links->before + at;
            nt_link_vertex(mikk, vertex, &ring, links->corners + at, links->starter + at);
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
        nt_fans fans = {links.corners + at, links.offsets[vertex + 1] - at, links.after + at,
                        links.before + at, links.starter + at};
        NT_ASSERT(fans.corners[entry_of(&fans, corner)] == corner);
        nt_try_fan(mikk, &fans, entry_of(&fans, corner));
    }
    nt_free(scratch, links.corners);
    nt_free(scratch, links.offsets);
    return NT_OK;
}
