/* A triangle is clipped to each row and then to each texel (Sutherland and Hodgman, 1974). */
#include "atlas/touch.h"

#include "math/vec3.h"

/* Four cuts leave a triangle at most seven corners. The rest is room for rounding. */
enum { MOST_CORNERS = 16 };

typedef struct polygon {
    nt_point corners[MOST_CORNERS];
    size_t count;
} polygon;

static double along(nt_point point, bool down)
{
    return down ? point.y : point.x;
}

/* The part within half a texel of `centre` on the side that `sign` points to. */
static polygon cut(const polygon *shape, bool down, double centre, double sign)
{
    polygon kept = {.count = 0};
    for (size_t i = 0; i < shape->count && kept.count + 2 <= MOST_CORNERS; i++) {
        nt_point a = shape->corners[i], b = shape->corners[(i + 1) % shape->count];
        double from = sign * (along(a, down) - centre) - 0.5;
        double to = sign * (along(b, down) - centre) - 0.5;
        if (from < 0)
            kept.corners[kept.count++] = a;
        if ((from < 0) != (to < 0)) {
            double share = from / (from - to);
            kept.corners[kept.count++] =
                (nt_point){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)};
        }
    }
    return kept;
}

static polygon strip(const polygon *shape, bool down, size_t centre)
{
    polygon half = cut(shape, down, (double)centre, 1);
    return cut(&half, down, (double)centre, -1);
}

/* Narrows [begin, end) to the rows or columns that a shape reaches into. */
static void narrow(const polygon *shape, bool down, size_t *begin, size_t *end)
{
    double least = INFINITY, most = -INFINITY, low = (double)*begin, high = (double)*end;
    for (size_t i = 0; i < shape->count; i++) {
        least = nt_dmin(least, along(shape->corners[i], down));
        most = nt_dmax(most, along(shape->corners[i], down));
    }
    *begin = (size_t)nt_dclamp(floor(least + 0.5), low, high);
    *end = (size_t)nt_dclamp(ceil(most + 0.5), low, high);
}

static nt_point middle_of(const polygon *shape)
{
    nt_point sum = {0, 0};
    for (size_t i = 0; i < shape->count; i++)
        sum.x += shape->corners[i].x, sum.y += shape->corners[i].y;
    return (nt_point){sum.x / (double)shape->count, sum.y / (double)shape->count};
}

size_t nt_touch_texels(nt_band band, uint8_t *taken, nt_fragments out)
{
    size_t count = 0;
    for (size_t i = 0; i < band.triangle_count; i++) {
        const nt_point *corner = band.corners + 3 * i;
        double area = nt_doubled_area(corner[0], corner[1], corner[2]);
        polygon triangle = {{corner[0], corner[1], corner[2]}, 3};
        size_t y = band.first_row, bottom = y + band.rows;
        for (narrow(&triangle, true, &y, &bottom); y < bottom && area != 0; y++) {
            polygon row = strip(&triangle, true, y);
            uint8_t *row_taken = taken + (y - band.first_row) * band.width;
            size_t x = 0, right = band.width;
            for (narrow(&row, false, &x, &right); x < right; x++) {
                if (row_taken[x])
                    continue;
                polygon overlap = strip(&row, false, x);
                if (overlap.count < 3)
                    continue;
                row_taken[x] = 1;
                if (out.texels != NULL) {
                    out.texels[count] = (int64_t)(y * band.width + x);
                    out.triangles[count] = band.triangles[i];
                    nt_write_weights(out.weights + 3 * count, corner, middle_of(&overlap),
                                     1 / area);
                }
                count++;
            }
        }
    }
    return count;
}
