/* Rules 3 to 5 for the common vertex: a few sound triangles of one sign that chain into one fan, no
 * two of them opposed. Lanes are vertices. Those that fail any test are left as they were. */
#include "math/transpose.h"
#include "mesh/mikktspace/state.h"

enum { LANES = NT_BLOCK, MAX_VALENCE = 12 };

typedef uint32_t words[LANES];

/* Row k is the k-th corner of each vertex. Past a vertex's valence it repeats the first, so that
 * every loop runs to the same `depth` and no branch depends on the mesh. */
typedef struct vertex_block {
    words corners[MAX_VALENCE + 1], next[MAX_VALENCE], previous[MAX_VALENCE];
    void *records[MAX_VALENCE][LANES]; /* in the channel being summed */
    words valence;                     /* 0 for those that have too many */
    words pairs[MAX_VALENCE];          /* each corner, with the one across its outgoing edge */
    words goal;                        /* every corner, or 0, which none can meet */
    words tags, simple;
    nt_lanes sums[4];
    uint32_t depth;
} vertex_block;

/* One step along every chain. Returns whether any goes on. */
NT_INLINE bool step(uint32_t *later, const uint32_t *corners, const uint32_t *table)
{
    uint32_t ended = NT_NONE;
    for (size_t lane = 0; lane < LANES; lane += 8)
        for (size_t i = lane; i < lane + 8; i++) {
            uint32_t corner = table[(int32_t)corners[i]];
            NT_KEEP_SCALAR(corner);
            ended &= later[i] = corner;
        }
    return ended != NT_NONE;
}

/* A vertex with no corner borrows one from the block, whose records no other thread writes. Returns
 * whether the block has any. */
static bool fill_gaps(vertex_block *restrict block)
{
    uint32_t lent = NT_NONE;
    for (size_t lane = 0; lane < LANES; lane++)
        lent = block->corners[0][lane] < lent ? block->corners[0][lane] : lent;
    for (size_t lane = 0; lane < LANES; lane++)
        block->corners[0][lane] =
            block->corners[0][lane] == NT_NONE ? lent : block->corners[0][lane];
    for (uint32_t k = 1; k < block->depth; k++)
        for (size_t lane = 0; lane < LANES; lane++) {
            uint32_t own = block->corners[k][lane], spare = block->corners[0][lane];
            block->corners[k][lane] = own == NT_NONE ? spare : own;
        }
    return lent != NT_NONE;
}

static void load_corners(vertex_block *restrict block, const nt_mikk *mikk, size_t first,
                         size_t count)
{
    memset(block->corners[0], 0xff, sizeof(words));
    memcpy(block->corners[0], mikk->first_corners + first, count * sizeof(uint32_t));
    nt_read_ahead(mikk->first_corners + first, sizeof(words));
    uint32_t rows = 1, depth = 1;
    while (step(block->corners[rows], block->corners[rows - 1], mikk->later_corners) &&
           rows < MAX_VALENCE)
        rows++;

    words valence = {0};
    for (uint32_t k = 0; k <= rows; k++)
        for (size_t lane = 0; lane < LANES; lane++)
            valence[lane] += block->corners[k][lane] != NT_NONE;
    for (size_t lane = 0; lane < LANES; lane++) {
        block->valence[lane] = nt_bits_if(valence[lane] <= MAX_VALENCE, valence[lane]);
        depth = block->valence[lane] > depth ? block->valence[lane] : depth;
    }
    block->depth = depth;
}

static void point_at(vertex_block *restrict block, record *records)
{
    for (uint32_t k = 0; k < block->depth; k++)
        for (size_t lane = 0; lane < LANES; lane++)
            block->records[k][lane] = records + block->corners[k][lane];
}

/* For each corner, its triangle's row of `width` words in `table`, and its place in the triangle.
 */
NT_INLINE void load_triangle_rows(nt_lanes *restrict row, uint32_t *restrict places, int width,
                                  const void *table, size_t triangle_count, const uint32_t *corners)
{
    NT_ALIGNED words triangles;
    for (size_t lane = 0; lane < LANES; lane++) {
        triangles[lane] = corners[lane] / 3;
        places[lane] = corners[lane] - 3 * triangles[lane];
    }
    nt_slack_rows_to_lanes(row, width, table, triangles, 1,
                           nt_have_slack(triangles, LANES, triangle_count));
}

NT_INLINE uint32_t one_of(uint32_t place, uint32_t a, uint32_t b, uint32_t c)
{
    return place == 0 ? a : place == 1 ? b : c;
}

/* Where each corner is its own source, a triangle's vertices lie in a row. */
static void follow_triangles(vertex_block *restrict block, const nt_mikk *mikk)
{
    point_at(block, mikk->records[TANGENT]);
    for (uint32_t k = 0; k < block->depth; k++) {
        NT_ALIGNED words places;
        NT_ALIGNED nt_lanes row[3];
        load_triangle_rows(row, places, 3, mikk->vertices.of_corner, mikk->cut.triangle_count,
                           block->corners[k]);
        for (size_t lane = 0; lane < LANES; lane++) {
            uint32_t a = nt_float_bits(row[0][lane]), b = nt_float_bits(row[1][lane]),
                     c = nt_float_bits(row[2][lane]);
            block->next[k][lane] = one_of(places[lane], b, c, a);
            block->previous[k][lane] = one_of(places[lane], c, a, b);
        }
    }
}

static void follow_pieces(vertex_block *restrict block, const nt_mikk *mikk)
{
    const tangent_homes homes = homes_of(mikk);
    for (uint32_t k = 0; k < block->depth; k++) {
        NT_ALIGNED words places;
        NT_ALIGNED nt_lanes row[2];
        load_triangle_rows(row, places, 2, mikk->cut.pieces, mikk->cut.triangle_count,
                           block->corners[k]);
        for (size_t lane = 0; lane < LANES; lane++) {
            nt_piece piece = {nt_float_bits(row[0][lane]), nt_float_bits(row[1][lane])};
            uint32_t a = nt_mark(piece, 0), b = nt_mark(piece, 1), c = nt_mark(piece, 2);
            uint32_t own = one_of(places[lane], a, b, c);
            block->next[k][lane] = one_of(places[lane], b, c, a) / 2;
            block->previous[k][lane] = one_of(places[lane], c, a, b) / 2;
            block->records[k][lane] = tangent_record(homes, block->corners[k][lane], own);
        }
    }
    for (uint32_t k = 0; k < block->depth; k++) {
        nt_look_up(block->next[k], mikk->vertices.of_corner, block->next[k], LANES);
        nt_look_up(block->previous[k], mikk->vertices.of_corner, block->previous[k], LANES);
    }
}

/* Later vertices mostly have later corners, so the next blocks read just past this one's last. */
static void read_corners_ahead(const vertex_block *block, const nt_mikk *mikk)
{
    for (size_t lane = 0; lane < LANES; lane += 2) {
        uint32_t last = block->corners[block->depth - 1][lane];
        nt_read_ahead(mikk->vertices.of_corner + source_of(mikk, last), 1);
        nt_read_ahead(mikk->later_corners + last, 1);
        if (mikk->cut.pieces)
            nt_read_ahead(mikk->cut.pieces + last / 3, 1);
    }
}

/* Finds the tangent records, and the vertices at the next and previous corners. */
static void locate_corners(vertex_block *restrict block, const nt_mikk *mikk)
{
    if (mikk->cut.pieces)
        follow_pieces(block, mikk);
    else
        follow_triangles(block, mikk);
    read_corners_ahead(block, mikk);
}

NT_INLINE void prefetch_records(void *const *records)
{
    for (size_t lane = 0; lane < LANES; lane += 8)
        for (size_t i = lane; i < lane + 8; i++)
            NT_PREFETCH(records[i]);
}

/* Sets of a vertex's corners are bit masks. Each corner gets the set across its outgoing edge, and
 * a vertex stays simple only if no edge has two partners. */
static void find_successors(vertex_block *restrict block)
{
    words all = {0}, followed = {0}, clash = {0};
    for (uint32_t k = 0, bit = 1; k < block->depth; k++, bit <<= 1)
        for (size_t lane = 0; lane < LANES; lane++)
            all[lane] |= nt_bits_if(k < block->valence[lane], bit);

    for (uint32_t i = 0; i < block->depth; i++) {
        words found = {0};
        prefetch_records(block->records[i]); /* spread out, they arrive during the proof */
        for (uint32_t j = 0, bit = 1; j < block->depth; j++, bit <<= 1)
            for (size_t lane = 0; lane < LANES; lane++)
                found[lane] |= nt_bits_if(block->next[i][lane] == block->previous[j][lane], bit);
        for (size_t lane = 0; lane < LANES; lane++) {
            uint32_t set = nt_bits_if(i < block->valence[lane], found[lane] & all[lane]);
            clash[lane] |= (set & (set - 1)) | (set & followed[lane]);
            followed[lane] |= set;
            block->pairs[i][lane] = set | 1u << i;
        }
    }
    for (size_t lane = 0; lane < LANES; lane++)
        block->goal[lane] = nt_bits_if(clash[lane] == 0, all[lane]);
}

/* The fan is single if all corners are joined to the first. */
static void check_chains(vertex_block *restrict block)
{
    words joined;
    for (size_t lane = 0; lane < LANES; lane++)
        joined[lane] = 1;
    for (uint32_t growing = 1; growing;) {
        words before;
        memcpy(before, joined, sizeof before);
        for (uint32_t i = 0; i < block->depth; i++)
            for (size_t lane = 0; lane < LANES; lane++)
                joined[lane] |=
                    nt_bits_if(joined[lane] & block->pairs[i][lane], block->pairs[i][lane]);
        growing = 0;
        for (size_t lane = 0; lane < LANES; lane++)
            growing |= nt_bits_if(joined[lane] != block->goal[lane], joined[lane] ^ before[lane]);
    }
    for (size_t lane = 0; lane < LANES; lane++)
        block->simple[lane] = joined[lane] == block->goal[lane];
}

/* Four vertices at a time, whose records fill the widest vector. */
static void sum_terms(vertex_block *restrict block)
{
    NT_ALIGNED float sums[LANES * 4];
    NT_ALIGNED uint32_t tags[LANES * 4];
    for (size_t lane = 0; lane < LANES; lane += 4) {
        float sum[16] = {0};
        uint32_t tag[16] = {0}, valence[16];
        for (size_t i = 0; i < 16; i++)
            valence[i] = block->valence[lane + i / 4];
        for (uint32_t k = 0; k < block->depth; k++) {
            float terms[16];
            nt_join_four_rows(terms, &block->records[k][lane]);
            NT_KEEP_LOOP
            for (size_t i = 0; i < 16; i++) {
                sum[i] += nt_pick(k < valence[i], terms[i], 0);
                tag[i] |= nt_float_bits(terms[i]);
            }
        }
        memcpy(sums + 4 * lane, sum, sizeof sum);
        memcpy(tags + 4 * lane, tag, sizeof tag);
    }
    nt_load_block(block->sums, 4, (nt_rows){(const char *)sums, sizeof(record)}, 0, LANES);
    for (size_t lane = 0; lane < LANES; lane++)
        block->tags[lane] = tags[4 * lane + 3];
}

NT_INLINE void finish_sums(vertex_block *restrict block, int channel)
{
    for (size_t lane = 0; lane < LANES; lane++) {
        nt_set_lane(block->sums, lane, finish_sum(channel, nt_get_lane(block->sums, lane)));
        block->sums[3][lane] = nt_pick(block->tags[lane] & TAG_POSITIVE, 1, -1);
    }
}

/* The general routine also notes what needs repair, so a tangent of another length is left to it.
 * The tags tell whether one may lean, which spares reading the normals. */
static void check_tangents(vertex_block *restrict block, nt_mikk *mikk)
{
    bool only_opposites_part = mikk->options.split_cosine == -1;
    uint32_t seen = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        uint32_t tags = block->tags[lane];
        bool one_sign = (tags & (TAG_POSITIVE | TAG_NEGATIVE)) != (TAG_POSITIVE | TAG_NEGATIVE);
        block->simple[lane] &= (int)only_opposites_part & one_sign & !may_part(tags) &
                               !(tags & TAG_LOOSE) &
                               nt_is_unit_tangent(nt_get_lane(block->sums, lane));
        seen |= nt_bits_if(block->simple[lane], tags);
    }
    nt_atomic_max(&mikk->found.unusable, (seen & TAG_LEANING) != 0);
}

static void store_frames(vertex_block *restrict block)
{
    NT_ALIGNED record frames[LANES];
    nt_lanes_to_rows((float *)frames, 1, block->sums);
    for (size_t lane = 0; lane < LANES; lane++)
        if (block->simple[lane]) {
            record frame = frames[lane];
            for (size_t k = 0, depth = block->depth; k < depth; k++)
                *(record *)block->records[k][lane] = frame;
        }
}

static void note_pending(nt_mikk *mikk, size_t vertex)
{
    size_t valence = 0, loose = 0;
    for (uint32_t c = mikk->first_corners[vertex]; c != NT_NONE; c = mikk->later_corners[c]) {
        loose += (mikk->kinds[c / 3] & KIND_LOOSE) != 0;
        valence++;
    }

    bool mixed = loose > 0 && loose < valence;
    mikk->pending[vertex] = mixed ? VERTEX_LOOSE : valence > 0 ? VERTEX_TANGLED : VERTEX_DONE;
    nt_atomic_max(&mikk->found.loose, mixed);
    nt_atomic_max(&mikk->found.pending_valence, valence);
}

void NT_KERNEL(nt_average_simple_fans)(void *context, nt_range range)
{
    nt_mikk *mikk = context;
    NT_ALIGNED vertex_block block;
    memset(mikk->pending + range.begin, VERTEX_DONE, range.end - range.begin);

    for (size_t first = range.begin; first < range.end; first += LANES) {
        size_t count = nt_min_size(LANES, range.end - first);
        load_corners(&block, mikk, first, count);
        if (!fill_gaps(&block))
            continue;
        locate_corners(&block, mikk);
        find_successors(&block);
        check_chains(&block);
        sum_terms(&block);
        finish_sums(&block, TANGENT);
        check_tangents(&block, mikk);
        store_frames(&block);
        for (int channel = BITANGENT; channel < mikk->channels; channel++) {
            point_at(&block, mikk->records[channel]);
            sum_terms(&block);
            finish_sums(&block, channel);
            store_frames(&block);
        }
        for (size_t lane = 0; lane < count; lane++)
            if (!block.simple[lane])
                note_pending(mikk, first + lane);
    }
}
