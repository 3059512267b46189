/* Making neighbouring triangles agree on which side is the front. */
#ifndef NT_ORIENT_H
#define NT_ORIENT_H

#include "runtime/arena.h"

/* turned[triangle_count]: 1 for those to reverse, which are the fewer in each connected piece.
 * indices[3 * triangle_count] are equal wherever positions are. Where no choice agrees across every
 * edge, as on a Moebius strip, the earlier edges win. */
nt_status nt_orient_triangles(const uint32_t *indices, size_t triangle_count, uint8_t *turned,
                              nt_arena *scratch);

#endif
