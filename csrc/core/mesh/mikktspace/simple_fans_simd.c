/* Rules 3 to 5 for the common vertex: a few sound triangles of one sign that chain into one fan, no
 * two of them opposed. Lanes are vertices. Those that fail any test are left as they were. */
#include "math/transpose.h"
#include "mesh/mikktspace/state.h"

enum { LANES = NT_BLOCK, MAX_VALENCE = 12 };

typedef uint32_t words[LANES];

/* Row k is the k-th corner of each vertex. Past a vertex's valence it repeats the first, so that
 * every loop runs to the same `depth` and no branch depends on the mesh. */
typedef struct vertex_block {
    words corners[MAX_VALENCE], next[MAX_VALENCE], previous[MAX_VALENCE];
    record *records[MAX_VALENCE][LANES]; /* in the channel being summed */
    words normal_rows;
    words valence;                    /* 0 for those that have too many */
    words reached[MAX_VALENCE], goal; /* the goal is every corner, or 0, which none can meet */
    words tags, simple;
    nt_lanes sums[4];
    uint32_t depth;
} vertex_block;

/* Volatile, because plain loads beat what a compiler makes of a vector gather. */
NT_INLINE void look_up(words *restrict rows, uint32_t depth, const volatile uint32_t *table)
{
    for (uint32_t k = 0; k < depth; k++)
        for (size_t lane = 0; lane < LANES; lane += 4)
            for (size_t i = lane; i < lane + 4; i++)
                rows[k][i] = table[rows[k][i]];
}

static void load_corners(vertex_block *restrict block, const nt_mikk *mikk, size_t first,
                         size_t count)
{
    uint32_t starts[LANES + 1] = {0}, depth = 1;
    memcpy(starts, mikk->lists.starts + first, (count + 1) * sizeof *starts);
    nt_read_ahead(mikk->lists.starts + first, sizeof(words));
    nt_read_ahead(mikk->lists.corners + starts[0], (starts[count] - starts[0]) * sizeof(uint32_t));
    for (size_t lane = 0; lane < LANES; lane++) {
        uint32_t valence = starts[lane + 1] - starts[lane];
        block->valence[lane] = valence = nt_bits_if(valence <= MAX_VALENCE, valence);
        depth = valence > depth ? valence : depth;
    }
    block->depth = depth;

    for (uint32_t k = 0; k < depth; k++)
        for (size_t lane = 0; lane < LANES; lane++)
            block->corners[k][lane] = starts[lane] + nt_bits_if(k < block->valence[lane], k);
    look_up(block->corners, depth, mikk->lists.corners);
    for (uint32_t k = 0; k < depth; k++)
        for (size_t lane = 0; lane < LANES; lane++) {
            block->next[k][lane] = next_corner(block->corners[k][lane]);
            block->previous[k][lane] = previous_corner(block->corners[k][lane]);
        }
}

static void point_at(vertex_block *restrict block, record *records)
{
    for (uint32_t k = 0; k < block->depth; k++)
        for (size_t lane = 0; lane < LANES; lane++)
            block->records[k][lane] = records + block->corners[k][lane];
}

NT_INLINE void look_up_offsets(uint32_t *restrict row, const volatile uint16_t *offsets)
{
    for (size_t lane = 0; lane < LANES; lane += 4)
        for (size_t i = lane; i < lane + 4; i++)
            row[i] = offsets[row[i]];
}

/* source_of for the next and previous corners, and record_of for the vertex's own. */
static void follow_cut(vertex_block *restrict block, const nt_mikk *mikk)
{
    const nt_cut cut = mikk->cut;
    record *const homes[2] = {mikk->records[TANGENT], mikk->repeats};
    for (uint32_t k = 0; k < block->depth; k++) {
        words bases, own, places;
        for (size_t lane = 0; lane < LANES; lane++)
            bases[lane] = (own[lane] = block->corners[k][lane]) / NT_CUT_SPAN;
        look_up(&bases, 1, cut.bases);
        look_up_offsets(own, cut.offsets);
        look_up_offsets(block->next[k], cut.offsets);
        look_up_offsets(block->previous[k], cut.offsets);
        for (size_t lane = 0; lane < LANES; lane++) {
            block->next[k][lane] = bases[lane] + block->next[k][lane] % NT_CUT_REPEAT;
            block->previous[k][lane] = bases[lane] + block->previous[k][lane] % NT_CUT_REPEAT;
            uint32_t repeat = repeat_of(&cut, block->corners[k][lane]);
            places[lane] = own[lane] & NT_CUT_REPEAT ? repeat : bases[lane] + own[lane];
        }
        for (size_t lane = 0; lane < LANES; lane++)
            block->records[k][lane] =
                (own[lane] & NT_CUT_REPEAT ? homes[1] : homes[0]) + places[lane];
    }
}

/* Later vertices mostly have later corners, so the next blocks read just past this one's last. */
static void read_corners_ahead(const vertex_block *block, const nt_mikk *mikk)
{
    for (size_t lane = 0; lane < LANES; lane += 2) {
        uint32_t last = block->corners[block->depth - 1][lane];
        nt_read_ahead(mikk->vertices.of_corner + source_of(mikk, last), 1);
        if (mikk->cut.offsets)
            nt_read_ahead(mikk->cut.offsets + last, 1);
    }
}

/* Finds the tangent records, and turns the next and previous corners into their vertices. */
static void locate_corners(vertex_block *restrict block, const nt_mikk *mikk)
{
    if (mikk->cut.offsets)
        follow_cut(block, mikk);
    else
        point_at(block, mikk->records[TANGENT]);
    read_corners_ahead(block, mikk);
    const nt_attribute normals = mikk->mesh->normals;
    for (size_t lane = 0; lane < LANES; lane++) {
        block->normal_rows[lane] = normals.indices[source_of(mikk, block->corners[0][lane])];
        NT_PREFETCH(normals.values + 3 * (size_t)block->normal_rows[lane]);
    }
    look_up(block->next, block->depth, mikk->vertices.of_corner);
    look_up(block->previous, block->depth, mikk->vertices.of_corner);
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
        for (size_t lane = 0; lane < LANES; lane++) /* spread out, they arrive during the proof */
            NT_PREFETCH(block->records[i][lane]);
        for (uint32_t j = 0, bit = 1; j < block->depth; j++, bit <<= 1)
            for (size_t lane = 0; lane < LANES; lane++)
                found[lane] |= nt_bits_if(block->next[i][lane] == block->previous[j][lane], bit);
        for (size_t lane = 0; lane < LANES; lane++) {
            uint32_t set = nt_bits_if(i < block->valence[lane], found[lane] & all[lane]);
            clash[lane] |= (set & (set - 1)) | (set & followed[lane]);
            followed[lane] |= block->reached[i][lane] = set;
        }
    }
    for (size_t lane = 0; lane < LANES; lane++)
        block->goal[lane] = nt_bits_if(clash[lane] == 0, all[lane]);
}

/* The fan is single if some corner reaches all the others: Warshall's transitive closure. */
static void check_chains(vertex_block *restrict block)
{
    for (uint32_t k = 0; k < block->depth; k++) {
        words through;
        memcpy(through, block->reached[k], sizeof through);
        for (uint32_t i = 0; i < block->depth; i++)
            for (size_t lane = 0; lane < LANES; lane++)
                block->reached[i][lane] |=
                    through[lane] & (0u - (block->reached[i][lane] >> k & 1));
    }
    memset(block->simple, 0, sizeof block->simple);
    for (uint32_t i = 0, bit = 1; i < block->depth; i++, bit <<= 1)
        for (size_t lane = 0; lane < LANES; lane++)
            block->simple[lane] |= (block->reached[i][lane] | bit) == block->goal[lane];
}

static void sum_terms(vertex_block *restrict block)
{
    float sums[LANES * 4] = {0};
    uint32_t tags[LANES * 4] = {0}, valence[LANES * 4];
    for (size_t lane = 0; lane < LANES; lane++)
        for (size_t i = 0; i < 4; i++)
            valence[4 * lane + i] = block->valence[lane];
    for (uint32_t k = 0; k < block->depth; k++) {
        float terms[LANES * 4];
        for (size_t lane = 0; lane < LANES; lane++)
            memcpy(&terms[4 * lane], block->records[k][lane], sizeof(record));
        for (size_t i = 0; i < LANES * 4; i++) {
            sums[i] += nt_pick(k < valence[i], terms[i], 0);
            tags[i] |= nt_float_bits(terms[i]);
        }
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

/* The general routine also notes what needs repair, so an unusable tangent is left to it. */
static void check_tangents(vertex_block *restrict block, const nt_mikk *mikk)
{
    NT_ALIGNED nt_lanes normals[3];
    nt_rows_to_lanes(normals, 3, mikk->mesh->normals.values, block->normal_rows, 1);
    bool only_opposites_part = mikk->options.split_cosine == -1;
    for (size_t lane = 0; lane < LANES; lane++) {
        uint32_t tags = block->tags[lane];
        bool one_sign = (tags & (TAG_POSITIVE | TAG_NEGATIVE)) != (TAG_POSITIVE | TAG_NEGATIVE);
        block->simple[lane] &=
            (int)only_opposites_part & one_sign & !may_part(tags) & !(tags & TAG_LOOSE) &
            nt_is_usable(nt_get_lane(block->sums, lane), nt_get_lane(normals, lane));
    }
}

static void store_frames(vertex_block *restrict block)
{
    NT_ALIGNED record frames[LANES];
    nt_lanes_to_rows((float *)frames, 1, block->sums);
    for (size_t lane = 0; lane < LANES; lane++)
        if (block->simple[lane]) {
            record frame = frames[lane];
            for (size_t k = 0, depth = block->depth; k < depth; k++)
                *block->records[k][lane] = frame;
        }
}

static void note_pending(nt_mikk *mikk, size_t vertex)
{
    const uint32_t *corners = nt_corners_of(&mikk->lists, vertex);
    size_t valence = nt_valence(&mikk->lists, vertex), loose = 0;
    for (size_t i = 0; i < valence; i++)
        loose += (mikk->kinds[corners[i] / 3] & KIND_LOOSE) != 0;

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
