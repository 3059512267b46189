#include "math/acos.h"
#include "math/transpose.h"
#include "mesh/normals.h"

/* Marks the cosine of a reflex angle, which is 2 pi less its arc cosine. */
static const float REFLEX = 4;

/* Between the edges that arrive and leave. Only a face of four or more corners can be concave. */
NT_INLINE float marked_cosine(nt_dvec3 in, nt_dvec3 out, nt_dvec3 area, size_t size)
{
    double lengths = sqrt(nt_ddot(in, in) * nt_ddot(out, out));
    bool reflex = (size > 3) & (nt_ddot(nt_dcross(in, out), area) < 0);

    /* A repeated position has no angle of its own, so the pair share a right angle. */
    float cosine = nt_pick(lengths > 0, (float)(-nt_ddot(in, out) / lengths), 0.70710678f);
    return nt_clamp(cosine, -1, 1) + nt_pick(reflex, REFLEX, 0);
}

NT_INLINE nt_vec3 direction_of(nt_dvec3 area, double length)
{
    return nt_narrow(nt_dscale(length > 0 ? 1 / length : 0, area));
}

static void measure_face(const nt_face_job *job, size_t face)
{
    const nt_mesh *mesh = job->mesh;
    size_t first = nt_face_start(mesh, face), end = nt_face_start(mesh, face + 1);
    nt_dvec3 area = nt_area_vector(mesh, face), in = nt_edge(mesh, end - 1, first);
    double length = nt_dlength(area);
    job->normals[face] = direction_of(area, length);
    if (job->areas)
        job->areas[face] = length;
    for (size_t corner = first; job->angles && corner < end; corner++) {
        nt_dvec3 out = nt_edge(mesh, corner, corner + 1 < end ? corner + 1 : first);
        job->angles[corner] = marked_cosine(in, out, area, end - first);
        in = out;
    }
}

NT_INLINE nt_dvec3 lane_edge(nt_lanes (*points)[3], size_t from, size_t to, size_t lane)
{
    return nt_dsub(nt_widen(nt_get_lane(points[to], lane)),
                   nt_widen(nt_get_lane(points[from], lane)));
}

/* measure_face for a block of faces with angles, all of one constant size, 3 or 4. */
NT_INLINE void measure_block(const nt_face_job *job, size_t face, size_t size)
{
    const nt_attribute *positions = &job->mesh->positions;
    size_t first = nt_face_start(job->mesh, face);
    NT_ALIGNED nt_lanes points[4][3], normals[3], cosines[4];
    NT_ALIGNED double areas[3][NT_BLOCK];
    for (size_t k = 0; k < size; k++)
        nt_rows_to_lanes(points[k], 3, positions->values, positions->indices + first + k, size);
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {
        nt_dvec3 area = {0, 0, 0};
        for (size_t k = 2; k < size; k++)
            area = nt_dadd(
                area, nt_dcross(lane_edge(points, 0, k - 1, lane), lane_edge(points, 0, k, lane)));
        nt_set_lane(normals, lane, direction_of(area, nt_dlength(area)));
        areas[0][lane] = area.x, areas[1][lane] = area.y, areas[2][lane] = area.z;
    }
    for (size_t k = 0; k < size; k++)
        for (size_t lane = 0; lane < NT_BLOCK; lane++)
            cosines[k][lane] =
                marked_cosine(lane_edge(points, (k + size - 1) % size, k, lane),
                              lane_edge(points, k, (k + 1) % size, lane),
                              (nt_dvec3){areas[0][lane], areas[1][lane], areas[2][lane]}, size);
    nt_store_block((float *)job->normals, 3, normals, face, NT_BLOCK);
    nt_store_block(job->angles + first, (int)size, cosines, 0, NT_BLOCK);
}

/* The size that a whole block's faces share, or 0. */
static size_t common_size(const nt_mesh *mesh, size_t face, size_t count)
{
    size_t size = count == NT_BLOCK ? nt_face_size(mesh, face) : 0;
    for (size_t i = 1; mesh->face_starts && i < count; i++)
        if (nt_face_size(mesh, face + i) != size)
            return 0;
    return size;
}

static void cosines_to_angles(float *values, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++) {
        bool reflex = values[i] > 1;
        float angle = nt_acos(values[i] - (reflex ? REFLEX : 0));
        values[i] = reflex ? (float)(2 * NT_PI) - angle : angle;
    }
}

void NT_KERNEL(nt_measure_faces)(void *context, nt_range range)
{
    const nt_face_job job = *(nt_face_job *)context;
    const nt_mesh mesh = *job.mesh;
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        size_t size = job.angles && !job.areas ? common_size(&mesh, first, count) : 0;
        if (size == 3)
            measure_block(&job, first, 3);
        else if (size == 4)
            measure_block(&job, first, 4);
        else
            for (size_t face = first; face < first + count; face++)
                measure_face(&job, face);
    }
    for (size_t face = range.begin; job.faces && face < range.end; face++)
        for (size_t c = nt_face_start(&mesh, face); c < nt_face_start(&mesh, face + 1); c++)
            job.faces[c] = (uint32_t)face;
    if (job.angles)
        cosines_to_angles(job.angles, nt_face_start(&mesh, range.begin),
                          nt_face_start(&mesh, range.end));
}
