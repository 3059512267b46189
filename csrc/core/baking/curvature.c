/* Mean curvature as a measure, after Cohen-Steiner and Morvan, "Restricted Delaunay Triangulations
 * and Normal Cycle" (2003): a triangle holds half the divergence of its normals, and a hard edge
 * half its length times its angle. That and the area are blurred alike, and then divided, so a
 * constant curvature comes out exactly, whatever the tessellation.
 *
 * The blur spreads onto a grid and gathers from it, both with the cubic B-spline. Its standard
 * deviation is sqrt(2/3) cells. */
#include "baking/curvature.h"

#include "math/half_turns.h"
#include "runtime/parallel.h"

enum { GRAIN = 4096, SIDE = 4, ROW_FLOATS = 2 * SIDE };
enum { ROW_STEP = 2 * ROW_FLOATS, PLANE_STEP = 2 * SIDE * ROW_STEP }; /* in a window */

typedef struct cell {
    int32_t x, y, z;
} cell;

/* A copy of 2 x 2 x 2 bricks, with (bend, area) at each node. It has all that bears on a point in
 * its first brick. Points come in runs, so the grid is visited only when that brick changes. */
typedef struct window {
    float nodes[2 * SIDE * PLANE_STEP];
    cell brick;
    bool is_open;
} window;

typedef struct spreader {
    nt_bend_grid grid;
    nt_vec3 extent; /* of the box, in cells */
    window held;
    size_t used;
    bool is_full;
} spreader;

typedef struct gather_job {
    nt_bend_grid grid;
    const float *points;
    float *out;
} gather_job;

static nt_vec3 in_cells(const nt_bend_grid *grid, const float *point)
{
    return nt_scale(1 / grid->cell, nt_sub(nt_load(point), nt_load(grid->box)));
}

static bool is_inside(nt_vec3 point, nt_vec3 extent)
{
    return point.x >= 0 && point.y >= 0 && point.z >= 0 && point.x <= extent.x &&
           point.y <= extent.y && point.z <= extent.z;
}

NT_INLINE void spline(float t, float weights[SIDE])
{
    float s = 1 - t;
    weights[0] = s * s * s, weights[3] = t * t * t;
    weights[1] = 4 - t * t * (6 - 3 * t), weights[2] = 4 - s * s * (6 - 3 * s);
}

/* The first node that bears on a point, and the weights along each axis, which sum to 6. */
NT_INLINE cell locate(nt_vec3 point, float weights[3][SIDE])
{
    cell first = {(int32_t)point.x, (int32_t)point.y, (int32_t)point.z};
    spline(point.x - (float)first.x, weights[0]);
    spline(point.y - (float)first.y, weights[1]);
    spline(point.z - (float)first.z, weights[2]);
    return first;
}

NT_INLINE cell brick_of(cell node)
{
    return (cell){node.x >> 2, node.y >> 2, node.z >> 2};
}

NT_INLINE bool shows(const window *view, cell node)
{
    cell brick = brick_of(node);
    return view->is_open && view->brick.x == brick.x && view->brick.y == brick.y &&
           view->brick.z == brick.z;
}

NT_INLINE float *node_in(window *view, cell node)
{
    return view->nodes + PLANE_STEP * (node.z & 3) + ROW_STEP * (node.y & 3) + 2 * (node.x & 3);
}

/* NULL if it is missing. With `owner`, a missing one is added if there is room. */
NT_INLINE float *find_brick(const nt_bend_grid *grid, cell brick, spreader *owner)
{
    int64_t key = 1 + (brick.x | (int64_t)brick.y << 20 | (int64_t)brick.z << 40);
    size_t mask = 2 * grid->capacity - 1;
    size_t slot = (size_t)((uint64_t)key * 0x9e3779b97f4a7c15u >> 32) & mask;
    while (grid->keys[slot] != key && grid->keys[slot] != 0)
        slot = (slot + 1) & mask;
    if (grid->keys[slot] == 0) {
        if (owner == NULL || (owner->is_full = owner->used == grid->capacity))
            return NULL;
        grid->keys[slot] = key, grid->numbers[slot] = (uint32_t)owner->used++;
    }
    return grid->bricks + (size_t)grid->numbers[slot] * NT_BRICK_FLOATS;
}

/* Reads the window from the grid, or with `owner` adds it to the grid. */
NT_INLINE void exchange(const nt_bend_grid *grid, window *view, spreader *owner)
{
    static const float empty[NT_BRICK_FLOATS];
    for (int32_t corner = 0; corner < 8; corner++) {
        int32_t x = corner & 1, y = corner >> 1 & 1, z = corner >> 2;
        cell place = {view->brick.x + x, view->brick.y + y, view->brick.z + z};
        float *restrict brick = find_brick(grid, place, owner);
        float *first = view->nodes + SIDE * (PLANE_STEP * z + ROW_STEP * y + 2 * x);
        for (int32_t row = 0; row < SIDE * SIDE; row++) {
            float *held = first + PLANE_STEP * (row >> 2) + ROW_STEP * (row & 3);
            if (owner == NULL)
                memcpy(held, (brick ? brick : empty) + ROW_FLOATS * row, ROW_FLOATS * sizeof *held);
            else if (brick != NULL)
                for (int32_t k = 0; k < ROW_FLOATS; k++)
                    brick[ROW_FLOATS * row + k] += held[k];
        }
    }
}

NT_INLINE void add_row(float *restrict sums, float weight, const float *restrict row)
{
    for (size_t k = 0; k < ROW_FLOATS; k++)
        sums[k] += weight * row[k];
}

static void flush(spreader *to)
{
    if (to->held.is_open && !to->is_full)
        exchange(&to->grid, &to->held, to);
    memset(&to->held, 0, sizeof to->held);
}

static void spread_point(spreader *to, nt_vec3 point, float bend, float area)
{
    if (!is_inside(point, to->extent))
        return;
    float weights[3][SIDE], line[ROW_FLOATS];
    cell first = locate(point, weights);
    if (!shows(&to->held, first)) {
        flush(to);
        to->held.brick = brick_of(first), to->held.is_open = true;
    }
    for (size_t x = 0; x < SIDE; x++)
        line[2 * x] = weights[0][x] * bend, line[2 * x + 1] = weights[0][x] * area;
    float *nodes = node_in(&to->held, first);
    for (size_t z = 0; z < SIDE; z++)
        for (size_t y = 0; y < SIDE; y++)
            add_row(nodes + PLANE_STEP * z + ROW_STEP * y, weights[1][y] * weights[2][z], line);
}

static bool is_beyond(float a, float b, float c, float extent)
{
    return nt_max(nt_max(a, b), c) < 0 || nt_min(nt_min(a, b), c) > extent;
}

static bool misses_box(const spreader *to, nt_vec3 a, nt_vec3 b, nt_vec3 c)
{
    return to->is_full || is_beyond(a.x, b.x, c.x, to->extent.x) ||
           is_beyond(a.y, b.y, c.y, to->extent.y) || is_beyond(a.z, b.z, c.z, to->extent.z);
}

static float squared_gap(nt_vec3 a, nt_vec3 b)
{
    return nt_dot(nt_sub(a, b), nt_sub(a, b));
}

static nt_vec3 middle(nt_vec3 a, nt_vec3 b)
{
    return nt_scale(0.5f, nt_add(a, b));
}

/* As points at most a cell apart. */
static void spread_edge(spreader *to, nt_vec3 a, nt_vec3 b, float bend)
{
    if (misses_box(to, a, b, b))
        return;
    if (squared_gap(a, b) <= 1) {
        spread_point(to, middle(a, b), bend, 0);
        return;
    }
    spread_edge(to, a, middle(a, b), bend / 2);
    spread_edge(to, middle(a, b), b, bend / 2);
}

/* A triangle under a cell wide, as slices across its length. Its tip is at `a`. Halving it like any
 * other would take pieces by the square of its length. */
static void spread_needle(spreader *to, nt_vec3 a, nt_vec3 base, float bend, float area)
{
    size_t slices = (size_t)sqrtf(squared_gap(a, base)) + 1;
    for (size_t i = 0; i < slices; i++) {
        float along = ((float)i + 0.5f) / (float)slices, share = 2 * along / (float)slices;
        spread_point(to, nt_add(a, nt_scale(along, nt_sub(base, a))), share * bend, share * area);
    }
}

/* Cuts the longest side until the pieces are small. */
static void spread_triangle(spreader *to, nt_vec3 a, nt_vec3 b, nt_vec3 c, float bend, float area)
{
    float ab = squared_gap(a, b), bc = squared_gap(b, c), ca = squared_gap(c, a);
    if (nt_max(nt_max(ab, bc), ca) <= 2) {
        spread_point(to, nt_scale(1.0f / 3, nt_add(nt_add(a, b), c)), bend, area);
    } else if (bc > ab || ca > ab) {
        spread_triangle(to, b, c, a, bend, area);
    } else if (misses_box(to, a, b, c)) {
        return;
    } else if (ab > 16 && ab < 0x1p26f && area * area <= ab / 16) { /* under half a cell high */
        float foot = nt_clamp(nt_dot(nt_sub(c, a), nt_sub(b, a)) / ab, 0, 1);
        nt_vec3 base = middle(c, nt_add(a, nt_scale(foot, nt_sub(b, a))));
        spread_needle(to, a, base, foot * bend, foot * area);
        spread_needle(to, b, base, (1 - foot) * bend, (1 - foot) * area);
    } else {
        spread_triangle(to, a, middle(a, b), c, bend / 2, area / 2);
        spread_triangle(to, middle(a, b), b, c, bend / 2, area / 2);
    }
}

static size_t next_corner(size_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static nt_vec3 edge_normal(const nt_bent_mesh *mesh, size_t corner)
{
    return nt_add(nt_load(mesh->normals + 3 * corner),
                  nt_load(mesh->normals + 3 * next_corner(corner)));
}

static void spread_hard_edge(spreader *to, const nt_bent_mesh *mesh, size_t corner, nt_vec3 start,
                             nt_vec3 end)
{
    nt_vec3 ours = edge_normal(mesh, corner), theirs = edge_normal(mesh, mesh->opposites[corner]);
    float length = nt_length(nt_sub(end, start));
    if (nt_equal(ours, theirs) || length == 0)
        return;
    float sine = nt_dot(nt_cross(ours, theirs), nt_sub(end, start)) / length;
    spread_edge(to, start, end,
                length * (float)(NT_PI / 2 * nt_atan2pi(sine, nt_dot(ours, theirs))));
}

static void spread_face(spreader *to, const nt_bent_mesh *mesh, size_t corner)
{
    nt_vec3 p[3];
    for (size_t k = 0; k < 3; k++)
        p[k] = in_cells(&to->grid, mesh->positions + 3 * (size_t)mesh->indices[corner + k]);
    nt_vec3 doubled = nt_cross(nt_sub(p[1], p[0]), nt_sub(p[2], p[0]));
    float area = nt_length(doubled) / 2, flux = 0;
    for (size_t k = 0; k < 3; k++) {
        nt_vec3 inward = nt_cross(doubled, nt_sub(p[(k + 2) % 3], p[(k + 1) % 3]));
        flux += nt_dot(nt_load(mesh->normals + 3 * (corner + k)), inward);
        if (mesh->opposites != NULL && mesh->opposites[corner + k] != UINT32_MAX)
            spread_hard_edge(to, mesh, corner + k, p[k], p[(k + 1) % 3]);
    }
    if (area > 0 && area < 1e30f)
        spread_triangle(to, p[0], p[1], p[2], flux / (8 * area), area);
}

size_t nt_spread_curvature(nt_bend_grid grid, nt_bent_mesh mesh)
{
    NT_ASSERT((grid.capacity & (grid.capacity - 1)) == 0);
    spreader to = {.grid = grid, .extent = in_cells(&grid, grid.box + 3)};
    for (size_t i = 0; i < mesh.triangle_count && !to.is_full; i++)
        spread_face(&to, &mesh, 3 * i);
    flush(&to);
    return to.is_full ? NT_NOWHERE : to.used;
}

NT_INLINE float weighed(const float *first, size_t step, const float weights[SIDE])
{
    return (weights[0] * first[0] + weights[1] * first[step]) +
           (weights[2] * first[2 * step] + weights[3] * first[3 * step]);
}

NT_INLINE float gathered(const float *nodes, float weights[3][SIDE])
{
    float plane[SIDE * ROW_FLOATS], line[ROW_FLOATS], bend = 0, area = 0;
    for (size_t y = 0; y < SIDE; y++)
        for (size_t k = 0; k < ROW_FLOATS; k++)
            plane[ROW_FLOATS * y + k] = weighed(nodes + ROW_STEP * y + k, PLANE_STEP, weights[2]);
    for (size_t k = 0; k < ROW_FLOATS; k++)
        line[k] = weighed(plane + k, ROW_FLOATS, weights[1]);
    for (size_t x = 0; x < SIDE; x++)
        bend += weights[0][x] * line[2 * x], area += weights[0][x] * line[2 * x + 1];
    return area > 0 ? bend / area : 0;
}

static void gather_range(void *context, nt_range range)
{
    const gather_job *job = context;
    nt_vec3 extent = in_cells(&job->grid, job->grid.box + 3);
    window view = {.is_open = false};
    for (size_t i = range.begin; i < range.end; i++) {
        nt_vec3 point = in_cells(&job->grid, job->points + 3 * i);
        job->out[i] = 0;
        if (!is_inside(point, extent))
            continue;
        float weights[3][SIDE];
        cell first = locate(point, weights);
        if (!shows(&view, first)) {
            view.brick = brick_of(first), view.is_open = true;
            exchange(&job->grid, &view, NULL);
        }
        job->out[i] = gathered(node_in(&view, first), weights) / job->grid.cell;
    }
}

void nt_curvature_at(nt_bend_grid grid, const float *points, float *out, size_t count)
{
    nt_parallel_for(gather_range, &(gather_job){grid, points, out}, count, GRAIN);
}
