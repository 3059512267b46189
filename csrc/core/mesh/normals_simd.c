#include "math/acos.h"
#include "mesh/normals.h"

/* Marks the cosine of a reflex angle, which is 2 pi less its arc cosine. */
static const float REFLEX = 4;

static void measure_cosines(const nt_mesh *mesh, size_t face, nt_dvec3 area, float *cosines)
{
    size_t first = nt_face_start(mesh, face), end = nt_face_start(mesh, face + 1);
    nt_dvec3 in = nt_edge(mesh, end - 1, first);
    for (size_t corner = first; corner < end; corner++) {
        nt_dvec3 out = nt_edge(mesh, corner, corner + 1 < end ? corner + 1 : first);
        double lengths = sqrt(nt_ddot(in, in) * nt_ddot(out, out));
        bool reflex = end - first > 3 && nt_ddot(nt_dcross(in, out), area) < 0;

        /* A repeated position has no angle of its own, so the pair share a right angle. */
        float cosine = lengths > 0 ? (float)(-nt_ddot(in, out) / lengths) : 0.70710678f;
        cosines[corner] = nt_clamp(cosine, -1, 1) + (reflex ? REFLEX : 0);
        in = out;
    }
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
    for (size_t face = range.begin; face < range.end; face++) {
        nt_dvec3 area = nt_area_vector(&mesh, face);
        double length = nt_dlength(area);
        job.normals[face] = nt_narrow(nt_dscale(length > 0 ? 1 / length : 0, area));
        if (job.areas)
            job.areas[face] = length;
        if (job.angles)
            measure_cosines(&mesh, face, area, job.angles);
        if (job.faces)
            for (size_t c = nt_face_start(&mesh, face); c < nt_face_start(&mesh, face + 1); c++)
                job.faces[c] = (uint32_t)face;
    }
    if (job.angles)
        cosines_to_angles(job.angles, nt_face_start(&mesh, range.begin),
                          nt_face_start(&mesh, range.end));
}
