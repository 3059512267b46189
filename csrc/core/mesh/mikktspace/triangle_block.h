/* Loads triangles into vector lanes, for weigh_simd.c. A run of quads loads four corners for every
 * six, and lies so evenly that it needs no look-ups. */
#ifndef NT_MIKKTSPACE_TRIANGLE_BLOCK_H
#define NT_MIKKTSPACE_TRIANGLE_BLOCK_H

#include "math/transpose.h"
#include "mesh/triangulate.h"

typedef struct triangle_block {
    NT_ALIGNED nt_lanes positions[3][3], normals[3][3], uvs[3][2]; /* by corner, then by axis */
    nt_lanes s[3], t[3], s_magnitude, t_magnitude;
    uint32_t kinds[NT_BLOCK], tags[NT_BLOCK];
    uint32_t marks[3][NT_BLOCK], sources[3 * NT_BLOCK]; /* if cut, and not a run of quads */
    size_t first, step, count; /* lane i < count holds triangle first + i * step */
} triangle_block;

NT_INLINE bool is_of_quads(const triangle_block *block)
{
    return block->step == 2;
}

enum { BLOCK_CORNERS = 3 * NT_BLOCK };

static void load_marks(triangle_block *restrict block, const nt_piece *pieces, size_t count)
{
    if (count < NT_BLOCK)
        memset(block->marks, 0, sizeof block->marks);
    for (size_t lane = 0; lane < count; lane++)
        for (uint32_t k = 0; k < 3; k++)
            block->marks[k][lane] = nt_mark(pieces[lane], k);
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        for (size_t k = 0; k < 3; k++)
            block->sources[3 * lane + k] = block->marks[k][lane] / 2;
}

/* The attribute's row for each corner of a block. Lanes past the last triangle get any row. */
static const uint32_t *rows_of(const nt_attribute *attribute, const triangle_block *block,
                               bool is_cut, size_t first, size_t count, uint32_t *restrict room)
{
    if (is_cut) {
        nt_look_up(room, attribute->indices, block->sources, BLOCK_CORNERS);
        return room;
    }
    return nt_padded(attribute->indices + 3 * first, 3 * count, room, BLOCK_CORNERS);
}

static void load_triangles(triangle_block *restrict block, const nt_mesh *mesh, const nt_cut *cut,
                           size_t first, size_t count)
{
    NT_ALIGNED uint32_t room[BLOCK_CORNERS];
    block->first = first, block->step = 1, block->count = count;
    if (cut->pieces)
        load_marks(block, cut->pieces + first, count);
    const uint32_t *rows = rows_of(&mesh->positions, block, cut->pieces, first, count, room);
    bool slack = nt_have_slack(rows, BLOCK_CORNERS, mesh->positions.count);
    for (size_t k = 0; k < 3; k++)
        nt_slack_rows_to_lanes(block->positions[k], 3, mesh->positions.values, rows + k, 3, slack);
    if (!nt_is_indexed_like(&mesh->normals, &mesh->positions)) {
        rows = rows_of(&mesh->normals, block, cut->pieces, first, count, room);
        slack = nt_have_slack(rows, BLOCK_CORNERS, mesh->normals.count);
    }
    for (size_t k = 0; k < 3; k++)
        nt_slack_rows_to_lanes(block->normals[k], 3, mesh->normals.values, rows + k, 3, slack);
    if (!nt_is_indexed_like(&mesh->uvs, &mesh->normals)) {
        rows = rows_of(&mesh->uvs, block, cut->pieces, first, count, room);
        slack = nt_have_slack(rows, BLOCK_CORNERS, mesh->uvs.count);
    }
    for (size_t k = 0; k < 3; k++)
        nt_slack_rows_to_lanes(block->uvs[k], 2, mesh->uvs.values, rows + k, 3, slack);
}

/* Whether pieces[2 * NT_BLOCK] are a run of quads, and which of those are cut from 1 to 3. */
static bool find_quads(uint32_t *restrict turned, const nt_piece *pieces)
{
    uint32_t source = pieces[0].mark / 2, differences = 0;
    if (nt_mark(pieces[2 * NT_BLOCK - 1], 2) / 2 != source + 4 * NT_BLOCK - 1)
        return false;
    for (uint32_t lane = 0; lane < NT_BLOCK; lane++) {
        const nt_piece *found = pieces + 2 * (size_t)lane;
        nt_piece halves[2];
        turned[lane] = (found[1].mark - found[0].mark) / 2 & 1;
        nt_cut_quad(halves, source + 4 * lane, turned[lane]);
        for (size_t i = 0; i < 2; i++)
            differences |= (found[i].mark ^ halves[i].mark) | (found[i].steps ^ halves[i].steps);
    }
    return differences == 0;
}

NT_INLINE void pick_lanes(nt_lanes *restrict out, int width, const uint32_t *turned,
                          nt_lanes *restrict if_turned, nt_lanes *restrict otherwise)
{
    for (int axis = 0; axis < width; axis++)
        for (size_t lane = 0; lane < NT_BLOCK; lane++)
            out[axis][lane] = nt_pick(turned[lane], if_turned[axis][lane], otherwise[axis][lane]);
}

/* one[3] and other[3] point at the lanes of each half's corners. The quad's four are loaded into
 * the places that nt_cut_quad always gives them, and the two repeats are picked from those. */
NT_INLINE void load_halves(nt_lanes *const *one, nt_lanes *const *other, int width,
                           const nt_attribute *attribute, size_t source, const uint32_t *turned)
{
    const uint32_t *rows = attribute->indices + source;
    bool slack = nt_have_slack(rows, 4 * NT_BLOCK, attribute->count);
    nt_lanes *corners[4] = {one[0], one[1], other[1], other[2]};
    for (size_t k = 0; k < 4; k++)
        nt_slack_rows_to_lanes(corners[k], width, attribute->values, rows + k, 4, slack);
    pick_lanes(one[2], width, turned, corners[3], corners[2]);
    pick_lanes(other[0], width, turned, corners[1], corners[0]);
}

#define CORNERS(lanes) ((nt_lanes *const[]){(lanes)[0], (lanes)[1], (lanes)[2]})

static void load_quads(triangle_block *restrict one, triangle_block *restrict other,
                       const nt_mesh *mesh, size_t first, size_t source, const uint32_t *turned)
{
    one->first = first, other->first = first + 1;
    one->step = other->step = 2;
    one->count = other->count = NT_BLOCK;
    load_halves(CORNERS(one->positions), CORNERS(other->positions), 3, &mesh->positions, source,
                turned);
    load_halves(CORNERS(one->normals), CORNERS(other->normals), 3, &mesh->normals, source, turned);
    load_halves(CORNERS(one->uvs), CORNERS(other->uvs), 2, &mesh->uvs, source, turned);
}

/* Loads some of the triangles from `first` to `end`, and returns how many. Only a run of quads has
 * more than NT_BLOCK: its first halves go to blocks[0], and its second halves to blocks[1]. */
static size_t load_blocks(triangle_block *restrict blocks, const nt_mesh *mesh, const nt_cut *cut,
                          size_t first, size_t end)
{
    size_t count = nt_min_size(NT_BLOCK, end - first);
    if (cut->pieces && end - first >= 2 * NT_BLOCK) {
        NT_ALIGNED uint32_t turned[NT_BLOCK];
        if (find_quads(turned, cut->pieces + first)) {
            load_quads(blocks, blocks + 1, mesh, first, cut->pieces[first].mark / 2, turned);
            return 2 * NT_BLOCK;
        }
        if (cut->pieces[first + count].mark & NT_REPEAT)
            count--; /* so that the next block does not start in the middle of a quad */
    }
    load_triangles(blocks, mesh, cut, first, count);
    return count;
}

/* Every fifth corner is at each place of a triangle or quad in turn, and in each cache line. */
NT_INLINE void prefetch_values(const nt_attribute *attribute, size_t width, size_t begin,
                               size_t end)
{
    for (size_t source = begin; source < end; source += 5)
        NT_PREFETCH(attribute->values + width * attribute->indices[source]);
}

/* Asks for a third of what a block at `next` will load, so that it arrives during the arithmetic.
 */
static void prefetch_triangles(const nt_mesh *mesh, const nt_cut *cut, size_t next, size_t k)
{
    if (next + NT_BLOCK >= cut->triangle_count)
        return;
    size_t begin = nt_source(cut, (uint32_t)(3 * next));
    size_t end = nt_source(cut, (uint32_t)(3 * (next + NT_BLOCK)));
    size_t third = end > begin ? nt_min_size(NT_BLOCK, (end - begin) / 3) : 0;
    begin += k * third, end = begin + third;
    if (cut->pieces)
        nt_read_ahead(cut->pieces + next + k * NT_BLOCK / 3, NT_BLOCK / 3 * sizeof(nt_piece));
    nt_read_ahead(mesh->positions.indices + begin, third * sizeof(uint32_t));
    if (mesh->normals.indices != mesh->positions.indices)
        nt_read_ahead(mesh->normals.indices + begin, third * sizeof(uint32_t));
    prefetch_values(&mesh->positions, 3, begin, end);
    prefetch_values(&mesh->normals, 3, begin, end);
    prefetch_values(&mesh->uvs, 2, begin, end);
}

#endif
