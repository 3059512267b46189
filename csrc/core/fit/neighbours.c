/* Friedman, Bentley and Finkel, "An algorithm for finding best matches in logarithmic expected
 * time" (1977). The tree is implicit: a run is split after the largest power of two within it. */
#include "fit/neighbours.h"

#include "math/vec3.h"
#include "runtime/parallel.h"

enum {
    LEAF = 16,
    MOST_LEAVES = 24, /* that one search visits, so that a heap of equal points stays linear */
};
static const uint32_t NOBODY = UINT32_MAX;
static const float LEAST_COSINE = 0.7071f; /* between the rays of a pair */
static const float MOST_RISE = 0.5f;       /* the squared sine of a step out of the surface */

typedef struct point {
    float at[3];
    uint32_t source;
} point;

typedef struct split {
    float value;
    int axis;
} split;

typedef struct tree {
    nt_cloud cloud;
    const float *reaches;
    point *points;
    split *splits;     /* by the place of the cut, over LEAF */
    uint32_t *nearest; /* [NT_NEIGHBOURS * count] */
} tree;

typedef struct search {
    point from;
    nt_vec3 ray;
    float squares[NT_NEIGHBOURS]; /* ascending */
    uint32_t *found;
    int leaves;
} search;

static size_t cut_of(size_t begin, size_t end)
{
    size_t half = LEAF;
    while (2 * half < end - begin)
        half *= 2;
    return begin + half;
}

static int longest_axis(const point *points, size_t count)
{
    float low[3], high[3];
    for (int k = 0; k < 3; k++)
        low[k] = high[k] = points[0].at[k];
    for (size_t i = 1; i < count; i++)
        for (int k = 0; k < 3; k++)
            low[k] = nt_min(low[k], points[i].at[k]), high[k] = nt_max(high[k], points[i].at[k]);
    int axis = high[1] - low[1] > high[0] - low[0];
    return high[2] - low[2] > high[axis] - low[axis] ? 2 : axis;
}

/* Hoare's selection. Pivots come from a fixed sequence, since a grid's rows defeat the middle. */
static void select_nth(point *points, ptrdiff_t count, ptrdiff_t nth, int axis)
{
    uint64_t state = 1;
    for (ptrdiff_t first = 0, last = count - 1; first < last;) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        ptrdiff_t i = first, j = last;
        float pivot = points[i + (ptrdiff_t)((state >> 33) % (uint64_t)(j - i + 1))].at[axis];
        while (i <= j) {
            while (points[i].at[axis] < pivot)
                i++;
            while (pivot < points[j].at[axis])
                j--;
            if (i <= j) {
                point held = points[i];
                points[i++] = points[j];
                points[j--] = held;
            }
        }
        first = j < nth ? i : first;
        last = nth < i ? j : last;
    }
}

static void build(tree *t, size_t begin, size_t end)
{
    if (end - begin <= LEAF)
        return;
    size_t cut = cut_of(begin, end);
    int axis = longest_axis(t->points + begin, end - begin);
    select_nth(t->points + begin, (ptrdiff_t)(end - begin), (ptrdiff_t)(cut - begin), axis);
    t->splits[cut / LEAF] = (split){t->points[cut].at[axis], axis};
    build(t, begin, cut);
    build(t, cut, end);
}

static void consider(const tree *t, search *s, size_t place)
{
    nt_vec3 step = nt_sub(nt_load(t->points[place].at), nt_load(s->from.at));
    float square = nt_dot(step, step);
    if (square >= s->squares[NT_NEIGHBOURS - 1] || square == 0)
        return;
    nt_vec3 ray = nt_load(t->cloud.rays + 3 * (size_t)t->points[place].source);
    nt_vec3 mean = nt_add(ray, s->ray);
    float rise = nt_dot(step, mean);
    if (nt_dot(ray, s->ray) < LEAST_COSINE || rise * rise > MOST_RISE * square * nt_dot(mean, mean))
        return;
    int k = NT_NEIGHBOURS - 1;
    for (; k > 0 && s->squares[k - 1] > square; k--)
        s->squares[k] = s->squares[k - 1], s->found[k] = s->found[k - 1];
    s->squares[k] = square, s->found[k] = (uint32_t)place;
}

static void descend(const tree *t, search *s, size_t begin, size_t end)
{
    if (end - begin <= LEAF) {
        for (size_t place = begin; place < end; place++)
            consider(t, s, place);
        s->leaves++;
        return;
    }
    size_t cut = cut_of(begin, end);
    float past = s->from.at[t->splits[cut / LEAF].axis] - t->splits[cut / LEAF].value;
    descend(t, s, past < 0 ? begin : cut, past < 0 ? cut : end);
    if (past * past < s->squares[NT_NEIGHBOURS - 1] && s->leaves < MOST_LEAVES)
        descend(t, s, past < 0 ? cut : begin, past < 0 ? end : cut);
}

static void find_nearest(void *job, nt_range range)
{
    const tree *t = job;
    for (size_t place = range.begin; place < range.end; place++) {
        size_t source = t->points[place].source;
        search s = {.from = t->points[place],
                    .ray = nt_load(t->cloud.rays + 3 * source),
                    .found = t->nearest + NT_NEIGHBOURS * place};
        for (int k = 0; k < NT_NEIGHBOURS; k++)
            s.squares[k] = t->reaches[source] * t->reaches[source], s.found[k] = NOBODY;
        descend(t, &s, 0, t->cloud.count);
    }
}

static bool has_found(const tree *t, size_t place, size_t other)
{
    bool found = false;
    for (size_t k = 0; k < NT_NEIGHBOURS; k++)
        found |= t->nearest[NT_NEIGHBOURS * place + k] == other;
    return found;
}

static size_t list_pairs(const tree *t, uint32_t *pairs)
{
    size_t count = 0;
    for (size_t place = 0; place < t->cloud.count; place++)
        for (size_t k = 0; k < NT_NEIGHBOURS; k++) {
            uint32_t other = t->nearest[NT_NEIGHBOURS * place + k];
            if (other == NOBODY || (other < place && has_found(t, other, place)))
                continue;
            pairs[2 * count] = (uint32_t)place;
            pairs[2 * count++ + 1] = other;
        }
    return count;
}

nt_status nt_link_points(nt_cloud cloud, const float *reaches, uint32_t *order, uint32_t *pairs,
                         size_t *pair_count, nt_arena *scratch)
{
    tree t = {.cloud = cloud, .reaches = reaches};
    NT_ALLOCATE(t.points, cloud.count, scratch);
    NT_ALLOCATE(t.splits, cloud.count / LEAF + 1, scratch);
    NT_ALLOCATE(t.nearest, NT_NEIGHBOURS * cloud.count, scratch);
    for (size_t i = 0; i < cloud.count; i++) {
        nt_store(t.points[i].at, nt_load(cloud.positions + 3 * i));
        t.points[i].source = (uint32_t)i;
    }
    build(&t, 0, cloud.count);
    nt_parallel_for(find_nearest, &t, cloud.count, 1024);
    for (size_t i = 0; i < cloud.count; i++)
        order[i] = t.points[i].source;
    *pair_count = list_pairs(&t, pairs);
    return NT_OK;
}
