/* Each weight is a ratio of signed areas. float64 keeps slivers and distant triangles accurate,
 * and holds the fourth power of any float32. */
#include "runtime/atomic.h"
#include "texture/barycentric.h"

static void load_points(nt_lanes *block, int width, nt_rows rows, size_t first, size_t count)
{
    if (width == 3) {
        nt_load_block(block, 3, rows, first, count);
    } else {
        nt_load_block(block, 2, rows, first, count);
        memset(block[2], 0, sizeof block[2]);
    }
}

void NT_KERNEL(nt_barycentric_range)(void *context, nt_range range)
{
    nt_barycentric_job *job = context;
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        nt_lanes points[3], corners[3][3];
        double squares[NT_BLOCK];
        load_points(points, job->width, job->points, first, count);
        for (size_t k = 0; k < 3; k++) {
            nt_rows corner = job->triangles;
            corner.data += k * (size_t)job->width * sizeof(float);
            load_points(corners[k], job->width, corner, first, count);
        }
        for (size_t lane = 0; lane < NT_BLOCK; lane++) {
            nt_dvec3 a = nt_widen(nt_get_lane(corners[0], lane));
            nt_dvec3 ab = nt_dsub(nt_widen(nt_get_lane(corners[1], lane)), a);
            nt_dvec3 ac = nt_dsub(nt_widen(nt_get_lane(corners[2], lane)), a);
            nt_dvec3 ap = nt_dsub(nt_widen(nt_get_lane(points, lane)), a);
            nt_dvec3 normal = nt_dcross(ab, ac);
            double square = squares[lane] = nt_ddot(normal, normal);
            double b = nt_ddot(nt_dcross(ap, ac), normal) / square;
            double c = nt_ddot(nt_dcross(ab, ap), normal) / square;
            nt_set_lane(points, lane, nt_narrow((nt_dvec3){1 - b - c, b, c}));
        }
        nt_store_block(job->out, 3, points, first, count);
        for (size_t lane = 0; lane < count; lane++)
            if (squares[lane] == 0)
                nt_atomic_min(&job->first_degenerate, first + lane);
    }
}
