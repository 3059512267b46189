/* Rules 3 and 4 at any vertex: which of its corners form which fans. */
#ifndef NT_MIKKTSPACE_FANS_H
#define NT_MIKKTSPACE_FANS_H

#include "mesh/mikktspace/state.h"
#include "mesh/ring.h"

/* Each array is [count], and its entry i is about `corners[i]`. */
typedef struct nt_fans {
    const uint32_t *corners;
    size_t count;
    uint32_t *after, *before;
    uint32_t *starter; /* the entry that started its fan, or NT_NONE */
} nt_fans;

/* Lists and links the vertex's corners, none of which is in a fan yet. corners[valence] may be the
 * ring's `table`, and starter[valence] its `next`. */
nt_fans nt_link_vertex(const nt_mikk *mikk, size_t vertex, const nt_ring *ring, uint32_t *corners,
                       uint32_t *starter);

/* Starts a fan at `entry` if it is sound and in none. Loose triangles that have no sign yet take
 * the fan's, so until nt_adopt_loose_triangles has run only that may call this. */
void nt_try_fan(const nt_mikk *mikk, const nt_fans *fans, uint32_t entry);

#endif
