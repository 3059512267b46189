/* Rules 3 to 5 for the common vertex: a few sound triangles of one sign that chain into one fan, no
 * two of them opposed. Lanes are vertices. Those that fail any test are left as they were. */
#include "mesh/mikktspace/state.h"

enum { LANES = 32, MAX_VALENCE = 12 };

typedef uint32_t words[LANES];

/* Row k is the k-th corner of each vertex. Past a vertex's valence it repeats the first, so that
 * every loop runs to the same `depth` and no branch depends on the mesh. */
typedef struct vertex_block {
    words corners[MAX_VALENCE], next[MAX_VALENCE], previous[MAX_VALENCE];
    words valence; /* 0 for those that have too many */
    words tags, simple;
    float sums[LANES][4];
    uint32_t depth;
} vertex_block;

static void load_corners(vertex_block *restrict block, const nt_mikk *mikk, size_t first,
                         size_t count)
{
    words starts = {0};
    uint32_t depth = 0;
    memset(block->valence, 0, sizeof block->valence);
    for (size_t lane = 0; lane < count; lane++) {
        uint32_t valence = (uint32_t)nt_valence(&mikk->lists, first + lane);
        starts[lane] = mikk->lists.starts[first + lane];
        block->valence[lane] = valence = valence <= MAX_VALENCE ? valence : 0;
        depth = valence > depth ? valence : depth;
    }
    block->depth = depth = depth > 0 ? depth : 1;

    const uint32_t *list = mikk->lists.corners, *vertices = mikk->vertices.of_corner;
    for (uint32_t k = 0; k < depth; k++) {
        uint32_t *corners = block->corners[k], *next = block->next[k];
        uint32_t *previous = block->previous[k];
        for (size_t lane = 0; lane < LANES; lane++)
            corners[lane] = starts[lane] + (k < block->valence[lane] ? k : 0);
        for (size_t lane = 0; lane < LANES; lane++)
            corners[lane] = list[corners[lane]];
        for (size_t lane = 0; lane < LANES; lane++) {
            next[lane] = next_corner(corners[lane]);
            previous[lane] = previous_corner(corners[lane]);
        }
    }
    for (uint32_t k = 0; k < depth; k++)
        for (size_t lane = 0; lane < LANES; lane++) {
            block->next[k][lane] = vertices[block->next[k][lane]];
            block->previous[k][lane] = vertices[block->previous[k][lane]];
        }
}

/* Sets of a vertex's corners are bit masks. The fan is single if no edge has two partners and every
 * corner is reached from the one that has no predecessor, or in a closed fan from the first. */
static void check_chains(vertex_block *restrict block)
{
    words successors[MAX_VALENCE], all, followed = {0}, clash = {0}, reached;
    for (size_t lane = 0; lane < LANES; lane++)
        all[lane] = 0;
    for (uint32_t k = 0; k < block->depth; k++)
        for (size_t lane = 0; lane < LANES; lane++)
            all[lane] |= k < block->valence[lane] ? 1u << k : 0;

    for (uint32_t i = 0; i < block->depth; i++) {
        words found = {0};
        for (uint32_t j = 0, bit = 1; j < block->depth; j++, bit <<= 1)
            for (size_t lane = 0; lane < LANES; lane++)
                found[lane] |= block->next[i][lane] == block->previous[j][lane] ? bit : 0;
        for (size_t lane = 0; lane < LANES; lane++) {
            uint32_t set = found[lane] & all[lane] & (i < block->valence[lane] ? ~0u : 0);
            clash[lane] |= (set & (set - 1)) | (set & followed[lane]);
            followed[lane] |= successors[i][lane] = set;
        }
    }

    for (size_t lane = 0; lane < LANES; lane++) {
        uint32_t heads = all[lane] & ~followed[lane];
        reached[lane] = heads ? heads & (0u - heads) : 1;
    }
    for (uint32_t step = 1; step < block->depth; step++)
        for (uint32_t i = 0, bit = 1; i < block->depth; i++, bit <<= 1)
            for (size_t lane = 0; lane < LANES; lane++)
                reached[lane] |= successors[i][lane] & (reached[lane] & bit ? ~0u : 0);
    for (size_t lane = 0; lane < LANES; lane++)
        block->simple[lane] = (reached[lane] == all[lane]) & (clash[lane] == 0);
}

static void sum_terms(vertex_block *restrict block, const record *restrict records)
{
    float sums[LANES * 4] = {0};
    uint32_t tags[LANES * 4] = {0};
    for (uint32_t k = 0; k < block->depth; k++) {
        float terms[LANES * 4];
        uint32_t keep[LANES * 4];
        for (size_t lane = 0; lane < LANES; lane++)
            memcpy(&terms[4 * lane], &records[block->corners[k][lane]], sizeof *records);
        for (size_t lane = 0; lane < LANES; lane++)
            for (size_t i = 0; i < 4; i++)
                keep[4 * lane + i] = k < block->valence[lane] ? ~0u : 0;
        for (size_t i = 0; i < LANES * 4; i++) {
            sums[i] += nt_bits_float(nt_float_bits(terms[i]) & keep[i]);
            tags[i] |= nt_float_bits(terms[i]);
        }
    }
    memcpy(block->sums, sums, sizeof sums);
    for (size_t lane = 0; lane < LANES; lane++)
        block->tags[lane] = tags[4 * lane + 3];
}

NT_INLINE void finish_sums(vertex_block *restrict block, int channel)
{
    for (size_t lane = 0; lane < LANES; lane++) {
        nt_store(block->sums[lane], finish_sum(channel, nt_load(block->sums[lane])));
        block->sums[lane][3] = block->tags[lane] & TAG_POSITIVE ? 1.0f : -1.0f;
    }
}

/* The general routine also notes what needs repair, so an unusable tangent is left to it. */
static void check_tangents(vertex_block *restrict block, const nt_mikk *mikk)
{
    float normals[LANES][3];
    for (size_t lane = 0; lane < LANES; lane++)
        nt_store(normals[lane], nt_normal(mikk->mesh, source_of(mikk, block->corners[0][lane])));
    bool only_opposites_part = mikk->split_cosine == -1;
    for (size_t lane = 0; lane < LANES; lane++) {
        const float *sum = block->sums[lane];
        uint32_t tags = block->tags[lane];
        block->simple[lane] &= only_opposites_part & !may_part(tags) & !(tags & TAG_LOOSE) &
                               nt_is_usable(nt_load(sum), nt_load(normals[lane]));
    }
}

static void store_frames(const vertex_block *restrict block, record *restrict records)
{
    for (size_t lane = 0; lane < LANES; lane++)
        for (uint32_t k = 0; block->simple[lane] && k < block->depth; k++)
            memcpy(&records[block->corners[k][lane]], block->sums[lane], sizeof *records);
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
        sum_terms(&block, mikk->records[TANGENT]);
        check_chains(&block);
        finish_sums(&block, TANGENT);
        check_tangents(&block, mikk);
        store_frames(&block, mikk->records[TANGENT]);
        for (int channel = BITANGENT; channel < mikk->channels; channel++) {
            sum_terms(&block, mikk->records[channel]);
            finish_sums(&block, channel);
            store_frames(&block, mikk->records[channel]);
        }
        for (size_t lane = 0; lane < count; lane++)
            if (!block.simple[lane])
                note_pending(mikk, first + lane);
    }
}
