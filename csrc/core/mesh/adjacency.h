/* Which triangles share an edge, or all three vertices, once the mesh is welded. The mesh has only
 * triangles. Time is linear in their number, however many meet at one vertex or edge. */
#ifndef NT_ADJACENCY_H
#define NT_ADJACENCY_H

#include "mesh/mesh.h"

/* A corner names the edge from it to the next corner. out[corner_count] is the later corner that
 * runs the other way along that edge, where exactly two triangles meet and are not twins. All other
 * corners get NT_NONE, so each shared edge appears once. */
nt_status nt_pair_edges(const nt_mesh *mesh, uint32_t *out, nt_arena *scratch);

/* out[face_count]: the first triangle on the same three vertices that is wound the other way, or
 * NT_NONE. A triangle that repeats a vertex has no winding, and so no twin. */
nt_status nt_find_twins(const nt_mesh *mesh, uint32_t *out, nt_arena *scratch);

#endif
