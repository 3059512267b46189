/* Chains each vertex's corners. It is one quick pass on one thread, which the others need not wait
 * for, whereas sorting the corners into lists would take two slower ones. */
#include "mesh/mikktspace/state.h"

/* Each corner goes to the front of its chain, so the last goes first. */
NT_INLINE void chain(const nt_mikk *mikk, const nt_piece *pieces, const uint8_t *kinds)
{
    const uint32_t *vertices = mikk->vertices.of_corner;
    uint32_t *firsts = mikk->first_corners, *laters = mikk->later_corners;
    for (size_t triangle = mikk->cut.triangle_count; triangle-- > 0;) {
        if (kinds && kinds[triangle] & KIND_COLLAPSED)
            continue;
        nt_piece piece = pieces ? pieces[triangle] : (nt_piece){0, 0};
        for (uint32_t k = 3; k-- > 0;) {
            size_t corner = 3 * triangle + k;
            uint32_t *head = &firsts[vertices[pieces ? nt_mark(piece, k) / 2 : corner]];
            laters[corner] = *head;
            *head = (uint32_t)corner;
        }
    }
}

static bool is_own_and_rising(const nt_mikk *mikk, size_t vertex)
{
    for (uint32_t c = mikk->first_corners[vertex]; c != NT_NONE; c = mikk->later_corners[c])
        if (vertex_of(mikk, c) != vertex || mikk->later_corners[c] <= c)
            return false;
    return true;
}

void nt_chain_corners(const nt_mikk *mikk, bool skip_collapsed)
{
    memset(mikk->first_corners, 0xff, mikk->vertices.count * sizeof *mikk->first_corners);
    if (skip_collapsed)
        chain(mikk, mikk->cut.pieces, mikk->kinds);
    else if (mikk->cut.pieces)
        chain(mikk, mikk->cut.pieces, NULL);
    else
        chain(mikk, NULL, NULL);
    NT_ASSERT_EACH(vertex, mikk->vertices.count, is_own_and_rising(mikk, vertex));
}
