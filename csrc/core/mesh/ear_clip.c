/* Meisters, "Polygons Have Ears", 1975. Only a corner that is not convex can lie in an ear, so only
 * those are searched, by x; and a corner that is no ear stays so until a neighbour is clipped. */
#include "mesh/ear_clip.h"

#include <stdlib.h>

/* Turns whose sine is below this count as straight. Clipping one would leave its corner with only a
 * sliver, whose tangent is rounding noise. */
static const double STRAIGHT = 1e-5;

typedef struct nt_outline_point {
    double x, y;
    uint32_t previous, next;
    bool convex, rejected;
} point;

typedef struct nt_obstacle {
    double x;
    uint32_t point;
} obstacle;

nt_status nt_allocate_ear_clipper(nt_ear_clipper *clipper, size_t capacity, nt_arena *scratch)
{
    NT_ALLOCATE(clipper->points, capacity, scratch);
    NT_ALLOCATE(clipper->obstacles, capacity, scratch);
    return NT_OK;
}

static double distance_squared(const point *a, const point *b)
{
    return (b->x - a->x) * (b->x - a->x) + (b->y - a->y) * (b->y - a->y);
}

/* The sine of the angle from a->b to a->c, squared with its sign kept, against STRAIGHT: +1 for a
 * clear turn to the left, -1 to the right, 0 for neither. */
static int turn(const point *a, const point *b, const point *c)
{
    double area = (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
    if (area * area <= STRAIGHT * STRAIGHT * distance_squared(a, b) * distance_squared(a, c))
        return 0;
    return area > 0 ? 1 : -1;
}

static int turn_at(const point *points, uint32_t at)
{
    return turn(&points[at], &points[points[at].next], &points[points[at].previous]);
}

static void flatten(point *points, const nt_mesh *mesh, size_t face)
{
    size_t first = nt_face_start(mesh, face);
    uint32_t size = (uint32_t)nt_face_size(mesh, face);
    nt_dvec3 normal = nt_dunit_or(nt_area_vector(mesh, face), (nt_dvec3){0, 0, 1});
    nt_dvec3 across = nt_widen(nt_perpendicular(nt_narrow(normal)));
    nt_dvec3 up = nt_dcross(normal, across);
    for (uint32_t i = 0; i < size; i++) {
        nt_dvec3 offset = nt_edge(mesh, first, first + i);
        points[i] = (point){nt_ddot(offset, across),
                            nt_ddot(offset, up),
                            (i + size - 1) % size,
                            (i + 1) % size,
                            false,
                            false};
    }
}

static int by_x(const void *a, const void *b)
{
    double left = ((const obstacle *)a)->x, right = ((const obstacle *)b)->x;
    return (left > right) - (left < right);
}

static void list_obstacles(nt_ear_clipper *clipper, uint32_t size)
{
    clipper->obstacle_count = 0;
    for (uint32_t i = 0; i < size; i++)
        if (!(clipper->points[i].convex = turn_at(clipper->points, i) > 0))
            clipper->obstacles[clipper->obstacle_count++] = (obstacle){clipper->points[i].x, i};
    qsort(clipper->obstacles, clipper->obstacle_count, sizeof(obstacle), by_x);
}

static size_t first_obstacle_from(const nt_ear_clipper *clipper, double x)
{
    size_t low = 0, high = clipper->obstacle_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (clipper->obstacles[middle].x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A point on the new edge c-a is in the way too; one that only repeats a corner is not. */
static bool is_in_the_way(const point *p, const point *a, const point *b, const point *c)
{
    return turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 &&
           distance_squared(p, a) > 0 && distance_squared(p, b) > 0 && distance_squared(p, c) > 0;
}

static bool is_ear(const nt_ear_clipper *clipper, uint32_t at)
{
    const point *b = &clipper->points[at];
    const point *a = &clipper->points[b->previous], *c = &clipper->points[b->next];
    if (!b->convex || b->rejected)
        return false;

    double margin = STRAIGHT * sqrt(distance_squared(a, c));
    double left = nt_dmin(a->x, nt_dmin(b->x, c->x)) - margin;
    double right = nt_dmax(a->x, nt_dmax(b->x, c->x)) + margin;
    for (size_t i = first_obstacle_from(clipper, left);
         i < clipper->obstacle_count && clipper->obstacles[i].x <= right; i++) {
        const point *p = &clipper->points[clipper->obstacles[i].point];
        if (!p->convex && is_in_the_way(p, a, b, c))
            return false;
    }
    return true;
}

/* An outline without ears is degenerate or crosses itself. Cutting off a straight corner changes no
 * area, so that comes first; then any convex one. */
static uint32_t least_harmful(const point *points, uint32_t start)
{
    uint32_t best = start, at = start;
    do {
        if (!points[at].convex && turn_at(points, at) == 0)
            return at;
        best = points[best].convex ? best : at;
    } while ((at = points[at].next) != start);
    return best;
}

static uint32_t find_ear(nt_ear_clipper *clipper, uint32_t start)
{
    uint32_t at = start;
    do {
        if (is_ear(clipper, at))
            return at;
        clipper->points[at].rejected = true;
    } while ((at = clipper->points[at].next) != start);
    return least_harmful(clipper->points, start);
}

static void unlink_point(point *points, uint32_t at)
{
    uint32_t before = points[at].previous, after = points[at].next;
    points[before].next = after;
    points[after].previous = before;
    points[at].convex = true; /* and so no longer an obstacle */
    points[before].convex = turn_at(points, before) > 0;
    points[after].convex = turn_at(points, after) > 0;
    points[before].rejected = points[after].rejected = false;
}

void nt_clip_ears(nt_ear_clipper *clipper, const nt_mesh *mesh, size_t face, uint32_t *corners)
{
    point *points = clipper->points;
    uint32_t first = (uint32_t)nt_face_start(mesh, face), size = (uint32_t)nt_face_size(mesh, face);
    flatten(points, mesh, face);
    list_obstacles(clipper, size);

    for (uint32_t at = 1; size >= 3; size--) {
        at = size > 3 ? find_ear(clipper, at) : at;
        NT_ASSERT(points[points[at].previous].next == at && points[points[at].next].previous == at);
        *corners++ = first + points[at].previous;
        *corners++ = first + at;
        *corners++ = first + points[at].next;
        unlink_point(points, at);
        at = points[points[at].next].next; /* skipping one makes fat triangles, not a fan */
    }
}
